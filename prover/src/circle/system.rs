//! The Circle STARK as a proof system.

use std::sync::Arc;

use extfield_plonky3::circle as plonky3;
use extfield_protocol::circle::fixed::{PRIME, VERSION};
use extfield_protocol::circle::messages::Messages;
use extfield_protocol::circle::{Stark, Trace};
use extfield_protocol::wire::Regions;
use extfield_protocol::{Proof, ProofVersion, ProveError, Rejection, Security, WorkloadError};

use crate::calibration::Calibration;
use crate::prover::{Backend, Prover};
use crate::system::{Files, ProofSystem};

impl ProofSystem for Stark {
    fn protocol() -> &'static str {
        "circle-stark"
    }

    fn read(keys: toml::Table, _: Files) -> Result<Self, WorkloadError> {
        Self::new(keys.try_into().map_err(WorkloadError::syntax)?)
    }

    fn write(&self) -> Result<String, toml::ser::Error> {
        toml::to_string(self.parameters())
    }

    fn proof_version(&self) -> ProofVersion {
        VERSION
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
        (
            ((per_row << self.depth()) + self.expected_tries()) as f64
                / speed.permutations_per_second,
            true,
        )
    }

    fn prove(&self, prover: &Prover, seed: u64) -> Result<Proof, ProveError> {
        match prover.backend {
            Backend::Cpu => prover.prove_trace(self, &self.trace(seed)),
            Backend::Reference => prover.prove_trace_with_plonky3(self, &self.trace(seed)),
        }
    }

    fn verify(&self, proof: &Proof) -> Result<(), Rejection> {
        plonky3::verify(self, proof)
    }

    fn regions(&self, proof: &Proof) -> Result<Regions, Rejection> {
        Ok(Messages::decode(self, proof)?.1)
    }
}

impl Prover {
    /// Plonky3 proves twice, and grinds twice up to the first layer.
    fn prove_trace_with_plonky3(&self, stark: &Stark, trace: &Trace) -> Result<Proof, ProveError> {
        let p = stark.parameters();
        let rehearsed: u64 = (1 << p.ood_pow_bits) + (1 << p.batch_pow_bits);
        let meter = self.meter(2 * stark.tree_permutations() + rehearsed + stark.expected_tries());
        let grinder = self.grinder(PRIME, meter.clone());
        let progress = Arc::new(move |done| meter.stage("commit", done, |tick| tick(done)));
        plonky3::prove(stark, trace, grinder, progress)
    }

    /// Plonky3's proof in a single run, for timing. It takes λ and the attempt from `ours`.
    #[doc(hidden)]
    pub fn prove_trace_again(
        &self,
        stark: &Stark,
        trace: &Trace,
        ours: &Proof,
    ) -> Result<Proof, ProveError> {
        plonky3::prove_again(stark, trace, self.grinder(PRIME, self.meter(0)), ours)
    }
}
