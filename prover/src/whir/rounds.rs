//! Our own WHIR prover: Plonky3's protocol, with the heavy work left to an [`Engine`].

use std::ops::Range;

use super::messages::{Messages, OracleMessages, SumcheckMessage};
use super::{Schedule, Separators, Witness};
use crate::ProveError;
use crate::engine::{Channel, Cpu, Engine, Tree};
use crate::field::{Element, ONE};
use crate::hash::Digest;
use crate::kernels::Twiddles;
use crate::opening::{self, Opening};
use crate::polynomial::{Polynomial, Weight};
use crate::progress::Meter;
use crate::transcript::Transcript;
use crate::wire::{left_aligned, pack_elements};

/// A kind of extension element that the prover sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sent {
    Point,
    Value,
    OodAnswer(usize),
    Sumcheck(usize),
    FinalPolynomial,
}

/// The places where a dishonest prover can depart from the protocol. The defaults are honest.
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

    /// Finds the nonce of the proof of work with this index.
    fn grind(&self, _index: usize, prime: u32, search: Search) -> Result<Option<u32>, ProveError> {
        search(0..prime)
    }
}

pub(crate) type Commit<'a> = &'a dyn Fn(&Polynomial) -> Result<Box<dyn Tree>, ProveError>;
pub(crate) type Search<'a> = &'a dyn Fn(Range<u32>) -> Result<Option<u32>, ProveError>;

pub(crate) struct Honest;

impl Conduct for Honest {}

/// What stays the same from one attempt to the next.
pub(crate) struct Job<'a> {
    pub schedule: &'a Schedule,
    pub witness: &'a Witness,
    pub engine: &'a dyn Engine,
    pub meter: &'a Meter,
    pub conduct: &'a dyn Conduct,
}

impl Job<'_> {
    /// The first attempt in which every proof of work has a nonce.
    pub fn prove(&self) -> Result<Messages, ProveError> {
        let tree = self.commit(0, &self.witness.polynomial)?;
        let separators = self.schedule.separators();
        let transcript =
            Transcript::new(self.schedule.field().prime(), self.schedule.digest_bytes());
        for attempt in 0..=u8::MAX {
            self.meter.rewind(self.schedule.oracles()[0].permutations());
            let (transcript, weights) = (transcript.clone(), Vec::new());
            let state =
                Attempt { job: self, separators: &separators, transcript, weights, grinds: 0 };
            match state.run(attempt, &*tree) {
                Err(ProveError::NoNonce) => {}
                outcome => return outcome,
            }
        }
        Err(ProveError::NoNonce)
    }

    fn commit(&self, t: usize, polynomial: &Polynomial) -> Result<Box<dyn Tree>, ProveError> {
        let (oracle, digest_bytes) = (&self.schedule.oracles()[t], self.schedule.digest_bytes());
        self.meter.stage("commit", oracle.permutations(), |tick| {
            self.conduct.commit(t, polynomial, &|polynomial| {
                self.engine.commit(polynomial, oracle, digest_bytes, tick)
            })
        })
    }
}

struct Attempt<'a> {
    job: &'a Job<'a>,
    separators: &'a Separators,
    transcript: Transcript,
    /// The claim is the sum over the hypercube of the polynomial times all of these.
    weights: Vec<Weight>,
    grinds: usize,
}

