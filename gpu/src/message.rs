//! A polynomial on the device, as the rows that a commitment encodes and a sumcheck sums.

use extfield_prover::engine::Polynomial;

use crate::memory::Buffer;
use crate::prime::Prime;

/// Row `j` holds coefficient `j` of every [`Polynomial::column`].
pub(crate) struct Message {
    pub polynomial: Polynomial,
    pub width: usize,
    /// The rows, a buffer's worth at a time.
    pub pieces: Vec<Buffer>,
    pub piece_rows: usize,
}

impl Message {
    pub fn rows(&self) -> usize {
        self.pieces.len() * self.piece_rows
    }

    pub fn prime(&self) -> Prime {
        Prime::of(self.polynomial.field())
    }
}
