//! What is proved: public values, and a trace for each table.

use p3_field::PrimeField32;
use p3_matrix::dense::RowMajorMatrix;

/// The public values and the traces of one run of a computation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance {
    public_values: Vec<u32>,
    traces: Vec<Vec<u32>>,
}

impl Instance {
    /// The public values of one table after another, and each table's trace, row by row.
    pub fn new(public_values: Vec<u32>, traces: Vec<Vec<u32>>) -> Self {
        Self { public_values, traces }
    }

    /// The same from Plonky3's types.
    pub fn from_matrices<F: PrimeField32>(
        public_values: &[F],
        traces: &[RowMajorMatrix<F>],
    ) -> Self {
        let canonical = |values: &[F]| values.iter().map(F::as_canonical_u32).collect();
        Self::new(canonical(public_values), traces.iter().map(|t| canonical(&t.values)).collect())
    }

    /// The public values of one table after another.
    pub fn public_values(&self) -> &[u32] {
        &self.public_values
    }

    /// Each table's trace, row by row.
    pub fn traces(&self) -> &[Vec<u32>] {
        &self.traces
    }
}
