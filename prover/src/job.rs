//! What a [`Prover`] lends to a proof system of another crate.

use std::ops::Range;
use std::sync::Arc;

use extfield_protocol::ProveError;

use crate::engine::{Engine, Puzzle, Tick};
use crate::progress::Meter;
use crate::prover::{Backend, Prover};

/// One proof's progress, and its searches for nonces.
pub struct Job {
    backend: Backend,
    engine: Arc<dyn Engine>,
    meter: Arc<Meter>,
}

impl Prover {
    /// Starts a proof that is expected to take so many Keccak permutations.
    pub fn job(&self, permutations: u64) -> Job {
        Job { backend: self.backend, engine: self.engine.clone(), meter: self.meter(permutations) }
    }
}

impl Job {
    /// The back end that was chosen.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// Runs a stage, which reports its permutations as it does them.
    pub fn stage<T>(&self, name: &'static str, expected: u64, run: impl FnOnce(Tick) -> T) -> T {
        self.meter.stage(name, expected, run)
    }

    /// The least of `nonces` that solves the puzzle, from the prover's engine.
    pub fn grind(&self, puzzle: &Puzzle, nonces: Range<u64>) -> Result<Option<u64>, ProveError> {
        self.meter.grind(&*self.engine, puzzle, nonces)
    }
}
