//! Puts a polynomial on the device, and reduces its columns modulo X^n - y.

use std::sync::Arc;

use extfield_prover::engine::Polynomial;

use crate::batch::Batch;
use crate::error::Result;
use crate::memory::Buffer;
use crate::message::Message;
use crate::shader::Shader;

/// The rows that one thread combines into one. Fewer would mean more passes.
pub(crate) const TERMS: usize = 64;

impl Message {
    /// The copy that a live tree holds, if there is one, or else a new one.
    pub fn resident(batch: &mut Batch, polynomial: &Polynomial, fold: usize) -> Result<Arc<Self>> {
        // The copy shares its polynomial's values, so their address cannot have been reused.
        let held = batch.gpu.0.message.lock().upgrade().filter(|held| {
            std::ptr::eq(held.polynomial.values(), polynomial.values())
                && held.width == polynomial.planes() << fold
        });
        held.map_or_else(|| Self::upload(batch, polynomial, fold).map(Arc::new), Ok)
    }

    pub fn upload(batch: &mut Batch, polynomial: &Polynomial, fold: usize) -> Result<Self> {
        let (planes, rows) = (polynomial.planes(), 1 << (polynomial.variables() - fold));
        let width = planes << fold;
        // A piece's subtree must fit in a buffer too, at up to 16 words a row. So must a
        // sumcheck's sums over it, which are extension elements.
        let piece_rows = batch.gpu.items_per_buffer(width.max(16))?.min(rows);
        let mut pieces = Vec::new();
        for first in (0..rows).step_by(piece_rows) {
            let columns = polynomial.values().chunks(rows);
            let columns: Vec<_> = columns.map(|column| &column[first..][..piece_rows]).collect();
            let words = piece_rows * width;
            let (by_column, by_row) = (batch.gpu.buffer(words)?, batch.gpu.buffer(words)?);
            batch.write(&by_column, 0, &columns)?;
            batch.run(
                Shader::Transpose,
                words,
                &[&by_column, &by_row],
                &[piece_rows, width, planes],
            );
            batch.submit();
            pieces.push(by_row);
        }
        Ok(Self { polynomial: polynomial.clone(), width, pieces, piece_rows })
    }

    /// Records into `out` the remainders modulo `X^rows - y` for each of `points`, end to end.
    pub fn remainders(
        &self,
        batch: &mut Batch,
        rows: usize,
        points: &[u32],
        out: &Buffer,
    ) -> Result<()> {
        let (len, factors) = (rows * self.width, self.factors(batch, points)?);
        for (done, piece) in self.pieces.iter().rev().enumerate() {
            batch.run(
                Shader::Remainder(self.prime()),
                len * points.len(),
                &[piece, &factors, out],
                &[len, points.len(), self.piece_rows / rows, 0, done],
            );
        }
        Ok(())
    }

    /// Asks the batch for every column at each of `points`: those rows of the codeword, end to end.
    pub fn evaluate(&self, batch: &mut Batch, points: &[u32]) -> Result<()> {
        let first_rows = self.piece_rows.div_ceil(TERMS);
        for points in points.chunks(batch.gpu.items_per_buffer(first_rows * self.width)?) {
            let powers = |rows: usize| -> Vec<u32> {
                points.iter().map(|&x| self.prime().pow(x, rows as u32)).collect()
            };
            let mut rows = first_rows;
            let mut remainders = batch.gpu.buffer(points.len() * rows * self.width)?;
            self.remainders(batch, rows, &powers(rows), &remainders)?;
            while rows > 1 {
                let fewer = rows.div_ceil(TERMS);
                let (len, factors) = (fewer * self.width, self.factors(batch, &powers(fewer))?);
                let out = batch.gpu.buffer(points.len() * len)?;
                batch.run(
                    Shader::Remainder(self.prime()),
                    len * points.len(),
                    &[&remainders, &factors, &out],
                    &[len, points.len(), rows / fewer, rows * self.width, 0],
                );
                (remainders, rows) = (out, fewer);
            }
            batch.read(&remainders, 0..points.len() * self.width);
            batch.submit();
        }
        Ok(())
    }

    fn factors(&self, batch: &mut Batch, points: &[u32]) -> Result<Buffer> {
        batch.upload(&points.iter().map(|&y| self.prime().to_montgomery(y)).collect::<Vec<_>>())
    }
}
