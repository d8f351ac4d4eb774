//! A committer who lies in the commitment: one Merkle root, opened to two values at one point.
//!
//! The first tree has the codeword of one polynomial on its left half, and that of another on its
//! right. Each is then proved honestly, with a query nonce that sends all first queries to its own
//! half. That takes `2^(work + queries)` hashes, so use a schedule with few of both.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use extfield_protocol::whir::{Oracle, Schedule, Witness};
use extfield_protocol::{Proof, ProveError};

use crate::engine::{
    Cpu, Digest, Element, Engine, Hasher, OpenedRow, Polynomial, Puzzle, Tick, Transcript, Tree,
    Weight,
};
use crate::progress::Meter;
use crate::whir::rounds::Job;

/// Three proofs with one commitment and one point. The last two have another value than the first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Forgery {
    /// Opens the first polynomial.
    pub first: Proof,
    /// Opens the second, and answers the out-of-domain samples for the second.
    pub with_own_answers: Proof,
    /// Opens the second, and repeats the first proof's answers.
    pub with_same_answers: Proof,
}

/// Tries to open one commitment in two ways. The first oracle must grind before its queries.
pub fn equivocate(schedule: &Schedule, seed: u64) -> Result<Forgery, ProveError> {
    if schedule.oracles()[0].query_pow_bits == 0 {
        return Err(ProveError::Input("the forgery needs a nonce before the first queries".into()));
    }
    let point = Witness::random_point(schedule, seed);
    let witness =
        |seed| Witness::new(schedule, Witness::random_evaluations(schedule, seed), &point);
    let witnesses = [witness(seed)?, witness(!seed)?];
    let open = |side: usize, answers| {
        let (evaluations, grinds) = Default::default();
        let engine =
            &Forger { schedule, witnesses: &witnesses, side, answers, evaluations, grinds };
        let (job, witness) =
            (Job { schedule, engine, meter: &Meter::new(None, 0) }, &witnesses[side]);
        job.commit(witness.polynomial.clone())?.open(&witness.points)
    };
    let first = open(0, None)?;
    let rival = |answers| {
        let mut messages = open(1, answers)?;
        messages.commitment = first.commitment;
        Ok::<_, ProveError>(messages.encode(schedule))
    };
    Ok(Forgery {
        with_own_answers: rival(None)?,
        with_same_answers: rival(Some(&first.oracles[0].ood_answers))?,
        first: first.encode(schedule),
    })
}

struct Forger<'a> {
    schedule: &'a Schedule,
    witnesses: &'a [Witness; 2],
    /// The half whose polynomial is opened.
    side: usize,
    answers: Option<&'a [Element]>,
    evaluations: AtomicUsize,
    grinds: AtomicUsize,
}

impl Engine for Forger<'_> {
    /// The first evaluations are the commitment's out-of-domain answers.
    fn evaluate(&self, polynomial: &Polynomial, weight: &Weight) -> Element {
        let repeated = self.answers.unwrap_or_default().get(self.evaluations.fetch_add(1, Relaxed));
        repeated.copied().unwrap_or_else(|| Cpu::default().evaluate(polynomial, weight))
    }

    fn commit(
        &self,
        polynomial: &Polynomial,
        oracle: &Oracle,
        digest_bytes: usize,
        tick: Tick,
    ) -> Result<Box<dyn Tree>, ProveError> {
        let commit = |polynomial| Cpu::default().commit(polynomial, oracle, digest_bytes, tick);
        if *oracle != self.schedule.oracles()[0] {
            return commit(polynomial);
        }
        let trees =
            [commit(&self.witnesses[0].polynomial)?, commit(&self.witnesses[1].polynomial)?];
        let top = oracle.depth - 1;
        // A half's digest is the last sibling of any row in the other half.
        let half =
            |side: usize| trees[side].open(&[(1 - side) << top]).map(|rows| rows[0].path[top]);
        let halves = [half(0)?, half(1)?];
        let root = Hasher::new(digest_bytes).parents(&halves)[0];
        Ok(Box::new(Spliced { trees, halves, root, top }))
    }

    fn grind(
        &self,
        puzzle: &Puzzle,
        mut nonces: Range<u64>,
        tick: Tick,
    ) -> Result<Option<u64>, ProveError> {
        let (first, index) = (&self.schedule.oracles()[0], self.grinds.fetch_add(1, Relaxed));
        if index != if first.sumcheck_pow_bits > 0 { first.fold } else { 0 } {
            return Cpu::default().grind(puzzle, nonces, tick);
        }
        Ok(nonces.find(|&nonce| {
            let mut tried = Transcript::resume(self.schedule.field().prime(), puzzle.state, 0);
            puzzle.accept(&mut tried, nonce)
                && (0..first.queries)
                    .all(|_| tried.bits(first.depth) >> (first.depth - 1) == self.side)
        }))
    }
}

/// The left half of one tree beside the right half of another.
struct Spliced {
    trees: [Box<dyn Tree>; 2],
    halves: [Digest; 2],
    root: Digest,
    top: usize,
}

impl Tree for Spliced {
    fn root(&self) -> Digest {
        self.root
    }

    fn open(&self, indices: &[usize]) -> Result<Vec<OpenedRow>, ProveError> {
        let open = |&index: &usize| {
            let side = index >> self.top;
            let mut opened = self.trees[side].open(&[index])?.remove(0);
            opened.path[self.top] = self.halves[1 - side];
            Ok(opened)
        };
        indices.iter().map(open).collect()
    }
}
