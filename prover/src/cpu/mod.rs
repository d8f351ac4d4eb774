//! The engine that runs on the processor.

pub(crate) mod commit;
mod grind;
mod sumcheck;

use std::ops::Range;

use p3_symmetric::PseudoCompressionFunction;
use rayon::prelude::*;

use crate::ProveError;
use crate::engine::{Channel, Engine, Puzzle, Tick, Tree};
use crate::hash::{Digest, Hasher};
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

impl Cpu {
    /// Every level, leaves first, of the tree over a power of two of rows of `width` values.
    pub fn hash_rows(&self, rows: &[u32], width: usize, digest_bytes: usize) -> Vec<Vec<Digest>> {
        const TASK: usize = 256;
        let hasher = Hasher::on(self.0, digest_bytes);
        let mut leaves = vec![[0; 32]; rows.len() / width];
        (leaves.par_chunks_mut(TASK).zip(rows.par_chunks(TASK * width)))
            .for_each(|(leaves, rows)| hasher.leaves(rows.iter().copied(), leaves));
        let above = |level: &Vec<Digest>| {
            let mut parents = vec![[0; 32]; level.len() / 2];
            (parents.par_chunks_mut(TASK).zip(level.as_chunks().0.par_chunks(TASK)))
                .for_each(|(parents, pairs)| hasher.compress_many(pairs, parents));
            (!parents.is_empty()).then_some(parents)
        };
        std::iter::successors(Some(leaves), above).collect()
    }
}

impl Engine for Cpu {
    fn grind(
        &self,
        puzzle: &Puzzle,
        nonces: Range<u64>,
        tick: Tick,
    ) -> Result<Option<u64>, ProveError> {
        Ok(grind::least_nonce(self.0, puzzle, nonces, tick))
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
