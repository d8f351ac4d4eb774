//! Arithmetic on vectors over a prime field.

use crate::Gpu;
use crate::batch::Batch;
use crate::error::{Error, Result};
use crate::memory::Buffer;
use crate::prime::Prime;
use crate::shader::Shader;

/// The values that one thread sums.
const SUM_TERMS: usize = 32;

/// An operation on the entries of two vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// `a + b`.
    Add = 0,
    /// `a - b`.
    Sub = 1,
    /// `a * b`.
    Mul = 2,
}

/// Refuses vectors of unequal lengths, or with a value out of range.
pub(crate) fn check_pair(prime: Prime, a: &[u32], b: &[u32]) -> Result<()> {
    if a.len() != b.len() {
        return Err(Error::Input(format!("the vectors have {} and {} values", a.len(), b.len())));
    }
    prime.check(a, 0).and(prime.check(b, 0))
}

impl Gpu {
    /// The inverse of each value. Zero is an error.
    pub fn invert(&self, prime: Prime, values: &[u32]) -> Result<Vec<u32>> {
        prime.check(values, 1)?;
        let mut batch = self.batch();
        for values in values.chunks(self.0.buffer_words / 2) {
            let leaves = values.len().next_power_of_two().max(2);
            let (heap, end) = (self.buffer(2 * leaves)?, leaves + values.len());
            batch.write(&heap, leaves, &[values])?;
            batch.invert(prime, &heap, leaves, end);
            batch.read(&heap, leaves..end);
        }
        batch.finish()
    }

    /// The operation on each pair of entries.
    pub fn elementwise(
        &self,
        prime: Prime,
        operation: Operation,
        a: &[u32],
        b: &[u32],
    ) -> Result<Vec<u32>> {
        check_pair(prime, a, b)?;
        let mut batch = self.batch();
        for (a, b) in a.chunks(self.0.buffer_words).zip(b.chunks(self.0.buffer_words)) {
            let results = combine(&mut batch, prime, operation, a, b)?;
            batch.read(&results, 0..a.len());
        }
        batch.finish()
    }

    /// The sum of the products of the pairs of entries.
    pub fn dot(&self, prime: Prime, a: &[u32], b: &[u32]) -> Result<u32> {
        check_pair(prime, a, b)?;
        let mut total = 0;
        for (a, b) in a.chunks(self.0.buffer_words).zip(b.chunks(self.0.buffer_words)) {
            let mut batch = self.batch();
            let sums = combine(&mut batch, prime, Operation::Mul, a, b)?;
            batch.sum(prime, &sums, a.len(), 1);
            batch.read(&sums, 0..1);
            total += u64::from(batch.finish()?[0]);
        }
        Ok(prime.reduce(total))
    }
}

impl Batch<'_> {
    /// Inverts the words of `heap` from `leaves` to `end`. Those before them are overwritten.
    pub fn invert(&mut self, prime: Prime, heap: &Buffer, leaves: usize, end: usize) {
        let levels = (0..leaves.ilog2()).map(|level| 1 << level);
        let up = levels.clone().rev().map(|nodes| (nodes, 0));
        for (nodes, down) in up.chain(levels.map(|nodes| (nodes, 1))) {
            self.run(Shader::Invert(prime), nodes, &[heap], &[nodes, end, down]);
        }
    }

    /// Adds up `rows` rows of `width` values, into the first.
    pub fn sum(&mut self, prime: Prime, values: &Buffer, mut rows: usize, width: usize) {
        while rows > 1 {
            let kept = rows.div_ceil(SUM_TERMS);
            self.run(Shader::Sum(prime), kept * width, &[values], &[rows * width, kept * width]);
            rows = kept;
        }
    }
}

fn combine(
    batch: &mut Batch,
    prime: Prime,
    operation: Operation,
    a: &[u32],
    b: &[u32],
) -> Result<Buffer> {
    let (len, a, b) = (a.len(), batch.upload(a)?, batch.upload(b)?);
    batch.run(Shader::Elementwise(prime), len, &[&a, &b], &[len, operation as usize]);
    Ok(a)
}
