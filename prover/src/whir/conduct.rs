//! The places where a dishonest prover can depart from the protocol.

use std::ops::Range;

use crate::ProveError;
use crate::engine::{Puzzle, Tree};
use crate::field::Element;
use crate::hash::Digest;
use crate::polynomial::Polynomial;
use crate::transcript::Transcript;

/// A kind of extension element that the prover sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sent {
    Points,
    Values,
    /// Of this oracle, for this sample.
    OodAnswer(usize, usize),
    Sumcheck(usize),
    FinalPolynomial,
}

/// A prover's behaviour. The defaults are honest.
pub(crate) trait Conduct {
    /// Alters elements before they are observed and sent. The prover goes on with the true ones.
    fn send(&self, _: Sent, _: &mut [Element]) {}

    /// Alters the polynomial that oracle `t` and all later rounds are about.
    fn fold(&self, _t: usize, polynomial: Polynomial) -> Polynomial {
        polynomial
    }

    /// The root of oracle `t` as it is observed and sent.
    fn root(&self, _t: usize, root: Digest) -> Digest {
        root
    }

    /// Makes the tree of oracle `t`.
    fn commit(
        &self,
        _t: usize,
        polynomial: &Polynomial,
        commit: Commit,
    ) -> Result<Box<dyn Tree>, ProveError> {
        commit(polynomial)
    }

    /// Finds the nonce of the proof of work with this index, for which the transcript is flushed.
    fn grind(
        &self,
        _index: usize,
        (puzzle, transcript): (&Puzzle, &Transcript),
        search: Search,
    ) -> Result<Option<u64>, ProveError> {
        search(puzzle.nonces(transcript.prime()))
    }
}

pub(crate) type Commit<'a> = &'a dyn Fn(&Polynomial) -> Result<Box<dyn Tree>, ProveError>;
pub(crate) type Search<'a> = &'a dyn Fn(Range<u64>) -> Result<Option<u64>, ProveError>;

pub(crate) struct Honest;

impl Conduct for Honest {}
