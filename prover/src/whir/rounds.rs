//! Our own WHIR prover: Plonky3's protocol, with the heavy work left to an [`Engine`].
//!
//! It owns neither the transcript nor the claims, so that another protocol can end with it.

use super::Schedule;
use super::conduct::{Conduct, Sent};
use super::format::{self, Markers};
use super::messages::{Messages, OracleMessages, SumcheckMessage};
use crate::ProveError;
use crate::engine::{Channel, Cpu, Engine, Puzzle, Tree};
use crate::field::{Element, ONE};
use crate::hash::Digest;
use crate::kernels::Twiddles;
use crate::opening::{self, Opening};
use crate::polynomial::{Polynomial, Weight};
use crate::progress::Meter;
use crate::transcript::Transcript;
use crate::wire::{left_aligned, pack_elements};

/// What stays the same from one attempt to the next.
pub(crate) struct Job<'a> {
    pub schedule: &'a Schedule,
    pub engine: &'a dyn Engine,
    pub meter: &'a Meter,
    pub conduct: &'a dyn Conduct,
}

impl Job<'_> {
    /// The tree of oracle `t`.
    pub fn tree(&self, t: usize, polynomial: &Polynomial) -> Result<Box<dyn Tree>, ProveError> {
        let (oracle, digest_bytes) = (&self.schedule.oracles()[t], self.schedule.digest_bytes());
        self.meter.stage("commit", oracle.permutations(), |tick| {
            self.conduct.commit(t, polynomial, &|polynomial| {
                let leaves = match self.schedule.has_differences(t) {
                    true => &format::differenced(polynomial, oracle.fold),
                    false => polynomial,
                };
                self.engine.commit(leaves, oracle, digest_bytes, tick)
            })
        })
    }
}

/// A polynomial that a transcript is committed to.
pub(crate) struct Committed<'a> {
    pub digest: [u8; 32],
    polynomial: &'a Polynomial,
    tree: &'a dyn Tree,
    sent: OracleMessages,
    samples: Vec<Weight>,
}

/// The prover's side of one step, on its caller's transcript.
pub(crate) struct Run<'a> {
    job: &'a Job<'a>,
    markers: Markers,
    transcript: &'a mut Transcript,
    /// The claim is the sum over the hypercube of the polynomial times all of these.
    weights: Vec<Weight>,
    grinds: usize,
}

impl<'a> Run<'a> {
    pub fn new(job: &'a Job<'a>, transcript: &'a mut Transcript) -> Self {
        Self { job, markers: job.schedule.markers(), transcript, weights: Vec::new(), grinds: 0 }
    }

