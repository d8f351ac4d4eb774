//! Our own prover: Plonky3's protocol in one pass, with the heavy work left to [`Stages`].

use extfield_protocol::circle::fixed::{DEGREE, PRIME, QUOTIENT_COLUMNS, VERSION};
use extfield_protocol::circle::messages::{Layer, Messages, observe_point, ood_points, pairs};
use extfield_protocol::circle::{Stark, Trace, permutations};
use extfield_protocol::opening::{self, Opening};
use extfield_protocol::transcript::Transcript;
use extfield_protocol::wire::{left_aligned, pack};
use extfield_protocol::{Proof, ProveError};

use crate::engine::{Engine, Puzzle};
use crate::progress::Meter;
use crate::prover::Prover;
use crate::stages::{Answer, Deep, Qm31, Request, Stages, down, factors, up};

impl Prover {
    /// Proves what [`Stark::trace`] gave.
    #[doc(hidden)]
    pub fn prove_trace(&self, stark: &Stark, trace: &Trace) -> Result<Proof, ProveError> {
        let (engine, meter) =
            (&*self.engine, &*self.meter(stark.tree_permutations() + stark.expected_tries()));
        let mut stages = engine.circle(stark)?;
        let first = permutations(1 << stark.depth(), stark.parameters().columns);
        // 1. The trace is committed to, once for all attempts.
        let trace_root = meter.stage("commit", first, |tick| stages.commit_trace(trace, tick))?;
        for attempt in 0..=u8::MAX {
            meter.rewind(first);
            let transcript = Transcript::new(VERSION, PRIME, stark.parameters().digest_bytes);
            let public = trace.public.clone();
            let sent = Messages { attempt, public, trace_root, ..Messages::default() };
            match (Run { stark, engine, meter, stages: &mut *stages, transcript, sent }).prove() {
                Err(ProveError::NoNonce) => {}
                outcome => return Ok(outcome?.encode(stark)),
            }
        }
        Err(ProveError::NoNonce)
    }
}

/// One attempt, from the trace's root on.
struct Run<'a> {
    stark: &'a Stark,
    engine: &'a dyn Engine,
    meter: &'a Meter,
    stages: &'a mut dyn Stages,
    transcript: Transcript,
    sent: Messages,
}

