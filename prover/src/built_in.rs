//! Workloads of this crate's own proof systems.

use std::io;

use extfield_protocol::WorkloadError;

use crate::system::{Files, Protocol};
use crate::workload::Workload;
use crate::{air, circle, whir};

impl Workload {
    /// Reads a workload file that names no other file, and derives its schedule.
    pub fn from_toml(text: &str) -> Result<Self, WorkloadError> {
        Self::from_toml_with(text, &|_, _| Err(io::Error::other("use `Workload::from_toml_with`")))
    }

    /// The same for one that does. `files` gives their bytes.
    pub fn from_toml_with(text: &str, files: Files) -> Result<Self, WorkloadError> {
        let own = [
            Protocol::of::<whir::Schedule>(),
            Protocol::of::<circle::Stark>(),
            Protocol::of::<air::Stark>(),
        ];
        Self::read(text, files, &own)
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
            Some(stark) => self.with_system(stark.with_example(example)),
            None => self,
        }
    }
}
