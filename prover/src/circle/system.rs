//! The Circle STARK as a proof system.

use std::sync::Arc;

use super::{Messages, Stark, VERSION, plonky3};
use crate::system::{Files, ProofSystem, settings};
use crate::wire::Regions;
use crate::{
    Backend, Calibration, Proof, ProofVersion, ProveError, Prover, Rejection, Security,
    WorkloadError,
};

impl ProofSystem for Stark {
    fn read(keys: toml::Table, _: Files) -> Result<Self, WorkloadError> {
        Self::new(settings(keys)?)
    }

    fn write(&self) -> Result<String, toml::ser::Error> {
        toml::to_string(self.parameters())
    }

    fn proof_version(&self) -> ProofVersion {
        VERSION
    }

    fn in_version(&self, version: ProofVersion) -> Option<Arc<dyn ProofSystem>> {
        (version == VERSION).then(|| Arc::new(self.clone()) as _)
    }

    fn security(&self) -> Security {
        self.security()
    }

    /// Roughly: the trace, its coefficients, both codewords, all trees and the quotient's tables.
    fn memory_bytes(&self, _: Backend) -> u64 {
        let (p, columns) = (self.parameters(), self.parameters().columns as u64);
        ((4 * columns + 400) << self.depth()) + ((8 * columns) << p.log_rows)
    }

    /// The hashing and the grinding alone: the arithmetic comes on top.
    fn seconds(&self, speed: &Calibration, _: Backend) -> (f64, bool) {
        // Beside the trace's leaf: its node, the quotient's two, and two for all folded layers.
        let per_row = (4 * self.parameters().columns / 136 + 6) as u64;
        let tries: u64 = self.grinds().iter().map(|bits| 1 << bits).sum();
        (((per_row << self.depth()) + tries) as f64 / speed.permutations_per_second, true)
    }

    fn prove(&self, prover: &Prover, seed: u64) -> Result<Proof, ProveError> {
        match prover.backend {
            Backend::Cpu => prover.prove_trace(self, &self.trace(seed)),
            Backend::Reference => plonky3::prove(prover, self, &self.trace(seed)),
        }
    }

    fn verify(&self, proof: &Proof) -> Result<(), Rejection> {
        plonky3::verify(self, proof)
    }

    fn regions(&self, proof: &Proof) -> Result<Regions, Rejection> {
        Ok(Messages::decode(self, proof)?.1)
    }
}