impl Run<'_> {
    fn prove(mut self) -> Result<Messages, ProveError> {
        let p = self.stark.parameters();
        self.sent.observe_statement(self.stark, &mut self.transcript);

        // 2. The constraints, mixed and divided by the vanishing polynomial, give the quotient.
        let (mixer, work) = (self.draw(), permutations(1 << self.stark.depth(), QUOTIENT_COLUMNS));
        self.sent.quotient_root = self.meter.stage("quotient", work, |tick| {
            self.stages.commit_quotient(&self.sent.public, mixer, tick)
        })?;
        self.transcript.observe(&self.sent.quotient_root[..p.digest_bytes]);

        // 3. Both are evaluated outside the domain, where the verifier checks the constraints.
        self.sent.ood_nonce = self.grind(p.ood_pow_bits)?;
        let deep = self.sample_out_of_domain()?;

        // 4. One codeword has a low degree only if those values are true, and FRI folds it.
        let lambda = self.meter.stage("combine", 0, |_| self.stages.combine(&deep))?;
        self.fold(lambda)?;

        // 5. Random rows show that each layer follows from the one before.
        self.sent.query_nonce = self.grind(p.query_pow_bits)?;
        self.query()?;
        Ok(self.sent)
    }

    fn draw(&mut self) -> Qm31 {
        left_aligned(&self.transcript.element(DEGREE))
    }

    fn grind(&mut self, bits: usize) -> Result<Option<u32>, ProveError> {
        if bits == 0 {
            return Ok(None);
        }
        let puzzle = Puzzle::pose(&mut self.transcript, bits, false);
        let nonce = self.meter.grind(self.engine, &puzzle, puzzle.nonces(PRIME))?;
        let nonce = nonce.ok_or(ProveError::NoNonce)?;
        puzzle.accept(&mut self.transcript, nonce);
        Ok(Some(nonce as u32))
    }

    fn sample_out_of_domain(&mut self) -> Result<Deep, ProveError> {
        let p = self.stark.parameters();
        // Two of the 2^124 challenges give no point, and the next attempt draws another.
        let [zeta, next, _] = ood_points(self.stark, up(self.draw())).ok_or(ProveError::NoNonce)?;
        let [own, later] = [zeta, next].map(|point| factors(point, p.log_rows));
        let values = self.meter.stage("evaluate", 0, |_| self.stages.evaluate([&own, &later]))?;
        self.transcript.observe(&self.stark.constants().opening_separator);
        let chunks = values[2].chunks(DEGREE).map(|chunk| (zeta, chunk));
        for (point, values) in
            [(zeta, &values[0][..]), (next, &values[1])].into_iter().chain(chunks)
        {
            observe_point(&mut self.transcript, point);
            self.transcript.observe(&pack(values.as_flattened()));
        }
        self.sent.ood_values =
            values.each_ref().map(|part| part.iter().map(|value| left_aligned(value)).collect());
        self.sent.batch_nonce = self.grind(p.batch_pow_bits)?;
        let points = [zeta, next].map(|point| [point.x, point.y].map(down));
        Ok(Deep::new(points, &values, self.draw()))
    }

    /// Commits to every layer, and sends the constant in which they end.
    fn fold(&mut self, lambda: Qm31) -> Result<(), ProveError> {
        let p = self.stark.parameters();
        self.sent.lambda = left_aligned(&lambda);
        for k in 0..p.log_rows {
            let work = permutations(1 << (self.stark.depth() - k - 1), 2 * DEGREE);
            let root = self.meter.stage("fold", work, |tick| self.stages.commit_layer(k, tick))?;
            self.transcript.observe(&root[..p.digest_bytes]);
            let mut layer = Layer { root, ..Layer::default() };
            match k {
                0 => self.transcript.observe(&pack(&lambda)),
                _ => layer.nonce = self.grind(p.commit_pow_bits)?,
            }
            self.sent.layers.push(layer);
            let beta = self.draw();
            self.stages.fold(k, beta)?;
        }
        let first = Request { tree: 2 + p.log_rows, rows: vec![0], nodes: Vec::new() };
        let (constant, _) = self.stages.open(&[first])?.remove(0);
        self.transcript.observe(&pack(&constant));
        self.sent.constant = left_aligned(&constant);
        Ok(())
    }

    fn query(&mut self) -> Result<(), ProveError> {
        let (p, depth) = (self.stark.parameters(), self.stark.depth());
        let draws: Vec<usize> = (0..p.queries).map(|_| self.transcript.bits(depth)).collect();
        let queries = opening::distinct(&draws);
        let nodes = |draws: &[usize], depth| {
            let leaves = opening::distinct(draws);
            let siblings = opening::siblings(&leaves, depth).into_iter();
            siblings.map(|at| (at.level, (leaves[at.row] >> at.level) ^ 1)).collect()
        };
        let columns =
            (0..2).map(|tree| Request { tree, rows: queries.clone(), nodes: nodes(&draws, depth) });
        let layers = (0..p.log_rows).map(|k| Request {
            tree: 2 + k,
            rows: queries.iter().map(|query| (query >> k) ^ 1).collect(),
            nodes: nodes(&pairs(&draws, k), depth - k - 1),
        });
        let mut answers = self.stages.open(&columns.chain(layers).collect::<Vec<_>>())?.into_iter();

        let opened = |(values, siblings): Answer| {
            let rows = values.chunks(values.len() / queries.len()).map(<[u32]>::to_vec).collect();
            Opening { draws: draws.clone(), rows, siblings }
        };
        for (sent, answer) in
            [&mut self.sent.trace, &mut self.sent.quotient].into_iter().zip(&mut answers)
        {
            *sent = opened(answer);
        }
        for (k, (layer, (values, siblings))) in self.sent.layers.iter_mut().zip(answers).enumerate()
        {
            layer.partners = values.chunks(DEGREE).map(left_aligned).collect();
            layer.paths = Opening { draws: pairs(&draws, k), rows: Vec::new(), siblings };
        }
        Ok(())
    }
}
