//! The workload file: what to prove, and with which parameters.

use std::any::Any;
use std::fs::File;
use std::io::{self, Read};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::system::{Files, PROTOCOLS, ProofSystem};
use crate::{Proof, ProofVersion, Security, WorkloadError, air, circle, whir};

const VERSION: i64 = 1;
const MAX_FILE_BYTES: usize = 1 << 16;
const MAX_NAME_BYTES: usize = 64;

/// A named proof system with checked parameters.
#[derive(Clone, Debug)]
pub struct Workload {
    name: String,
    description: String,
    pub(crate) system: Arc<dyn ProofSystem>,
    /// Whether the caller has named the proof format, which a proof then cannot change.
    pinned: bool,
}

// A system never changes once it is made, so no panic can leave it half updated.
impl UnwindSafe for Workload {}
impl RefUnwindSafe for Workload {}

impl PartialEq for Workload {
    fn eq(&self, other: &Self) -> bool {
        self.proof_version() == other.proof_version() && self.to_toml() == other.to_toml()
    }
}

/// The keys that every protocol's file has.
#[derive(Deserialize, Serialize)]
struct Header {
    version: i64,
    name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    description: String,
    protocol: String,
    #[serde(flatten)]
    parameters: Table,
}

impl Workload {
    /// A WHIR opening with the given schedule.
    pub fn from_schedule(name: &str, schedule: whir::Schedule) -> Result<Self, WorkloadError> {
        Self::new(name, Arc::new(schedule))
    }

    /// A Circle STARK with the given parameters.
    pub fn from_stark(name: &str, stark: circle::Stark) -> Result<Self, WorkloadError> {
        Self::new(name, Arc::new(stark))
    }

    /// An AIR of a fixed size.
    pub fn from_air(name: &str, stark: air::Stark) -> Result<Self, WorkloadError> {
        Self::new(name, Arc::new(stark))
    }

    fn new(name: &str, system: Arc<dyn ProofSystem>) -> Result<Self, WorkloadError> {
        // A name becomes part of paths and of generated source.
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
        if !starts_well || name.len() > MAX_NAME_BYTES || !name.chars().all(plain) {
            let fault = format!(
                "must be up to {MAX_NAME_BYTES} ASCII letters, digits, `-`, `_` and `.`, \
                 starting with a letter or a digit"
            );
            return Err(WorkloadError::setting("name", fault));
        }
        Ok(Self { name: name.to_owned(), description: String::new(), system, pinned: false })
    }

    /// The same workload with another description.
    #[must_use]
    pub fn with_description(self, description: &str) -> Self {
        Self { description: description.to_owned(), ..self }
    }

    /// The same workload in this proof format and no other. A workload starts in its protocol's latest.
    pub fn with_proof_version(&self, version: ProofVersion) -> Result<Self, WorkloadError> {
        let missing = || WorkloadError::ProofVersion { protocol: self.protocol(), version };
        Ok(Self {
            system: self.system.in_version(version).ok_or_else(missing)?,
            pinned: true,
            ..self.clone()
        })
    }

    /// The same workload in the format of `proof`, if its protocol has that one, and
    /// [`Self::with_proof_version`] has not named a format.
    pub fn in_version_of(&self, proof: &Proof) -> Self {
        let other = proof
            .version()
            .filter(|_| !self.pinned)
            .and_then(|version| self.with_proof_version(version).ok());
        other.unwrap_or_else(|| self.clone())
    }

    /// Reads a workload file that names no other file, and derives its schedule.
    pub fn from_toml(text: &str) -> Result<Self, WorkloadError> {
        Self::from_toml_with(text, &|_, _| Err(io::Error::other("use `Workload::from_toml_in`")))
    }

    /// The same for any workload. The files that it names are looked for from `folder`.
    pub fn from_toml_in(text: &str, folder: &Path) -> Result<Self, WorkloadError> {
        Self::from_toml_with(text, &|name, most| {
            let mut bytes = Vec::new();
            File::open(folder.join(name))?.take(most as u64 + 1).read_to_end(&mut bytes)?;
            Ok(bytes)
        })
    }

