//! The engine that runs on the processor.

pub(crate) mod commit;
mod grind;
mod sumcheck;

use std::ops::Range;

use crate::ProveError;
use crate::engine::{Channel, Engine, Tick, Tree};
use crate::kernels::Isa;
use crate::polynomial::{Polynomial, Weight};
use crate::whir::Oracle;

/// Our kernels on one instruction set, threaded over the current rayon pool.
#[derive(Clone, Copy, Debug)]
pub struct Cpu(pub Isa);

impl Default for Cpu {
    fn default() -> Self {
        Self(Isa::best())
    }
}

impl Engine for Cpu {
    fn grind(
        &self,
        state: &[u8; 32],
        bits: usize,
        nonces: Range<u32>,
        tick: Tick,
    ) -> Result<Option<u32>, ProveError> {
        Ok(grind::least_nonce(self.0, state, bits, nonces, tick))
    }

    fn commit(
        &self,
        polynomial: &Polynomial,
        oracle: &Oracle,
        digest_bytes: usize,
        tick: Tick,
    ) -> Result<Box<dyn Tree>, ProveError> {
        Ok(Box::new(commit::CutTree::new(self.0, polynomial, oracle, digest_bytes, tick)))
    }

    fn sumcheck(
        &self,
        polynomial: &Polynomial,
        weights: &[Weight],
        rounds: usize,
        channel: &mut dyn Channel,
    ) -> Result<Polynomial, ProveError> {
        self.run_rounds(polynomial, weights, rounds, channel)
    }
}
