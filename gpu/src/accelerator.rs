//! Proving with `--backend gpu` or `auto`, so that a fault of the device never yields a proof.

use std::path::Path;
use std::sync::Arc;

use extfield_prover::engine::Engine;
use extfield_prover::{Proof, ProveError, Prover, Workload, verify};

use crate::Gpu;
use crate::error::{Error, Result};
use crate::plan::{Plan, Router};

/// An engine with a device, and what to do when the device fails.
pub struct Accelerator {
    pub(crate) gpu: Option<Gpu>,
    pub(crate) engine: Arc<dyn Engine>,
    /// Present if the plan decides. The CPU then takes over from a failed device.
    pub(crate) router: Option<Arc<Router>>,
}

impl Accelerator {
    /// Runs every step on the device.
    pub fn gpu() -> Result<Self> {
        let gpu = Gpu::open()?;
        Plan::path(None).iter().for_each(|plan| gpu.load_kernels(plan));
        Ok(Self { engine: gpu.engine(), gpu: Some(gpu), router: None })
    }

    /// Follows the plan in `file`, or else in the usual place. What goes wrong is only a `note`.
    pub fn auto(file: Option<&Path>, note: impl Fn(String)) -> Self {
        let gpu = Gpu::open().inspect_err(|_| note("no GPU was found, so the CPU proves".into()));
        gpu.iter().zip(&Plan::path(file)).for_each(|(gpu, plan)| gpu.load_kernels(plan));
        let router = Arc::new(Router::new(gpu.as_ref().ok(), file, &note));
        Self { gpu: gpu.ok(), engine: router.clone(), router: Some(router) }
    }

    /// The device, if one opened.
    pub fn device(&self) -> Option<&Gpu> {
        self.gpu.as_ref()
    }

    /// Has `make` prove `workload` with `prover` on this engine, and verifies the result.
    pub fn prove(
        &self,
        workload: &Workload,
        prover: &Prover,
        make: impl Fn(&Prover) -> Result<Proof, ProveError>,
        note: impl Fn(String),
    ) -> Result<Proof, ProveError> {
        // An emulated device seldom wins a race, so `auto` leaves its kernels until they are used.
        let used = self.gpu.as_ref().filter(|gpu| self.router.is_none() || !gpu.adapter().software);
        if let Some((gpu, schedule)) = used.zip(workload.closing_schedule()) {
            gpu.prepare(schedule);
        }
        let outcome = make(&prover.clone().engine(self.engine.clone())).and_then(|proof| {
            // Plonky3's provers cannot pass on an error, and carry on with the CPU.
            self.gpu.iter().try_for_each(Gpu::check)?;
            let wrong = |fault| Error::WrongResult(format!("its proof does not verify: {fault}"));
            Ok(verify(workload, &proof).map(|()| proof).map_err(wrong)?)
        });
        if let Some(Err(error)) = used.filter(|_| outcome.is_ok()).map(Gpu::save_kernels) {
            note(format!("the compiled kernels are not kept: {error}"));
        }
        match (outcome, &self.router) {
            (Err(ProveError::Backend(fault)), Some(_)) => {
                note(format!("{fault}; the CPU proves instead"));
                make(prover)
            }
            (Ok(proof), Some(router)) => {
                router.save_timings(&note);
                Ok(proof)
            }
            (outcome, _) => outcome,
        }
    }
}
