//! The sumcheck.
//!
//! Every weight is a product over the variables. So one pass over the polynomial sums out the
//! variables that stay, and leaves a small table. The rounds run on that, transcript included,
//! and a second pass folds the polynomial by all their challenges.

use extfield_prover::ProveError;
use extfield_prover::engine::{Channel, Element, ONE, Polynomial, Weight, table};

use crate::Gpu;
use crate::batch::Batch;
use crate::error::{Error, Result};
use crate::memory::Buffer;
use crate::message::Message;
use crate::prime::{Extension, element};
use crate::remainders::TERMS;
use crate::shader::Shader;

/// The parameters of `contract.wgsl`.
#[derive(Clone, Copy)]
struct Contraction {
    tables: usize,
    items: usize,
    terms: usize,
    planes: usize,
    /// The first source element's place, and the strides by table, item and term.
    source: [usize; 4],
    /// The first result's place, and the strides by table and item.
    out: [usize; 3],
    carry: bool,
}

impl Contraction {
    fn run(
        self,
        batch: &mut Batch,
        over: Extension,
        (source, coefficients, out): (&Buffer, &[Element], &Buffer),
    ) -> Result<()> {
        let coefficients = batch.upload(&over.pack(coefficients))?;
        let sizes = [self.tables, self.items, self.terms, self.planes];
        let parameters = [&sizes[..], &self.source, &self.out, &[self.carry.into()]].concat();
        let threads = self.tables * self.items;
        batch.run(Shader::Contract(over), threads, &[source, &coefficients, out], &parameters);
        Ok(())
    }
}

impl Gpu {
    /// [`Engine::sumcheck`](extfield_prover::engine::Engine::sumcheck), with at most `per_step`
    /// rounds in a submission.
    pub(crate) fn run_sumcheck(
        &self,
        polynomial: &Polynomial,
        weights: &[Weight],
        (rounds, per_step): (usize, usize),
        channel: &mut dyn Channel,
    ) -> Result<Polynomial, ProveError> {
        let (field, mut batch) = (polynomial.field(), self.batch());
        let over = Extension::of(field);
        let message = Message::resident(&mut batch, polynomial, rounds)?;
        let sums = partial_sums(&mut batch, &message, weights, rounds)?;
        let leading = weights.iter().map(|w| table(field, w.scale, &w.factors[..rounds]));
        let leading: Vec<_> = leading.collect();
        let by_entry = (0..1 << rounds).flat_map(|i| leading.iter().map(move |table| table[i]));
        let leading = batch.upload(&over.pack(&by_entry.collect::<Vec<_>>()))?;
        let chunk = Chunk { over, tables: [sums, leading], len: weights.len() << rounds };
        let challenges = chunk.run(batch, (rounds, per_step), channel)?;
        Ok(fold(self, &message, &challenges)?)
    }
}

/// For each setting of the first `rounds` variables and each weight, the sum over the others.
fn partial_sums(
    batch: &mut Batch,
    message: &Message,
    weights: &[Weight],
    rounds: usize,
) -> Result<Buffer> {
    let (field, entries) = (message.polynomial.field(), 1 << rounds);
    let (over, piece_bits) = (Extension::of(field), message.pieces.len().ilog2() as usize);
    let sums = batch.gpu.buffer(weights.len() * entries * over.degree)?;
    let largest = message.piece_rows.div_ceil(TERMS) * entries;
    let group = batch.gpu.items_per_buffer(largest.max(TERMS) * over.degree)?;
    for (index, piece) in message.pieces.iter().enumerate() {
        for (first, some) in (0..).step_by(group).zip(weights.chunks(group)) {
            // The variables that select the piece only scale a weight.
            let scale = |weight: &Weight| {
                let factors = weight.factors[rounds..][..piece_bits].iter().rev().enumerate();
                factors.fold(ONE, |scale, (bit, factor)| field.mul(scale, factor[index >> bit & 1]))
            };
            let (mut source, mut planes) = (piece.clone(), message.polynomial.planes());
            let (mut rows, mut stride, mut variable) = (message.piece_rows, 0, rounds + piece_bits);
            loop {
                let terms = rows.min(TERMS);
                let variables = variable..variable + terms.ilog2() as usize;
                rows /= terms;
                let (tables, items, last) = (some.len(), rows * entries, rows == 1);
                let coefficients = some.iter().flat_map(|weight| {
                    let scale = if last { scale(weight) } else { ONE };
                    table(field, scale, &weight.factors[variables.clone()])
                });
                let coefficients: Vec<_> = coefficients.collect();
                let (target, out) = match last {
                    true => (sums.clone(), [first, 1, weights.len()]),
                    false => (batch.gpu.buffer(tables * items * over.degree)?, [0, items, 1]),
                };
                let (strides, carry) = ([0, stride, 1, items], last && index > 0);
                Contraction { tables, items, terms, planes, source: strides, out, carry }.run(
                    batch,
                    over,
                    (&source, &coefficients, &target),
                )?;
                if last {
                    break;
                }
                (source, planes, stride, variable) = (target, over.degree, items, variables.end);
            }
        }
        if message.pieces.len() > 1 {
            batch.submit();
        }
    }
    Ok(sums)
}

