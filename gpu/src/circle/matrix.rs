//! Matrices over Mersenne31 that stay on the device, and the circle FFT on their columns.

use extfield_prover::circle::stages::{Qm31, products};

use crate::batch::Batch;
use crate::commit::passes;
use crate::error::Result;
use crate::hashing::Hashing;
use crate::memory::Buffer;
use crate::merkle::MerkleTree;
use crate::prime::Prime;
use crate::shader::{Circle, Shader};

/// The coefficients that one thread of an evaluation sums.
const RUN: usize = 1 << 7;
/// A tree up to this size cannot fill a device, so it saves dispatches with the most levels in each.
const SMALL_TREE: usize = 1 << 17;
const MOST_LEVELS: usize = 8;

/// A standard domain, as the heaps of `domain.wgsl`.
#[derive(Clone)]
pub(super) struct Domain {
    pub rows: usize,
    pub twiddles: Buffer,
    pub inverses: Buffer,
}

impl Domain {
    pub fn new(batch: &mut Batch, depth: usize, generators: &Buffer) -> Result<Self> {
        let rows = 1 << depth;
        let (twiddles, inverses) = (batch.gpu.buffer(rows)?, batch.gpu.buffer(rows)?);
        let buffers = [&twiddles, &inverses, generators];
        batch.run(Shader::Circle(Circle::Twiddles), rows, &buffers, &[depth]);
        Ok(Self { rows, twiddles, inverses })
    }
}

/// A power of two of rows, end to end, in buffers of `part_rows` each.
#[derive(Clone)]
pub(super) struct Matrix {
    pub parts: Vec<Buffer>,
    pub part_rows: usize,
    pub width: usize,
}

impl Matrix {
    pub fn new(batch: &Batch, rows: usize, width: usize, part_rows: usize) -> Result<Self> {
        let part_rows = part_rows.min(rows);
        let parts = (0..rows / part_rows).map(|_| batch.gpu.buffer(part_rows * width));
        Ok(Self { parts: parts.collect::<Result<_>>()?, part_rows, width })
    }

    pub fn rows(&self) -> usize {
        self.parts.len() * self.part_rows
    }

    /// Each buffer, with its first row.
    pub fn parts(&self) -> impl Iterator<Item = (usize, &Buffer)> {
        (0..).step_by(self.part_rows).zip(&self.parts)
    }

    /// Fills `columns` columns from `at` with the first columns of `source`, whose `period` rows
    /// from `first` repeat.
    pub fn fill(
        &self,
        batch: &mut Batch,
        (at, columns): (usize, usize),
        source: &Self,
        (first, period): (usize, usize),
    ) {
        let step = if period <= source.part_rows { self.part_rows } else { source.part_rows };
        let step = step.min(self.part_rows);
        for row in (0..self.rows()).step_by(step) {
            let from = first + row % period;
            let buffers =
                [&source.parts[from / source.part_rows], &self.parts[row / self.part_rows]];
            let [read, written] =
                [from % source.part_rows * source.width, row % self.part_rows * self.width + at];
            let parameters =
                [step * columns, columns, period, read, source.width, written, self.width];
            batch.run(Shader::Circle(Circle::Copy), step * columns, &buffers, &parameters);
        }
    }

    /// From coefficients to values on `domain`, or back if `inverse`, in each block of `2^layers`
    /// rows.
    pub fn transform(&self, batch: &mut Batch, domain: &Domain, layers: usize, inverse: bool) {
        let heap = if inverse { &domain.inverses } else { &domain.twiddles };
        let (words, inner) =
            (self.part_rows * self.width, layers.min(self.part_rows.ilog2() as usize));
        // Each pass is its lowest layer and their number, the lowest pass first.
        let within =
            passes(inner).scan(0, |low, count| Some((std::mem::replace(low, *low + count), count)));
        let mut passes: Vec<_> = within.chain((inner..layers).map(|layer| (layer, 1))).collect();
        if !inverse {
            passes.reverse();
        }
        for (low, layers) in passes {
            for (row, part) in self.parts() {
                let node = (domain.rows + row) >> (low + layers);
                if low < inner {
                    let (kernel, threads) = (Circle::Fft { inverse, layers }, words >> layers);
                    batch.run(
                        Shader::Circle(kernel),
                        threads,
                        &[heap, part],
                        &[threads, self.width << low, node],
                    );
                } else if row >> low & 1 == 0 {
                    let buffers = [heap, part, &self.parts[(row + (1 << low)) / self.part_rows]];
                    batch.run(
                        Shader::Circle(Circle::Across { inverse }),
                        words,
                        &buffers,
                        &[words, node],
                    );
                }
            }
        }
    }

    /// The values on `domain` of the columns that have these coefficients.
    pub fn extend(&self, batch: &mut Batch, domain: &Domain, part_rows: usize) -> Result<Self> {
        let values = Self::new(batch, domain.rows, self.width, part_rows)?;
        // The layers above the coefficients would only copy.
        values.fill(batch, (0, self.width), self, (0, self.rows()));
        values.transform(batch, domain, self.rows().ilog2() as usize, false);
        Ok(values)
    }

    /// Asks for the columns that have these coefficients, at the point of these factors.
    pub fn evaluate(&self, batch: &mut Batch, factors: &[Qm31]) -> Result<()> {
        let run = RUN.min(self.part_rows);
        let (low, high) = factors.split_at(run.ilog2() as usize);
        let basis = batch.upload([&products(low), high].concat().as_flattened())?;
        let (runs, words) = (self.rows() / run, 4 * self.width);
        let (sums, threads) = (batch.gpu.buffer(runs * words)?, self.part_rows / run * self.width);
        for (row, part) in self.parts() {
            let parameters = [threads, self.width, run, row / run];
            batch.run(
                Shader::Circle(Circle::Evaluate),
                threads,
                &[part, &basis, &sums],
                &parameters,
            );
        }
        batch.sum(Prime::Mersenne31, &sums, runs, words);
        batch.read(&sums, 0..words);
        Ok(())
    }

    /// Finishes the batch with the tree whose leaves each join `height` rows.
    pub fn tree(&self, mut batch: Batch, hashing: Hashing, height: usize) -> Result<MerkleTree> {
        let shape = (self.part_rows / height, self.width * height);
        let levels = if shape.0 <= SMALL_TREE { MOST_LEVELS } else { 1 };
        let parts = self.parts.iter().map(|part| hashing.subtree(&mut batch, part, shape, levels));
        let parts = parts.collect::<Result<_>>()?;
        MerkleTree::join(batch, hashing, parts, shape.0)
    }
}