impl Attempt<'_> {
    fn run(mut self, attempt: u8, first_tree: &dyn Tree) -> Result<Messages, ProveError> {
        let Job { schedule, witness, conduct, .. } = *self.job;
        let (field, oracles, separators) = (schedule.field(), schedule.oracles(), self.separators);
        let mut messages = Messages { attempt, ..Messages::default() };
        let mut polynomial = witness.polynomial.clone();

        self.transcript.observe(&separators.commitment);
        let mut current = OracleMessages { root: self.root(0, first_tree), ..Default::default() };
        messages.point = self.send(Sent::Point, witness.point.clone());
        self.transcript.observe(&u32::from(attempt).to_be_bytes());
        let mut claims = self.sample_out_of_domain(0, &polynomial, &mut current);
        self.transcript.observe(&separators.value);
        let opened = Weight::at_point(field, &witness.point);
        messages.value = self.send(Sent::Value, vec![self.evaluate(&polynomial, &opened)])[0];
        self.weights.push(opened);
        self.transcript.observe(&[separators.protocol, separators.batching].concat());

        let mut tree: Option<Box<dyn Tree>> = None;
        for (t, oracle) in oracles.iter().enumerate() {
            self.add_claims(claims);
            current.sumcheck =
                self.sumcheck(t, &mut polynomial, oracle.fold, oracle.sumcheck_pow_bits)?;
            polynomial = conduct.fold(t + 1, polynomial);

            let (mut next, mut next_tree) = (OracleMessages::default(), None);
            claims = Vec::new();
            if t + 1 < oracles.len() {
                let committed = next_tree.insert(self.job.commit(t + 1, &polynomial)?);
                next.root = self.root(t + 1, &**committed);
                claims = self.sample_out_of_domain(t + 1, &polynomial, &mut next);
            } else {
                messages.final_polynomial = self.send(Sent::FinalPolynomial, polynomial.elements());
            }

            current.query_nonce = self.grind(oracle.query_pow_bits)?;
            current.opening = self.open(t, tree.as_deref().unwrap_or(first_tree))?;
            claims.extend(self.query_weights(&current.opening.draws, polynomial.variables()));
            messages.oracles.push(std::mem::replace(&mut current, next));
            tree = next_tree;
        }
        // The last queries are checked against the final polynomial, and never join the claim.
        let (rounds, pow_bits) = (schedule.final_variables(), schedule.final_sumcheck_pow_bits());
        if rounds > 0 {
            messages.final_sumcheck =
                self.sumcheck(oracles.len(), &mut polynomial, rounds, pow_bits)?;
        }
        Ok(messages)
    }

    fn send(&mut self, kind: Sent, mut elements: Vec<Element>) -> Vec<Element> {
        self.job.conduct.send(kind, &mut elements);
        self.transcript.observe(&pack_elements(&elements, self.job.schedule.field().degree()));
        elements
    }

    fn challenge(&mut self) -> Element {
        self.transcript.element(self.job.schedule.field().degree())
    }

    fn root(&mut self, t: usize, tree: &dyn Tree) -> Digest {
        let root = self.job.conduct.root(t, tree.root());
        self.transcript.observe(&root[..self.job.schedule.digest_bytes()]);
        root
    }

    fn evaluate(&self, polynomial: &Polynomial, weight: &Weight) -> Element {
        self.job.meter.stage("sumcheck", 0, |_| Cpu::default().evaluate(polynomial, weight))
    }

    /// Answers oracle `t`'s samples, and returns their weights.
    fn sample_out_of_domain(
        &mut self,
        t: usize,
        polynomial: &Polynomial,
        sent: &mut OracleMessages,
    ) -> Vec<Weight> {
        let samples = self.job.schedule.oracles()[t].ood_samples;
        let sample = |_| {
            if t == 0 {
                self.transcript.observe(&self.separators.ood);
            }
            let weight =
                Weight::out_of_domain(polynomial.field(), self.challenge(), polynomial.variables());
            let answer = self.evaluate(polynomial, &weight);
            sent.ood_answers.extend(self.send(Sent::OodAnswer(t), vec![answer]));
            weight
        };
        (0..samples).map(sample).collect()
    }

    fn query_weights(&self, draws: &[usize], variables: usize) -> impl Iterator<Item = Weight> {
        let field = self.job.schedule.field();
        let twiddles = Twiddles::new(field);
        draws.iter().map(move |&row| {
            let x = twiddles.modulus.montgomery_mul(twiddles.point(row), 1);
            Weight::query(field, left_aligned(&[x]), variables)
        })
    }

    /// The standing claim keeps the weight 1, and the new ones get the powers of a challenge.
    fn add_claims(&mut self, claims: Vec<Weight>) {
        let (challenge, mut scale) = (self.challenge(), ONE);
        for claim in claims {
            scale = self.job.schedule.field().mul(scale, challenge);
            self.weights.push(Weight { scale, ..claim });
        }
    }

    fn sumcheck(
        &mut self,
        index: usize,
        polynomial: &mut Polynomial,
        rounds: usize,
        pow_bits: usize,
    ) -> Result<Vec<SumcheckMessage>, ProveError> {
        let Job { engine, meter, .. } = *self.job;
        self.transcript.observe(&self.separators.sumchecks[index]);
        let mut weights = std::mem::take(&mut self.weights);
        let mut channel =
            Sumcheck { attempt: self, index, pow_bits, sent: Vec::new(), challenges: Vec::new() };
        *polynomial = meter.stage("sumcheck", 0, |_| {
            engine.sumcheck(polynomial, &weights, rounds, &mut channel)
        })?;
        let Sumcheck { sent, challenges, .. } = channel;
        weights.iter_mut().for_each(|weight| weight.bind(polynomial.field(), &challenges));
        self.weights = weights;
        Ok(sent)
    }

    fn grind(&mut self, bits: usize) -> Result<Option<u32>, ProveError> {
        if bits == 0 {
            return Ok(None);
        }
        let Job { engine, meter, conduct, .. } = *self.job;
        let state = self.transcript.flush();
        let nonce = meter.stage("grind", 1 << bits, |tick| {
            let search = |nonces| engine.grind(&state, bits, nonces, tick);
            conduct.grind(self.grinds, self.transcript.prime(), &search)
        })?;
        self.grinds += 1;
        self.transcript.accept_nonce(bits, nonce.ok_or(ProveError::NoNonce)?);
        Ok(nonce)
    }

    fn open(&mut self, t: usize, tree: &dyn Tree) -> Result<Opening, ProveError> {
        let oracle = &self.job.schedule.oracles()[t];
        let draws: Vec<_> =
            (0..oracle.queries).map(|_| self.transcript.bits(oracle.depth)).collect();
        let indices = opening::distinct(&draws);
        let opened = self.job.meter.stage("open", 0, |_| tree.open(&indices))?;
        let siblings = opening::siblings(&indices, oracle.depth).into_iter();
        let siblings = siblings.map(|sibling| opened[sibling.row].path[sibling.level]).collect();
        Ok(Opening { draws, rows: opened.into_iter().map(|opened| opened.row).collect(), siblings })
    }
}

/// One sumcheck's exchange with the transcript.
struct Sumcheck<'a, 'b> {
    attempt: &'a mut Attempt<'b>,
    index: usize,
    pow_bits: usize,
    sent: Vec<SumcheckMessage>,
    challenges: Vec<Element>,
}

impl Channel for Sumcheck<'_, '_> {
    fn transcript(&self) -> &Transcript {
        &self.attempt.transcript
    }

    fn pow_bits(&self) -> usize {
        self.pow_bits
    }

    fn round(&mut self, values: [Element; 2]) -> Result<Element, ProveError> {
        let values = self.attempt.send(Sent::Sumcheck(self.index), values.to_vec());
        let nonce = self.attempt.grind(self.pow_bits)?;
        self.sent.push(SumcheckMessage { values: [values[0], values[1]], nonce });
        let challenge = self.attempt.challenge();
        self.challenges.push(challenge);
        Ok(challenge)
    }
}