/// The polynomial with its leading variables set to `challenges`.
fn fold(gpu: &Gpu, message: &Message, challenges: &[Element]) -> Result<Polynomial> {
    let (field, planes) = (message.polynomial.field(), message.polynomial.planes());
    let (over, items) = (Extension::of(field), message.piece_rows);
    let weights = table(field, ONE, &Weight::at_point(field, challenges).factors);
    let mut batch = gpu.batch();
    for piece in &message.pieces {
        let (folded, entries) = (gpu.buffer(items * over.degree)?, weights.len());
        // A long row takes several passes, so that no thread runs for long.
        for (first, weights) in (0..).step_by(TERMS).zip(weights.chunks(TERMS)) {
            let (terms, source, carry) = (weights.len(), [first, 0, entries, 1], first > 0);
            Contraction { tables: 1, items, terms, planes, source, out: [0, 0, 1], carry }.run(
                &mut batch,
                over,
                (piece, weights, &folded),
            )?;
        }
        batch.read(&folded, 0..items * over.degree);
    }
    let elements = batch.finish()?;
    let mut values = Vec::with_capacity(elements.len());
    for plane in 0..over.degree {
        values.extend(elements.chunks_exact(over.degree).map(|element| element[plane]));
    }
    Ok(Polynomial::new(field, message.rows().ilog2() as usize, values))
}

/// A sumcheck on the product of two tables on the device, the first variable on the top bit.
pub(crate) struct Chunk {
    pub over: Extension,
    pub tables: [Buffer; 2],
    pub len: usize,
}

impl Chunk {
    /// Runs the rounds and returns their challenges. Only messages and challenges come back, and
    /// the channel replays them, so a wrong challenge is caught here.
    pub fn run(
        &self,
        batch: Batch,
        (rounds, per_step): (usize, usize),
        channel: &mut dyn Channel,
    ) -> Result<Vec<Element>, ProveError> {
        let (gpu, degree) = (batch.gpu, self.over.degree);
        let (mut first_batch, mut challenges) = (Some(batch), Vec::<Element>::new());
        while challenges.len() < rounds {
            let mut batch = first_batch.take().unwrap_or_else(|| gpu.batch());
            let (state, pending) = channel.transcript().unflushed();
            // A grind is a search of its own, and the kernel absorbs whole words. In either case
            // the device makes one message, and the host draws its challenge.
            let draws = channel.pow_bits() == 0 && pending.len() % 4 == 0;
            let count = if draws { per_step.min(rounds - challenges.len()) } else { 1 };
            let bytes = [&state, pending].concat();
            let absorbed: Vec<_> =
                bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
            let last = challenges.last().unwrap_or(&ONE);
            let transcript = gpu.buffer(absorbed.len() + 3 * degree)?;
            batch.write(&transcript, 0, &[&last[..degree], &absorbed])?;

            let sent = gpu.buffer(3 * degree * count)?;
            for (slot, round) in (challenges.len()..).take(count).enumerate() {
                batch.run(
                    Shader::Round(self.over),
                    1,
                    &[&self.tables[0], &self.tables[1], &transcript, &sent],
                    &[
                        self.len >> (round + 1),
                        round,
                        if slot == 0 { absorbed.len() } else { 8 },
                        slot,
                    ],
                );
            }
            batch.read(&sent, 0..3 * degree * count);
            let sent = batch.finish()?;
            if self.over.prime.check(&sent, 0).is_err() {
                return Err(Error::WrongResult("a sumcheck message is out of range".into()).into());
            }
            for round in sent.chunks(3 * degree) {
                let [at_zero, at_infinity, drawn] =
                    [0, 1, 2].map(|i| element(&round[i * degree..][..degree]));
                challenges.push(channel.round([at_zero, at_infinity])?);
                if draws && challenges.last() != Some(&drawn) {
                    let fault = "a challenge is not the transcript's";
                    return Err(Error::WrongResult(fault.into()).into());
                }
            }
        }
        Ok(challenges)
    }
}