    /// Sends the root of the first tree and its out-of-domain answers, which fix one polynomial.
    /// Only format 1 has bytes to observe `early`, between the two.
    pub fn commit<'b>(
        mut self,
        polynomial: &'b Polynomial,
        tree: &'b dyn Tree,
        early: &[u8],
    ) -> Committed<'b> {
        self.transcript.observe(&self.markers.commitment);
        let mut sent = OracleMessages { root: self.root(0, tree), ..Default::default() };
        self.transcript.observe(early);
        let samples = self.sample_out_of_domain(0, polynomial, &mut sent);
        let digest = self.job.schedule.seal(self.transcript, sent.root);
        Committed { digest, polynomial, tree, sent, samples }
    }

    /// Sends and proves the polynomial's sum under each of `claims`, of which there is at least
    /// one. The caller has observed whatever fixes them, or drawn it, after the commitment.
    pub fn open(
        mut self,
        committed: Committed,
        mut claims: Vec<Weight>,
    ) -> Result<Messages, ProveError> {
        let Job { schedule, conduct, .. } = *self.job;
        let Committed { digest, polynomial, tree: first_tree, sent: mut current, samples } =
            committed;
        let (oracles, mut polynomial) = (schedule.oracles(), polynomial.clone());
        let mut messages = Messages { commitment: digest, ..Messages::default() };

        self.transcript.observe(&self.markers.value);
        let values = claims.iter().map(|claim| self.evaluate(&polynomial, claim)).collect();
        messages.values = self.send(Sent::Values, values);
        self.transcript.observe(&self.markers.protocol);
        self.transcript.observe(&self.markers.batching);
        self.weights.push(claims.remove(0));
        claims.extend(samples);

        let mut tree: Option<Box<dyn Tree>> = None;
        for (t, oracle) in oracles.iter().enumerate() {
            self.add_claims(claims);
            current.sumcheck =
                self.sumcheck(t, &mut polynomial, oracle.fold, oracle.sumcheck_pow_bits)?;
            polynomial = conduct.fold(t + 1, polynomial);

            let (mut next, mut next_tree) = (OracleMessages::default(), None);
            claims = Vec::new();
            if t + 1 < oracles.len() {
                let committed = next_tree.insert(self.job.tree(t + 1, &polynomial)?);
                next.root = self.root(t + 1, &**committed);
                claims = self.sample_out_of_domain(t + 1, &polynomial, &mut next);
            } else {
                messages.final_polynomial = self.send(Sent::FinalPolynomial, polynomial.elements());
            }

            current.query_nonce = self.grind(oracle.query_pow_bits)?;
            current.opening = self.query(t, tree.as_deref().unwrap_or(first_tree))?;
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
        let sample = |sample| {
            if t == 0 {
                self.transcript.observe(&self.markers.ood);
            }
            let weight =
                Weight::out_of_domain(polynomial.field(), self.challenge(), polynomial.variables());
            let answer = self.evaluate(polynomial, &weight);
            sent.ood_answers.extend(self.send(Sent::OodAnswer(t, sample), vec![answer]));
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
        self.transcript.observe(&self.markers.sumchecks[index]);
        let mut weights = std::mem::take(&mut self.weights);
        let mut channel =
            Sumcheck { run: self, index, pow_bits, sent: Vec::new(), challenges: Vec::new() };
        *polynomial = meter.stage("sumcheck", 0, |_| {
            engine.sumcheck(polynomial, &weights, rounds, &mut channel)
        })?;
        let Sumcheck { sent, challenges, .. } = channel;
        weights.iter_mut().for_each(|weight| weight.bind(polynomial.field(), &challenges));
        self.weights = weights;
        Ok(sent)
    }

    fn grind(&mut self, bits: usize) -> Result<Option<u64>, ProveError> {
        if bits == 0 {
            return Ok(None);
        }
        let Job { schedule, engine, meter, conduct } = *self.job;
        let puzzle = Puzzle::pose(self.transcript, bits, schedule.has_wide_nonces());
        let search = |nonces| meter.grind(engine, &puzzle, nonces);
        let nonce = conduct.grind(self.grinds, (&puzzle, self.transcript), &search)?;
        self.grinds += 1;
        puzzle.accept(self.transcript, nonce.ok_or(ProveError::NoNonce)?);
        Ok(nonce)
    }

    fn query(&mut self, t: usize, tree: &dyn Tree) -> Result<Opening, ProveError> {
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
    run: &'a mut Run<'b>,
    index: usize,
    pow_bits: usize,
    sent: Vec<SumcheckMessage>,
    challenges: Vec<Element>,
}

impl Channel for Sumcheck<'_, '_> {
    fn transcript(&self) -> &Transcript {
        self.run.transcript
    }

    fn pow_bits(&self) -> usize {
        self.pow_bits
    }

    fn round(&mut self, values: [Element; 2]) -> Result<Element, ProveError> {
        let values = self.run.send(Sent::Sumcheck(self.index), values.to_vec());
        let nonce = self.run.grind(self.pow_bits)?;
        self.sent.push(SumcheckMessage { values: [values[0], values[1]], nonce });
        let challenge = self.run.challenge();
        self.challenges.push(challenge);
        Ok(challenge)
    }
}
