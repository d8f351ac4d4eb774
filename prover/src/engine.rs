//! The seam between the round loop and the hardware that does its heavy work.
//!
//! This is for the project's own crates and may change in any release. Every method has exactly
//! one right answer, so all engines give the same proof. The defaults run on the processor.

use std::ops::Range;

use crate::ProveError;
use crate::circle::Stark;
use crate::circle::host::Host;
use crate::circle::stages::Stages;
pub use crate::cpu::Cpu;
pub use crate::field::{Element, ONE};
pub use crate::hash::{Digest, Hasher, keccak};
pub use crate::kernels::{Factor, Isa, Modulus, Script};
pub use crate::polynomial::{Polynomial, Weight, table};
pub use crate::progress::Journal;
pub use crate::puzzle::{MAX_WIDE_BITS, Puzzle};
pub use crate::transcript::{MAX_BITS, Transcript};
use crate::whir::Oracle;

/// Reports Keccak permutations done since the last call, for a progress bar.
pub type Tick<'a> = &'a (dyn Fn(u64) + Sync);

/// Grinding, committing, the sumcheck, and the stages of a Circle STARK.
pub trait Engine: Send + Sync {
    /// The least of `nonces` that solves the puzzle.
    fn grind(
        &self,
        puzzle: &Puzzle,
        nonces: Range<u64>,
        tick: Tick,
    ) -> Result<Option<u64>, ProveError> {
        Cpu::default().grind(puzzle, nonces, tick)
    }

    /// The tree whose row `i` has each [`Polynomial::column`] evaluated at `g^bitrev(i)`, where
    /// `g` is the field's generator for the oracle's depth.
    fn commit(
        &self,
        polynomial: &Polynomial,
        oracle: &Oracle,
        digest_bytes: usize,
        tick: Tick,
    ) -> Result<Box<dyn Tree>, ProveError> {
        Cpu::default().commit(polynomial, oracle, digest_bytes, tick)
    }

    /// The stages of one Circle STARK.
    fn circle(&self, stark: &Stark) -> Result<Box<dyn Stages>, ProveError> {
        Ok(Box::new(Host::new(stark)))
    }

    /// Runs `rounds` rounds on the product of `polynomial` with the sum of `weights`, first
    /// variable first, and returns the polynomial with those variables set to the challenges.
    fn sumcheck(
        &self,
        polynomial: &Polynomial,
        weights: &[Weight],
        rounds: usize,
        channel: &mut dyn Channel,
    ) -> Result<Polynomial, ProveError> {
        Cpu::default().sumcheck(polynomial, weights, rounds, channel)
    }
}

/// A committed codeword.
pub trait Tree {
    /// The root.
    fn root(&self) -> Digest;

    /// One opening for each of the distinct ascending `indices`.
    fn open(&self, indices: &[usize]) -> Result<Vec<OpenedRow>, ProveError>;
}

/// One row with its whole path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenedRow {
    /// Canonical values.
    pub row: Vec<u32>,
    /// The siblings, from the leaf's upward.
    pub path: Vec<Digest>,
}

/// The verifier's side of a sumcheck.
///
/// An engine that runs rounds on a device starts from [`Self::transcript`], and afterwards passes
/// each message through [`Self::round`], which also lets it check the challenges that it drew.
pub trait Channel {
    /// The transcript as it stands.
    fn transcript(&self) -> &Transcript;

    /// The bits of the proof of work after each message.
    fn pow_bits(&self) -> usize;

    /// Sends the round polynomial's values at zero and infinity, grinds, and draws the challenge.
    fn round(&mut self, values: [Element; 2]) -> Result<Element, ProveError>;
}