    /// The same with files that are not on a disk.
    #[doc(hidden)]
    pub fn from_toml_with(text: &str, files: Files) -> Result<Self, WorkloadError> {
        if text.len() > MAX_FILE_BYTES {
            let fault = format!("a workload file has at most {MAX_FILE_BYTES} bytes");
            return Err(WorkloadError::Syntax(fault));
        }
        let table: Table = toml::from_str(text).map_err(WorkloadError::syntax)?;
        // Another version may have other keys, so its number is the useful complaint.
        if let Some(version) = table.get("version").and_then(Value::as_integer)
            && version != VERSION
        {
            return Err(WorkloadError::Version(version));
        }
        let header: Header = table.try_into().map_err(WorkloadError::syntax)?;
        let named = PROTOCOLS.iter().find(|row| row.name.eq_ignore_ascii_case(&header.protocol));
        let row = named.ok_or_else(|| {
            let choices: Vec<_> = PROTOCOLS.iter().map(|row| format!("{:?}", row.name)).collect();
            let fault = format!("is {:?}; the choices are {}", header.protocol, choices.join(", "));
            WorkloadError::setting("protocol", fault)
        })?;
        let system = (row.read)(header.parameters, files)?;
        Ok(Self::new(&header.name, system)?.with_description(&header.description))
    }

    /// The workload file. Equal workloads give equal text.
    pub fn to_toml(&self) -> String {
        let header = toml::to_string(&Header {
            version: VERSION,
            name: self.name.clone(),
            description: self.description.clone(),
            protocol: self.protocol().to_owned(),
            parameters: Table::new(),
        });
        [header, self.system.write()].map(|text| text.expect("settings serialise")).join("\n")
    }

    /// The name, which is safe in a path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Free text from the file, possibly empty.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The proof system's name in the workload file.
    pub fn protocol(&self) -> &'static str {
        let row = PROTOCOLS.iter().find(|row| (row.holds)(&*self.system));
        row.expect("every system has a row").name
    }

    /// The format of the proofs and the verifiers that are made for it.
    pub fn proof_version(&self) -> ProofVersion {
        self.system.proof_version()
    }

    /// The security figures, in this proof format.
    pub fn security(&self) -> Security {
        self.system.security()
    }

    /// What to tell a user who relies on a proof in this format, if the format has a known fault.
    pub fn caution(&self) -> Option<&'static str> {
        self.system.caution()
    }

    /// The schedule, if the protocol is WHIR.
    pub fn whir(&self) -> Option<&whir::Schedule> {
        self.system()
    }

    /// The parameters, if the protocol is the Circle STARK.
    pub fn circle(&self) -> Option<&circle::Stark> {
        self.system()
    }

    /// The constraints and the schedule, if the protocol is `air`.
    pub fn air(&self) -> Option<&air::Stark> {
        self.system()
    }

    /// The same AIR, with the instances that [`prove`](crate::prove) takes for each seed.
    #[doc(hidden)]
    #[must_use]
    pub fn with_example(
        self,
        example: impl Fn(u64) -> air::Instance + Send + Sync + 'static,
    ) -> Self {
        match self.air().cloned() {
            Some(stark) => Self { system: Arc::new(stark.with_example(example)), ..self },
            None => self,
        }
    }

    /// The overall figure if only that paper's bound held, where the system rests on one.
    #[doc(hidden)]
    pub fn overall_under(&self, gap: whir::ProximityGap) -> Option<f64> {
        self.system.overall_under(gap)
    }

    /// The system, if it is of this row of the table.
    #[doc(hidden)]
    pub fn system<S: Any>(&self) -> Option<&S> {
        (&*self.system as &dyn Any).downcast_ref()
    }

    /// Whether a user of `other` could switch to this: the same statement, at no lower settings.
    #[doc(hidden)]
    pub fn can_replace(&self, other: &Self) -> bool {
        self == other || self.system.can_replace(&*other.system)
    }

    /// The schedule of the WHIR opening that a proof ends with, if it does.
    #[doc(hidden)]
    pub fn closing_schedule(&self) -> Option<&whir::Schedule> {
        self.system.closing_schedule()
    }
}
