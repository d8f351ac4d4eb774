//! Making proofs: the choice of back end, and progress.

use std::sync::Arc;
use std::time::Duration;

use crate::challenger::Grinder;
use crate::engine::{Cpu, Engine};
use crate::progress::{Listener, Meter};
use crate::whir::rounds::{Honest, Job};
use crate::whir::{Schedule, Witness};
use crate::workload::Protocol;
use crate::{Calibration, Estimate, Proof, ProveError, Workload, estimate};

/// Which prover runs. All give the same bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Our round loop and kernels, in memory that grows with the witness.
    #[default]
    Cpu,
    /// Plonky3's prover, DFT and Merkle tree, which hold whole codewords.
    Reference,
}

/// Makes proofs on the threads of the current rayon pool.
#[derive(Clone)]
pub struct Prover {
    backend: Backend,
    pub(crate) engine: Arc<dyn Engine>,
    listener: Option<Listener>,
}

impl Default for Prover {
    fn default() -> Self {
        Self::new()
    }
}

impl Prover {
    /// The fastest prover for this processor, reporting no progress.
    pub fn new() -> Self {
        Self { backend: Backend::default(), engine: Arc::new(Cpu::default()), listener: None }
    }

    /// Chooses the back end.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Has another engine do the heavy work.
    #[doc(hidden)]
    #[must_use]
    pub fn engine(self, engine: Arc<dyn Engine>) -> Self {
        Self { engine, ..self }
    }

    /// Calls `listener`, often and from any thread, with the name of the current stage and the
    /// fraction of the expected work that is done.
    #[must_use]
    pub fn progress(self, listener: impl Fn(&'static str, f64) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// What `workload` will take, from a short calibration, or [`ProveError::Memory`].
    /// Where Plonky3 does the proving, the time is only a lower bound.
    pub fn estimate(&self, workload: &Workload) -> Result<Estimate, ProveError> {
        let memory_bytes = self.memory_for(workload)?;
        let seconds = match &workload.protocol {
            Protocol::Whir(schedule) => Calibration::measure().estimate(schedule).seconds,
            Protocol::Circle(stark) => Calibration::measure().circle_seconds(stark),
        };
        Ok(Estimate { seconds, memory_bytes })
    }

    fn memory_for(&self, workload: &Workload) -> Result<u64, ProveError> {
        estimate::within_machine(match &workload.protocol {
            Protocol::Whir(schedule) => self.whir_bytes(schedule),
            Protocol::Circle(stark) => stark.memory_bytes(),
        })
    }

    fn whir_bytes(&self, schedule: &Schedule) -> u64 {
        estimate::whir_bytes(schedule, self.backend, rayon::current_num_threads())
    }

    /// Proves the random instance of `workload` that `seed` selects.
    pub fn prove(&self, workload: &Workload, seed: u64) -> Result<Proof, ProveError> {
        self.memory_for(workload)?;
        match &workload.protocol {
            Protocol::Whir(schedule) => self.open(schedule, &Witness::random(schedule, seed)),
            Protocol::Circle(stark) => crate::circle::plonky3::prove(self, stark, seed),
        }
    }

    /// Commits to the witness's polynomial and opens it at the witness's point.
    pub fn open(&self, schedule: &Schedule, witness: &Witness) -> Result<Proof, ProveError> {
        let polynomial = &witness.polynomial;
        if (polynomial.field(), polynomial.variables()) != (schedule.field(), schedule.variables())
        {
            return Err(ProveError::Input("the witness is of another field or size".into()));
        }
        estimate::within_machine(self.whir_bytes(schedule))?;
        match self.backend {
            Backend::Reference => Ok(self.open_with_plonky3(schedule, witness)?.0),
            Backend::Cpu => {
                let trees: u64 =
                    schedule.oracles().iter().map(|oracle| oracle.permutations()).sum();
                let meter = &Meter::new(self.listener.clone(), trees + schedule.expected_tries());
                let job = Job { schedule, witness, engine: &*self.engine, meter, conduct: &Honest };
                Ok(job.prove()?.encode(schedule))
            }
        }
    }

    /// The reference proof, and the part of its time that went on our row order.
    #[doc(hidden)]
    pub fn open_with_plonky3(
        &self,
        schedule: &Schedule,
        witness: &Witness,
    ) -> Result<(Proof, Duration), ProveError> {
        let grinder = self.grinder(schedule.field().prime(), self.meter(schedule.expected_tries()));
        let (messages, reordering) = schedule.field().whir().prove(schedule, witness, grinder)?;
        Ok((messages.encode(schedule), reordering))
    }

    pub(crate) fn meter(&self, total: u64) -> Arc<Meter> {
        Arc::new(Meter::new(self.listener.clone(), total))
    }

    /// The engine's grinding, for Plonky3's provers. They cannot pass on an error, so the
    /// processor takes over a search that the engine fails at.
    pub(crate) fn grinder(&self, prime: u32, meter: Arc<Meter>) -> Grinder {
        let engine = self.engine.clone();
        Arc::new(move |state, bits| {
            meter.stage("grind", 1 << bits, |tick| {
                let search = |engine: &dyn Engine| engine.grind(state, bits, 0..prime, tick);
                search(&*engine).or_else(|_| search(&Cpu::default())).ok().flatten()
            })
        })
    }
}
