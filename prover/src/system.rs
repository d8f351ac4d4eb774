//! The seam between a proof system and everything else, and the table of systems.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::wire::Regions;
use crate::{
    Backend, Calibration, Proof, ProofVersion, ProveError, Prover, Rejection, Security,
    WorkloadError, whir,
};

/// The table of proof systems. A row has the `protocol` of a workload file, the system's folder
/// here and in `extfield-verifier-sol`, and its type. Each crate passes a macro that reads the rows.
#[doc(hidden)]
#[macro_export]
macro_rules! proof_systems {
    ($reader:ident) => {
        $reader! {
            "whir" => whir::Schedule,
            "circle-stark" => circle::Stark,
            "air" => air::Stark,
        }
    };
}

/// Reads a file that a workload names, or as much of it as shows that it has more than so many bytes.
pub(crate) type Files<'a> = &'a dyn Fn(&str, usize) -> std::io::Result<Vec<u8>>;

/// A proof system with checked parameters, in one proof format.
pub(crate) trait ProofSystem: Any + Debug + Send + Sync {
    /// Reads the keys of a workload file that are the system's own.
    fn read(keys: toml::Table, files: Files) -> Result<Self, WorkloadError>
    where
        Self: Sized;

    /// Those keys, as TOML.
    fn write(&self) -> Result<String, toml::ser::Error>;

    fn proof_version(&self) -> ProofVersion;

    /// The same system in another format, if it has that one.
    fn in_version(&self, version: ProofVersion) -> Option<Arc<dyn ProofSystem>>;

    fn security(&self) -> Security;

    /// The overall figure if only that paper's bound held, where the system rests on one.
    fn overall_under(&self, _gap: whir::ProximityGap) -> Option<f64> {
        None
    }

    /// Why a valid proof in this format may not mean what a user takes it to mean.
    fn caution(&self) -> Option<&'static str> {
        None
    }

    /// Whether a user of `other` could switch to this: the same statement, at no lower settings.
    fn can_replace(&self, _other: &dyn ProofSystem) -> bool {
        false
    }

    /// The schedule of the WHIR opening that a proof ends with, for an engine to prepare for.
    fn closing_schedule(&self) -> Option<&whir::Schedule> {
        None
    }

    /// The prover's peak memory.
    fn memory_bytes(&self, backend: Backend) -> u64;

    /// The mean proving time, and whether that is only a lower bound.
    fn seconds(&self, speed: &Calibration, backend: Backend) -> (f64, bool);

    /// Proves the random instance that `seed` selects.
    fn prove(&self, prover: &Prover, seed: u64) -> Result<Proof, ProveError>;

    /// Decodes the proof strictly and lets Plonky3's verifier decide.
    fn verify(&self, proof: &Proof) -> Result<(), Rejection>;

    /// Names each range of the proof's bytes.
    fn regions(&self, proof: &Proof) -> Result<Regions, Rejection>;
}

type Shared = Arc<dyn ProofSystem>;

/// One row of the table.
pub(crate) struct Protocol {
    pub name: &'static str,
    pub read: fn(toml::Table, Files) -> Result<Shared, WorkloadError>,
    pub holds: fn(&dyn Any) -> bool,
}

macro_rules! protocols {
    ($($name:literal => $folder:ident::$system:ident,)*) => {
        pub(crate) const PROTOCOLS: &[Protocol] = &[$(Protocol {
            name: $name,
            read: |keys, files| Ok(Arc::new(crate::$folder::$system::read(keys, files)?)),
            holds: |system| system.is::<crate::$folder::$system>(),
        }),*];
    };
}

proof_systems!(protocols);

/// A system's settings, from its keys.
pub(crate) fn settings<T: DeserializeOwned>(keys: toml::Table) -> Result<T, WorkloadError> {
    keys.try_into().map_err(WorkloadError::syntax)
}
