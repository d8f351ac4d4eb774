//! Our own WHIR prover: Plonky3's protocol, with the heavy work left to an [`Engine`].

use extfield_protocol::ProveError;
use extfield_protocol::field::{Element, ONE};
use extfield_protocol::opening::{self, Opening};
use extfield_protocol::polynomial::{Polynomial, Weight};
use extfield_protocol::transcript::Transcript;
use extfield_protocol::whir::differences::differenced;
use extfield_protocol::whir::{Messages, OracleMessages, Schedule, SumcheckMessage};
use extfield_protocol::wire::pack_elements;

use crate::engine::{Channel, Engine, Puzzle, Tree};
use crate::progress::Meter;

/// What stays the same from one proof to the next.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub schedule: &'a Schedule,
    pub engine: &'a dyn Engine,
    pub meter: &'a Meter,
}

/// A polynomial with its commitment, which can be opened any number of times.
pub(crate) struct Committed<'a> {
    pub digest: [u8; 32],
    pub polynomial: Polynomial,
    job: Job<'a>,
    tree: Box<dyn Tree>,
    sent: OracleMessages,
    samples: Vec<Weight>,
    /// As the commitment left it.
    transcript: Transcript,
}

impl<'a> Job<'a> {
    /// 1. Sends the first root and its out-of-domain answers. Together they fix one polynomial.
    pub fn commit(self, polynomial: Polynomial) -> Result<Committed<'a>, ProveError> {
        let mut run =
            Run { job: self, transcript: self.schedule.transcript(), weights: Vec::new() };
        let (tree, sent, samples) = run.commit(0, &polynomial)?;
        let (digest, transcript) = (run.transcript.flush(), run.transcript);
        Ok(Committed { digest, polynomial, job: self, tree, sent, samples, transcript })
    }
}

impl Committed<'_> {
    /// Proves the values at `points`, in the first attempt in which every proof of work has a nonce.
    pub fn open(&self, points: &[Element]) -> Result<Messages, ProveError> {
        let Job { schedule, meter, .. } = self.job;
        let claims = points.chunks(schedule.variables());
        let claims: Vec<_> =
            claims.map(|point| Weight::at_point(schedule.field(), point)).collect();
        for attempt in 0..=u8::MAX {
            meter.rewind(schedule.oracles()[0].permutations());
            match self.attempt(attempt, points, claims.clone()) {
                Err(ProveError::NoNonce) => {}
                outcome => return outcome,
            }
        }
        Err(ProveError::NoNonce)
    }

    /// The protocol after the commitment. Each claim is the weight that evaluates at one point.
    pub fn attempt(
        &self,
        attempt: u8,
        points: &[Element],
        mut claims: Vec<Weight>,
    ) -> Result<Messages, ProveError> {
        let (schedule, mut polynomial) = (self.job.schedule, self.polynomial.clone());
        let mut run =
            Run { job: self.job, transcript: self.transcript.clone(), weights: Vec::new() };
        let mut messages = Messages {
            commitment: self.digest,
            points: points.to_vec(),
            attempt,
            ..Messages::default()
        };

        // 2. The points and their values. The out-of-domain answers are claims too.
        run.transcript.observe(&schedule.bound_points(attempt, points));
        messages.values = claims.iter().map(|claim| run.evaluate(&polynomial, claim)).collect();
        run.send(&messages.values);
        run.weights.push(claims.remove(0));
        claims.extend(self.samples.iter().cloned());

        let (mut current, mut tree) = (self.sent.clone(), None::<Box<dyn Tree>>);
        for (t, oracle) in schedule.oracles().iter().enumerate() {
            // 3. The new claims join the standing one.
            run.add_claims(std::mem::take(&mut claims));

            // 4. The sumcheck folds the polynomial.
            current.sumcheck =
                run.sumcheck(&mut polynomial, oracle.fold, oracle.sumcheck_pow_bits)?;

            // 5. The fold is committed to, or sent whole once it is small.
            let (mut next, mut next_tree) = (OracleMessages::default(), None);
            if t + 1 < schedule.oracles().len() {
                let committed;
                (committed, next, claims) = run.commit(t + 1, &polynomial)?;
                next_tree = Some(committed);
            } else {
                messages.final_polynomial = polynomial.elements();
                run.send(&messages.final_polynomial);
            }

            // 6. Random rows of this oracle show that it folds to that.
            current.query_nonce = run.grind(oracle.query_pow_bits)?;
            current.opening = run.query(t, tree.as_deref().unwrap_or(&*self.tree))?;

            // 7. Each folded row is a claim about the next oracle.
            let (field, variables) = (schedule.field(), polynomial.variables());
            let rows = current.opening.draws.iter();
            claims.extend(rows.map(|&row| Weight::query(field, field.row_point(row), variables)));
            messages.oracles.push(std::mem::replace(&mut current, next));
            tree = next_tree;
        }

        // 8. The last sumcheck. The last rows never join it, as the final polynomial checks them.
        let (rounds, pow_bits) = (schedule.final_variables(), schedule.final_sumcheck_pow_bits());
        if rounds > 0 {
            messages.final_sumcheck = run.sumcheck(&mut polynomial, rounds, pow_bits)?;
        }
        Ok(messages)
    }
}

