//! The opening and the AIR as proof systems.

use extfield_protocol::whir::ProximityGap;
use extfield_protocol::wire::Regions;
use extfield_protocol::{
    Proof, ProofVersion, ProveError, Rejection, Security, WorkloadError, union,
};
use extfield_prover::{Backend, Calibration, Files, ProofSystem, Prover};

use crate::air::{self, Stark, keys, zerocheck};
use crate::plonky3::{verify_air, verify_opening};
use crate::transcript::VERSION;
use crate::whir::messages::Opened;
use crate::whir::{self, Schedule, Witness};

/// The program itself, its stacks and its small tables.
const BASE_BYTES: u64 = 16 << 20;

impl ProofSystem for Schedule {
    fn protocol() -> &'static str {
        "binary-whir"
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

    fn overall_under(&self, gap: ProximityGap) -> Option<f64> {
        Some(union(&self.error_terms(1, gap)))
    }

    fn memory_bytes(&self, _: Backend) -> u64 {
        BASE_BYTES + self.peak_bytes()
    }

    /// Only the hashing is counted, since the calibration times no carry-less product.
    fn seconds(&self, speed: &Calibration, _: Backend) -> (f64, bool) {
        (self.expected_permutations() as f64 / speed.permutations_per_second, true)
    }

    fn prove(&self, prover: &Prover, seed: u64) -> Result<Proof, ProveError> {
        whir::prove(prover, self, Witness::random(self, seed))
    }

    fn verify(&self, proof: &Proof) -> Result<(), Rejection> {
        verify_opening(self, proof)
    }

    fn regions(&self, proof: &Proof) -> Result<Regions, Rejection> {
        Ok(Opened::decode(self, proof)?.1)
    }
}

impl ProofSystem for Stark {
    fn protocol() -> &'static str {
        "binary-air"
    }

    fn read(keys: toml::Table, files: Files) -> Result<Self, WorkloadError> {
        keys::read(keys, files)
    }

    fn write(&self) -> Result<String, toml::ser::Error> {
        keys::write(self)
    }

    fn proof_version(&self) -> ProofVersion {
        VERSION
    }

    fn security(&self) -> Security {
        self.security()
    }

    fn overall_under(&self, gap: ProximityGap) -> Option<f64> {
        Some(union(&self.error_terms(gap)))
    }

    /// Beside the opening's: the trace, and the zerocheck's tables.
    fn memory_bytes(&self, backend: Backend) -> u64 {
        let trace = (self.table().width as u64) << (self.log_height() - 3);
        self.schedule().memory_bytes(backend) + trace + zerocheck::peak_bytes(self)
    }

    fn seconds(&self, speed: &Calibration, backend: Backend) -> (f64, bool) {
        self.schedule().seconds(speed, backend)
    }

    fn prove(&self, prover: &Prover, seed: u64) -> Result<Proof, ProveError> {
        let missing = || ProveError::Input("an AIR has no random instance; give it a trace".into());
        air::prove(prover, self, &self.example(seed).ok_or_else(missing)?)
    }

    fn verify(&self, proof: &Proof) -> Result<(), Rejection> {
        verify_air(self, proof)
    }

    fn regions(&self, proof: &Proof) -> Result<Regions, Rejection> {
        Ok(air::messages::Messages::decode(self, proof)?.1)
    }
}
