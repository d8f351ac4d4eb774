//! The device behind the prover's [`Engine`].

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use extfield_prover::circle::Stark;
use extfield_prover::circle::stages::Stages;
use extfield_prover::engine::{Channel, Engine, Polynomial, Puzzle, Tick, Tree, Weight};
use extfield_prover::whir::{Oracle, Schedule};
use extfield_prover::{ProveError, Prover};
use rayon::prelude::*;

use crate::Gpu;
use crate::circle::OnDevice;
use crate::commit::{Commitment, passes};
use crate::hashing::Hashing;
use crate::prime::Extension;
use crate::shader::Shader;

/// Which of several kernels with the same output runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tuning {
    /// Whether a grind's Keccak has no loop over its rounds.
    pub unrolled: bool,
    /// The levels of a tree that one dispatch makes.
    pub levels: usize,
    /// The most sumcheck rounds in one submission.
    pub rounds_per_step: usize,
}

impl Tuning {
    /// What runs when there is no plan.
    pub const USUAL: Self = Self { unrolled: false, levels: 1, rounds_per_step: 10 };
}

pub(crate) struct Tuned(pub Gpu, pub Tuning);

impl Gpu {
    /// A prover that runs WHIR's heavy steps, and all of a Circle STARK, on this device.
    ///
    /// A lost device is an error, but a faulty one may give wrong results in silence:
    /// [verify](extfield_prover::verify) each proof.
    pub fn prover(&self) -> Prover {
        Prover::new().engine(self.engine())
    }

    /// Compiles a schedule's usual kernels on all cores, where its steps would do so in turn.
    pub(crate) fn prepare(&self, schedule: &Schedule) {
        let (over, hashing) =
            (Extension::of(schedule.field()), Hashing::keccak(schedule.digest_bytes()));
        let layers = schedule.oracles().iter().flat_map(|one| passes(one.variables - one.fold));
        let mut shaders: HashSet<_> =
            layers.map(|layers| Shader::Ntt { prime: over.prime, layers }).collect();
        shaders.extend([
            Shader::Grind { unrolled: Tuning::USUAL.unrolled },
            Shader::Transpose,
            Shader::Gather,
            Shader::Leaves(hashing),
            Shader::Level(hashing),
            Shader::Remainder(over.prime),
            Shader::Contract(over),
            Shader::Round(over),
        ]);
        shaders.into_par_iter().for_each(|shader| _ = self.pipeline(shader));
    }

    #[doc(hidden)]
    pub fn engine(&self) -> Arc<dyn Engine> {
        Arc::new(Tuned(self.clone(), Tuning::USUAL))
    }
}

impl Engine for Tuned {
    fn grind(
        &self,
        puzzle: &Puzzle,
        nonces: Range<u64>,
        tick: Tick,
    ) -> Result<Option<u64>, ProveError> {
        Ok(self.0.least_nonce(puzzle, nonces, self.1.unrolled, tick)?)
    }

    fn commit(
        &self,
        polynomial: &Polynomial,
        oracle: &Oracle,
        digest_bytes: usize,
        tick: Tick,
    ) -> Result<Box<dyn Tree>, ProveError> {
        let hashing = Hashing::keccak(digest_bytes);
        Ok(Box::new(Commitment::new(&self.0, polynomial, oracle, hashing, self.1.levels, tick)?))
    }

    fn circle(&self, stark: &Stark) -> Result<Box<dyn Stages>, ProveError> {
        Ok(Box::new(OnDevice::new(&self.0, stark)?))
    }

    fn sumcheck(
        &self,
        polynomial: &Polynomial,
        weights: &[Weight],
        rounds: usize,
        channel: &mut dyn Channel,
    ) -> Result<Polynomial, ProveError> {
        self.0.run_sumcheck(polynomial, weights, (rounds, self.1.rounds_per_step), channel)
    }
}
