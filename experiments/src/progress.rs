//! How long work tells its caller where it stands.

use extfield_prover::{Proof, Workload};

use crate::Error;

/// Follows a long run. `()` follows nothing.
pub trait Progress: Sync {
    /// `done` of the `total` steps of `task` are finished.
    fn step(&self, task: &str, done: usize, total: usize) {
        let _ = (task, done, total);
    }

    /// Makes a proof that the run needs. Override it to show the prover's progress.
    fn prove(&self, workload: &Workload, seed: u64) -> Result<Proof, Error> {
        extfield_prover::prove(workload, seed).map_err(|error| Error::Prover(error.to_string()))
    }
}

impl Progress for () {}
