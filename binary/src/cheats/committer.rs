//! The committer who puts two polynomials' codewords under one root.

use extfield_protocol::puzzle::Puzzle;
use extfield_protocol::whir::Oracle;
use extfield_protocol::{Proof, ProveError};
use extfield_prover::Prover;

use crate::channel::{Channel, Draft};
use crate::codeword::{CUT, Codeword};
use crate::element::Element;
use crate::weight::Weight;
use crate::whir::{Schedule, Witness, prove as whir};

/// Openings at one point of a root whose first half of rows is of one polynomial, and whose second
/// half is of another. In each, all queries to that root fall on rows that suit it.
#[derive(Clone, Debug)]
pub struct Equivocation {
    /// Of each polynomial, with its own out-of-domain answers. Both are valid, which shows that the
    /// root alone binds nothing, and their commitments differ.
    pub each: [Proof; 2],
    /// Of the second polynomial, under the first one's commitment. It fails [`Check::Sum`](super::Check::Sum) only.
    pub forgery: Proof,
}

/// Makes them for the polynomials of seeds 0 and 1.
///
/// The first oracle needs more than 64 rows, a proof of work before its queries, and at most 16 of
/// those: each doubles the nonces to try.
pub fn equivocate(schedule: &Schedule) -> Result<Equivocation, ProveError> {
    let first = &schedule.oracles()[0];
    if first.depth <= CUT || first.query_pow_bits == 0 || first.queries > 16 {
        let needs = "more than 64 rows, a proof of work, and at most 16 queries";
        return Err(ProveError::Input(format!("the first oracle must have {needs}")));
    }
    let witnesses = [0, 1].map(|seed| Witness::random(schedule, seed));
    let draft = || whir::draft(&Prover::new(), schedule, &schedule.parameter_digest());
    let encoder = draft()?;
    let mut codewords = witnesses.each_ref().map(|w| encoder.codeword(&w.evaluations, first));
    let [low, high] = codewords.each_ref().map(|codeword| &codeword.levels[0]);
    let mixed = [&low[..low.len() / 2], &high[low.len() / 2..]].concat();
    let levels = codewords[0].hasher.levels(mixed);
    codewords.iter_mut().for_each(|codeword| codeword.levels = levels.clone());

    let open = |answered: usize, opened: usize| {
        let (codeword, point) = (&codewords[opened], &witnesses[0].point);
        let channel = &mut Halves { draft: draft()?, first, codeword, half: opened, works: 0 };
        let (commitment, mut committed) =
            whir::commit(schedule, witnesses[answered].evaluations.clone(), channel);
        committed.polynomial.clone_from(&witnesses[opened].evaluations);
        let value = Weight::eq(point).sum(&committed.polynomial);
        whir::prove_value(schedule, (commitment, committed), (point, value), channel)
    };
    Ok(Equivocation { each: [open(0, 0)?, open(1, 1)?], forgery: open(0, 1)? })
}

/// Sends the mixed root, and grinds until all its queries fall on one half.
struct Halves<'a> {
    draft: Draft,
    first: &'a Oracle,
    codeword: &'a Codeword,
    half: usize,
    /// The proofs of work so far. That of the first queries follows one for each fold.
    works: usize,
}

impl Channel for Halves<'_> {
    fn draft(&mut self) -> &mut Draft {
        &mut self.draft
    }

    fn work(&mut self, bits: usize) -> Result<(), ProveError> {
        self.works += 1;
        if self.works != self.first.fold + 1 {
            return self.draft.work(bits);
        }
        let Oracle { depth, queries, .. } = *self.first;
        let puzzle = Puzzle::pose(&mut self.draft.transcript, bits, true);
        let suits = |&nonce: &u64| {
            let mut transcript = self.draft.transcript.clone();
            puzzle.accept(&mut transcript, nonce)
                && (0..queries).all(|_| transcript.bits(depth) >> (depth - 1) == self.half)
        };
        let nonce = (0..).find(suits).ok_or(ProveError::NoNonce)?;
        self.draft.send_nonce(&puzzle, nonce);
        Ok(())
    }

    fn encode(&mut self, polynomial: &[Element], oracle: &Oracle) -> Codeword {
        if oracle == self.first {
            self.codeword.clone()
        } else {
            self.draft.codeword(polynomial, oracle)
        }
    }
}
