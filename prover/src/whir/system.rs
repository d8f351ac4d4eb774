//! WHIR as a proof system: a commitment and its openings.

use std::sync::Arc;
use std::time::Duration;

use super::conduct::Honest;
use super::messages::Messages;
use super::rounds::Job;
use super::{ProximityGap, Schedule, Witness, witness};
use crate::system::{Files, ProofSystem, settings};
use crate::wire::Regions;
use crate::{
    Backend, Calibration, Proof, ProofVersion, ProveError, Prover, Rejection, Security,
    WorkloadError, estimate,
};

impl ProofSystem for Schedule {
    fn read(keys: toml::Table, _: Files) -> Result<Self, WorkloadError> {
        Self::new(settings(keys)?)
    }

    fn write(&self) -> Result<String, toml::ser::Error> {
        toml::to_string(self.parameters())
    }

    fn proof_version(&self) -> ProofVersion {
        self.version
    }

    fn in_version(&self, version: ProofVersion) -> Option<Arc<dyn ProofSystem>> {
        Some(Arc::new(self.clone().with_proof_version(version)))
    }

    fn security(&self) -> Security {
        self.security()
    }

    fn overall_under(&self, gap: ProximityGap) -> Option<f64> {
        Some(self.overall_under(gap))
    }

    fn caution(&self) -> Option<&'static str> {
        (self.version == ProofVersion::V1).then_some(
            "in proof format 1, a dishonest committer can open one commitment to different \
             values. Trust this proof only if you made the commitment, or computed it from the \
             data yourself. Otherwise have the data committed again in format 2",
        )
    }

    fn can_replace(&self, other: &dyn ProofSystem) -> bool {
        (other as &dyn std::any::Any).downcast_ref::<Self>().is_some_and(|other| {
            let (needed, given) = (other.security(), self.security());
            (other.variables(), other.field().prime()) == (self.variables(), self.field().prime())
                && (given.basis.is_proven() || given.basis == needed.basis)
                && self.parameters.security_level >= other.parameters.security_level
                && given.collision >= needed.collision
                && given.binding >= needed.binding
        })
    }

    fn closing_schedule(&self) -> Option<&Schedule> {
        Some(self)
    }

    fn memory_bytes(&self, backend: Backend) -> u64 {
        estimate::whir_bytes(self, backend, rayon::current_num_threads())
    }

    fn seconds(&self, speed: &Calibration, backend: Backend) -> (f64, bool) {
        (speed.estimate(self).seconds, backend == Backend::Reference)
    }

    fn prove(&self, prover: &Prover, seed: u64) -> Result<Proof, ProveError> {
        prover.open(self, &Witness::random(self, seed))
    }

    fn verify(&self, proof: &Proof) -> Result<(), Rejection> {
        self.field().whir().verify(self, Messages::decode(self, proof)?.0)
    }

    fn regions(&self, proof: &Proof) -> Result<Regions, Rejection> {
        Ok(Messages::decode(self, proof)?.1)
    }
}

impl Prover {
    /// The commitment to `2^variables` evaluations, which every proof about them will have.
    pub fn commit(
        &self,
        schedule: &Schedule,
        evaluations: Vec<u32>,
    ) -> Result<[u8; 32], ProveError> {
        let polynomial = witness::polynomial(schedule, evaluations)?;
        estimate::within_machine(schedule.memory_bytes(Backend::Cpu))?;
        let meter = &self.meter(schedule.oracles()[0].permutations());
        Job { schedule, engine: &*self.engine, meter, conduct: &Honest }.commitment(&polynomial)
    }

    /// Commits to the witness's polynomial and opens it at the witness's points.
    pub fn open(&self, schedule: &Schedule, witness: &Witness) -> Result<Proof, ProveError> {
        witness.check(schedule)?;
        estimate::within_machine(schedule.memory_bytes(self.backend))?;
        match self.backend {
            Backend::Reference => Ok(self.open_with_plonky3(schedule, witness)?.0),
            Backend::Cpu => {
                let trees: u64 =
                    schedule.oracles().iter().map(|oracle| oracle.permutations()).sum();
                let meter = &self.meter(trees + schedule.expected_tries());
                let job = Job { schedule, engine: &*self.engine, meter, conduct: &Honest };
                Ok(job.prove(witness)?.encode(schedule))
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
}
