//! What is proved: public values, and a trace for each table.

use std::borrow::Cow;

use p3_field::PrimeField32;
use p3_matrix::dense::RowMajorMatrix;

use super::Stark;
use super::circuit::Circuit;
use super::columns::Rows;
use super::constraints::Node;
use crate::ProveError;
use crate::polynomial::Polynomial;

/// The public values and the traces of one run of a computation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance {
    pub(super) public_values: Vec<u32>,
    pub(super) traces: Vec<Vec<u32>>,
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

    /// Refuses other shapes than the workload's, and numbers that are not below its prime.
    fn check(&self, stark: &Stark) -> Result<(), String> {
        let (tables, prime) = (stark.constraints().tables(), stark.field().prime());
        for (what, given, needed) in [
            ("public values", self.public_values.len(), stark.constraints().public_values()),
            ("traces", self.traces.len(), tables.len()),
        ] {
            if given != needed {
                return Err(format!("the workload needs {needed} {what}, and there are {given}"));
            }
        }
        let stray = |values: &[u32]| values.iter().position(|&value| value >= prime);
        if let Some(index) = stray(&self.public_values) {
            return Err(format!("public value {index} is not below the prime {prime}"));
        }
        for ((table, trace), height) in tables.iter().zip(&self.traces).zip(stark.heights()) {
            let (name, width, len) = (&table.name, table.width, trace.len());
            if len != height * width {
                return Err(format!(
                    "table {name:?} has {len} values, not {height} rows of {width}"
                ));
            }
            if let Some((row, column)) = stray(trace).map(|at| (at / width, at % width)) {
                let place = format!("table {name:?}, row {row}, column {column}");
                return Err(format!("{place} is not below the prime {prime}"));
            }
        }
        Ok(())
    }
}

/// An instance as the prover works on it.
pub(crate) struct Witness<'a> {
    pub(super) stark: &'a Stark,
    pub(super) public_values: &'a [u32],
    pub(super) main: Polynomial,
}

impl<'a> Witness<'a> {
    pub fn new(stark: &'a Stark, instance: &'a Instance) -> Result<Self, ProveError> {
        instance.check(stark).map_err(ProveError::Input)?;
        let (tables, variables) = (stark.constraints().tables(), stark.schedule().variables());
        let cell =
            |table: usize, row, column| instance.traces[table][row * tables[table].width + column];
        let main =
            Polynomial::new(stark.field(), variables, stark.main().fill(1 << variables, cell));
        Ok(Self { stark, public_values: &instance.public_values, main })
    }

    /// Each table's circuit, on the columns that it reads.
    pub(super) fn rows(&self) -> Vec<Rows<'_>> {
        let constraints = self.stark.constraints();
        let rows = self.stark.main().slabs.iter().zip(constraints.tables()).map(|(slab, table)| {
            let (height, mut columns) = (1_usize << slab.log_height, Vec::new());
            let public = &self.public_values[constraints.first_public_value(slab.table)..];
            let each =
                |value: &dyn Fn(usize) -> u32| Cow::from(Vec::from_iter((0..height).map(value)));
            let shifted = |column: &[u32]| each(&|row| column[(row + 1).min(height - 1)]);
            let mut circuit = Circuit::new(self.stark.field().prime());
            let forms = circuit.lower(table, |circuit, node| {
                columns.push(vec![match node {
                    Node::Public(index) => return circuit.constant(public[index]),
                    Node::Main(c) => slab.column(self.main.values(), c).into(),
                    Node::MainNext(c) => shifted(slab.column(self.main.values(), c)),
                    Node::Preprocessed(c) => Cow::from(&table.preprocessed[c]),
                    Node::PreprocessedNext(c) => shifted(&table.preprocessed[c]),
                    Node::Periodic(c) => {
                        table.periodic[c].repeat(height / table.periodic[c].len()).into()
                    }
                    Node::FirstRow => each(&|row| (row == 0).into()),
                    Node::LastRow => each(&|row| (row == height - 1).into()),
                    Node::Transition => each(&|row| (row != height - 1).into()),
                    _ => unreachable!("the circuit makes the other nodes"),
                }]);
                circuit.input(columns.len() - 1)
            });
            Rows { circuit, forms, columns, height }
        });
        rows.collect()
    }
}
