//! Dishonest provers, for testing that a verifier makes each of its checks.
//!
//! Each proof is valid but for one check: the prover tells one lie and carries the transcript on
//! from it. A verifier that lacks that check accepts. Use small workloads.

mod air;
mod forgery;

pub use air::{Switch, switch_traces};
pub use forgery::{Forgery, equivocate};

use crate::engine::{
    Cpu, Digest, Element, Engine, Hasher, OpenedRow, Polynomial, Puzzle, Transcript, Tree,
};
use crate::progress::Meter;
use crate::whir::conduct::{Commit, Conduct, Search, Sent};
use crate::whir::rounds::Job;
use crate::whir::{Schedule, Witness};
use crate::{Proof, ProveError, Workload};

/// One lie. Oracles are numbered from 0, and proofs of work as in [`Schedule::grinds`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cheat {
    /// The last value is off by one. Only the last check of the claim fails.
    WrongValue,
    /// This oracle, not the first, is not the fold of the one before. Only the last check of the
    /// claim fails.
    WrongFold(usize),
    /// The last oracle encodes another polynomial. The claim holds, and only the comparison of
    /// its folded rows with the final polynomial fails. Where the verifier derives an entry of
    /// each row from that comparison, the rows miss their root.
    WrongFinalPolynomial,
    /// This nonce does not solve its proof of work.
    MissedWork(usize),
    /// The root of this oracle differs, in its last bit, from that of the opened rows.
    WrongRoot(usize),
    /// A number is sent, hashed and observed with the prime added to it.
    NonCanonical(Place),
}

/// Where a number that is not below the prime stands: always in the last place of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// Each row of this oracle.
    Row(usize),
    /// Each out-of-domain answer of this oracle.
    OodAnswer(usize),
    /// Each message of this oracle's sumcheck; past the last oracle, of the last sumcheck.
    Sumcheck(usize),
    /// The final polynomial.
    FinalPolynomial,
    /// This nonce, which solves its proof of work as it is sent. A wide one has no such form.
    Nonce(usize),
    /// The point.
    Point,
    /// The value.
    Value,
}

impl Cheat {
    /// Every lie that can be told under `schedule`.
    pub fn all(schedule: &Schedule) -> Vec<Self> {
        let (oracles, grinds) = (schedule.oracles().len(), schedule.grinds().len());
        let sumchecks = oracles + usize::from(schedule.final_variables() > 0);
        let sampled = (0..oracles).filter(|&t| schedule.oracles()[t].ood_samples > 0);
        let places = ([Place::Point, Place::Value, Place::FinalPolynomial].into_iter())
            .chain((0..oracles).map(Place::Row))
            .chain(sampled.map(Place::OodAnswer))
            .chain((0..sumchecks).map(Place::Sumcheck))
            .chain((0..grinds).filter(|_| !schedule.has_wide_nonces()).map(Place::Nonce));
        ([Self::WrongValue, Self::WrongFinalPolynomial].into_iter())
            .chain((1..oracles).map(Self::WrongFold))
            .chain((0..grinds).map(Self::MissedWork))
            .chain((0..oracles).map(Self::WrongRoot))
            .chain(places.map(Self::NonCanonical))
            .collect()
    }
}

/// The proof that [`prove`](crate::prove) gives for a WHIR workload, but for one lie.
pub fn prove(workload: &Workload, seed: u64, cheat: Cheat) -> Result<Proof, ProveError> {
    let schedule = (workload.whir().filter(|schedule| Cheat::all(schedule).contains(&cheat)))
        .ok_or_else(|| ProveError::Input(format!("{cheat:?} does not apply to this workload")))?;
    open(schedule, &Witness::random(schedule, seed), cheat)
}

/// The proof that [`Prover::open`](crate::Prover::open) gives, but for one of [`Cheat::all`].
pub fn open(schedule: &Schedule, witness: &Witness, cheat: Cheat) -> Result<Proof, ProveError> {
    let job = Job {
        schedule,
        engine: &Cpu::default(),
        meter: &Meter::new(None, 0),
        conduct: &Liar { schedule, cheat },
    };
    Ok(job.prove(witness)?.encode(schedule))
}

struct Liar<'a> {
    schedule: &'a Schedule,
    cheat: Cheat,
}