/// An oracle's tree, its root and answers, and the weights of its out-of-domain samples.
type Oracle = (Box<dyn Tree>, OracleMessages, Vec<Weight>);

/// The prover's side of the transcript.
struct Run<'a> {
    job: Job<'a>,
    transcript: Transcript,
    /// The claim is the sum over the hypercube of the polynomial times all of these.
    weights: Vec<Weight>,
}

impl Run<'_> {
    fn send(&mut self, elements: &[Element]) {
        self.transcript.observe(&pack_elements(elements, self.job.schedule.field().degree()));
    }

    fn challenge(&mut self) -> Element {
        self.transcript.element(self.job.schedule.field().degree())
    }

    fn evaluate(&self, polynomial: &Polynomial, weight: &Weight) -> Element {
        self.job.meter.stage("sumcheck", 0, |_| self.job.engine.evaluate(polynomial, weight))
    }

    fn commit(&mut self, t: usize, polynomial: &Polynomial) -> Result<Oracle, ProveError> {
        let Job { schedule, engine, meter } = self.job;
        let (oracle, digest_bytes) = (&schedule.oracles()[t], schedule.digest_bytes());
        let tree = meter.stage("commit", oracle.permutations(), |tick| {
            let differences =
                schedule.has_differences(t).then(|| differenced(polynomial, oracle.fold));
            engine.commit(differences.as_ref().unwrap_or(polynomial), oracle, digest_bytes, tick)
        })?;
        let root = tree.root();
        self.transcript.observe(&root[..digest_bytes]);
        let sample = |_| {
            let weight =
                Weight::out_of_domain(schedule.field(), self.challenge(), oracle.variables);
            let answer = self.evaluate(polynomial, &weight);
            self.send(&[answer]);
            (answer, weight)
        };
        let (ood_answers, samples) = (0..oracle.ood_samples).map(sample).unzip();
        Ok((tree, OracleMessages { root, ood_answers, ..OracleMessages::default() }, samples))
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
        polynomial: &mut Polynomial,
        rounds: usize,
        pow_bits: usize,
    ) -> Result<Vec<SumcheckMessage>, ProveError> {
        let Job { engine, meter, .. } = self.job;
        let mut weights = std::mem::take(&mut self.weights);
        let mut channel =
            Sumcheck { run: self, pow_bits, sent: Vec::new(), challenges: Vec::new() };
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
        let Job { schedule, engine, meter } = self.job;
        let puzzle = Puzzle::pose(&mut self.transcript, bits, schedule.has_wide_nonces());
        let nonce = meter.grind(engine, &puzzle, puzzle.nonces(schedule.field().prime()))?;
        puzzle.accept(&mut self.transcript, nonce.ok_or(ProveError::NoNonce)?);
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
    pow_bits: usize,
    sent: Vec<SumcheckMessage>,
    challenges: Vec<Element>,
}

impl Channel for Sumcheck<'_, '_> {
    fn transcript(&self) -> &Transcript {
        &self.run.transcript
    }

    fn pow_bits(&self) -> usize {
        self.pow_bits
    }

    fn round(&mut self, values: [Element; 2]) -> Result<Element, ProveError> {
        self.run.send(&values);
        let nonce = self.run.grind(self.pow_bits)?;
        self.sent.push(SumcheckMessage { values, nonce });
        let challenge = self.run.challenge();
        self.challenges.push(challenge);
        Ok(challenge)
    }
}
