//! An AIR as a proof system.

use std::sync::Arc;

use super::messages::{Messages, VERSION};
use super::parameters::{Keys, ScheduleKeys};
use super::stark::Shape;
use super::{Constraints, Stark, Table, plonky3};
use crate::system::{Files, ProofSystem, settings};
use crate::whir::{ProximityGap, Schedule};
use crate::wire::Regions;
use crate::{
    Backend, Calibration, Proof, ProofVersion, ProveError, Prover, Rejection, Security,
    WorkloadError,
};

impl ProofSystem for Stark {
    fn read(keys: toml::Table, files: Files) -> Result<Self, WorkloadError> {
        let Keys { constraints: file, digest, heights, security_level, schedule } = settings(keys)?;
        let refuse = |fault: String| {
            WorkloadError::setting("constraints", format!("names {file:?}: {fault}"))
        };
        let bytes = files(&file, Constraints::MAX_FILE_BYTES).map_err(|e| refuse(e.to_string()))?;
        let constraints = Constraints::decode(&bytes).map_err(|error| refuse(error.to_string()))?;
        let (field, shape) = (constraints.field(), Shape::new(constraints, &heights)?);
        let stark = match schedule.map(|keys| keys.parameters(field, shape.variables)) {
            Some(parameters) => Self::with(shape, security_level, parameters)?,
            None => Self::choose(shape, security_level)?,
        };
        let found = const_hex::encode_prefixed(stark.constraints_digest());
        if digest.is_some_and(|digest| !digest.eq_ignore_ascii_case(&found)) {
            return Err(refuse(format!("its digest is {found}, and `digest` asks for another")));
        }
        Ok(stark.with_file(&file))
    }

    fn write(&self) -> Result<String, toml::ser::Error> {
        toml::to_string(&Keys {
            constraints: self.file.clone(),
            digest: Some(const_hex::encode_prefixed(self.constraints_digest())),
            heights: self.heights().collect(),
            security_level: self.level,
            schedule: Some(ScheduleKeys::of(self.schedule().parameters())),
        })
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

    fn overall_under(&self, gap: ProximityGap) -> Option<f64> {
        Some(self.overall_under(gap))
    }

    fn caution(&self) -> Option<&'static str> {
        self.constraints().tables().iter().any(Table::wraps_around).then_some(
            "a constraint of the last row reads the next row, which here is the last row again, \
             and not the first",
        )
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
        let (messages, _) = Messages::decode(self, proof)?;
        plonky3::verify(self, proof.public_values().unwrap_or_default(), messages)
    }

    fn regions(&self, proof: &Proof) -> Result<Regions, Rejection> {
        Ok(Messages::decode(self, proof)?.1)
    }
}