impl Conduct for Liar<'_> {
    fn send(&self, kind: Sent, elements: &mut [Element]) {
        let field = self.schedule.field();
        let place = match kind {
            Sent::Points => Place::Point,
            Sent::Values => Place::Value,
            Sent::OodAnswer(t, _) => Place::OodAnswer(t),
            Sent::Sumcheck(t) => Place::Sumcheck(t),
            Sent::FinalPolynomial => Place::FinalPolynomial,
        };
        let last = &mut elements[elements.len() - 1][field.degree() - 1];
        if self.cheat == Cheat::NonCanonical(place) {
            *last += field.prime();
        } else if self.cheat == Cheat::WrongValue && kind == Sent::Values {
            *last = (*last + 1) % field.prime();
        }
    }

    fn fold(&self, t: usize, polynomial: Polynomial) -> Polynomial {
        if self.cheat == Cheat::WrongFold(t) { shifted(&polynomial) } else { polynomial }
    }

    fn root(&self, t: usize, mut root: Digest) -> Digest {
        root[self.schedule.digest_bytes() - 1] ^= u8::from(self.cheat == Cheat::WrongRoot(t));
        root
    }

    fn commit(
        &self,
        t: usize,
        polynomial: &Polynomial,
        commit: Commit,
    ) -> Result<Box<dyn Tree>, ProveError> {
        let oracles = self.schedule.oracles();
        if self.cheat == Cheat::WrongFinalPolynomial && t == oracles.len() - 1 {
            return commit(&shifted(polynomial));
        }
        let tree = commit(polynomial)?;
        if self.cheat != Cheat::NonCanonical(Place::Row(t)) {
            return Ok(tree);
        }
        let opened = tree.open(&(0..1 << oracles[t].depth).collect::<Vec<_>>())?;
        let mut rows: Vec<_> = opened.into_iter().map(|opened| opened.row).collect();
        for row in &mut rows {
            row[oracles[t].row_width() - 1] += self.schedule.field().prime();
        }
        let (hasher, mut leaves) =
            (Hasher::new(self.schedule.digest_bytes()), vec![[0; 32]; rows.len()]);
        hasher.leaves(rows.iter().flatten().copied(), &mut leaves);
        Ok(Box::new(StoredTree { rows, levels: hasher.levels(leaves) }))
    }

    fn grind(
        &self,
        index: usize,
        (puzzle, transcript): (&Puzzle, &Transcript),
        search: Search,
    ) -> Result<Option<u64>, ProveError> {
        let prime = u64::from(transcript.prime());
        if self.cheat == Cheat::NonCanonical(Place::Nonce(index)) {
            return search(prime..2 * prime);
        }
        if self.cheat != Cheat::MissedWork(index) {
            return search(puzzle.nonces(transcript.prime()));
        }
        // It misses only the highest bit, which a verifier with too short a mask would not read.
        let easier = Puzzle { bits: puzzle.bits - 1, ..*puzzle };
        let mut nonces = puzzle.nonces(transcript.prime());
        while let Some(nonce) = Cpu::default().grind(&easier, nonces.clone(), &|_| {})? {
            if search(nonce..nonce + 1)?.is_none() {
                return Ok(Some(nonce));
            }
            nonces.start = nonce + 1;
        }
        Ok(None)
    }
}

/// Adds one to the constant term, which changes every row of the codeword.
fn shifted(polynomial: &Polynomial) -> Polynomial {
    let mut values = polynomial.values().to_vec();
    values[0] = (values[0] + 1) % polynomial.field().prime();
    Polynomial::new(polynomial.field(), polynomial.variables(), values)
}

struct StoredTree {
    rows: Vec<Vec<u32>>,
    levels: Vec<Vec<Digest>>,
}

impl Tree for StoredTree {
    fn root(&self) -> Digest {
        self.levels[self.levels.len() - 1][0]
    }

    fn open(&self, indices: &[usize]) -> Result<Vec<OpenedRow>, ProveError> {
        let open = |&index: &usize| OpenedRow {
            row: self.rows[index].clone(),
            path: crate::opening::path(&self.levels, index).collect(),
        };
        Ok(indices.iter().map(open).collect())
    }
}
