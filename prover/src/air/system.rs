//! An AIR as a proof system.

use extfield_air::Constraints;
use extfield_protocol::air::{Keys, Messages, Stark, VERSION};
use extfield_protocol::whir::{ProximityGap, Schedule};
use extfield_protocol::wire::Regions;
use extfield_protocol::{Proof, ProofVersion, ProveError, Rejection, Security, WorkloadError};

use super::prove::preprocessed_commitment;
use crate::calibration::Calibration;
use crate::prover::{Backend, Prover};
use crate::system::{Files, ProofSystem};

impl ProofSystem for Stark {
    fn protocol() -> &'static str {
        "air"
    }

    fn read(keys: toml::Table, files: Files) -> Result<Self, WorkloadError> {
        let keys: Keys = keys.try_into().map_err(WorkloadError::syntax)?;
        let file = files(&keys.constraints, Constraints::MAX_FILE_BYTES);
        keys.stark(file)
    }

    fn write(&self) -> Result<String, toml::ser::Error> {
        toml::to_string(&Keys::of(self))
    }

    fn proof_version(&self) -> ProofVersion {
        VERSION
    }

    fn security(&self) -> Security {
        self.security()
    }

    fn overall_under(&self, gap: ProximityGap) -> Option<f64> {
        Some(self.overall_under(gap))
    }

    fn closing_schedule(&self) -> Option<&Schedule> {
        Some(self.schedule())
    }

    /// Beside WHIR's: the instance, half of each column in the extension field with its weights,
    /// and the fractions of all layers.
    fn memory_bytes(&self, backend: Backend) -> u64 {
        let tables = self.constraints().tables().iter().zip(self.heights());
        let folded = tables.map(|(table, height)| {
            let others = table.preprocessed.len() + table.periodic.len();
            height * (200 + 10 * table.width + 14 * (others + table.next_columns(false).len()))
        });
        let fractions =
            self.lookups().map_or(0, |lookups| (100 + 8 * lookups.width) << lookups.variables);
        let own = 4 * self.main().cells + folded.sum::<usize>().max(fractions);
        self.schedule().memory_bytes(backend) + own as u64
    }

    /// The openings, and about six butterflies for each node of each row.
    fn seconds(&self, speed: &Calibration, backend: Backend) -> (f64, bool) {
        let (opening, at_least) = self.schedule().seconds(speed, backend);
        let tables = self.constraints().tables().iter().zip(self.heights());
        let nodes: usize = tables.map(|(table, height)| table.nodes.len() * height).sum();
        let fractions = self.lookups().map_or(0, |lookups| 300 << lookups.variables);
        let own = (6 * nodes + fractions) as f64 / speed.butterflies_per_second;
        (opening * self.opened().count() as f64 + own, at_least)
    }

    fn prove(&self, prover: &Prover, seed: u64) -> Result<Proof, ProveError> {
        let missing = || ProveError::Input("an AIR has no random instance; give it a trace".into());
        prover.prove_air(self, &self.example(seed).ok_or_else(missing)?)
    }

    fn verify(&self, proof: &Proof) -> Result<(), Rejection> {
        extfield_plonky3::air::verify(self, preprocessed_commitment(self), proof)
    }

    fn regions(&self, proof: &Proof) -> Result<Regions, Rejection> {
        Ok(Messages::decode(self, proof)?.1)
    }
}
