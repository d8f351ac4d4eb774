//! A table of a constraint file as a Plonky3 `Air` again, node for node.

use std::borrow::Cow;

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::{Field, PrimeCharacteristicRing};
use p3_lookup::{Count, InteractionBuilder};
use p3_matrix::dense::RowMajorMatrix;

use extfield_air::{Node, Table, Tuple};

/// The `Air` whose export is this table.
pub struct Replay<'a>(pub &'a Table);

impl<F: Field> BaseAir<F> for Replay<'_> {
    fn width(&self) -> usize {
        self.0.width
    }

    fn num_public_values(&self) -> usize {
        self.0.public_values
    }

    fn preprocessed_width(&self) -> usize {
        self.0.preprocessed.len()
    }

    fn preprocessed_trace(&self) -> Option<RowMajorMatrix<F>> {
        let columns = &self.0.preprocessed;
        let row = |row: usize| columns.iter().map(move |column| F::from_u32(column[row]));
        Some(RowMajorMatrix::new(
            (0..columns.first()?.len()).flat_map(row).collect(),
            columns.len(),
        ))
    }

    fn num_periodic_columns(&self) -> usize {
        self.0.periodic.len()
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        self.0
            .periodic
            .iter()
            .map(|column| column.iter().copied().map(F::from_u32).collect())
            .collect()
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        self.0.next_columns(false)
    }

    fn preprocessed_next_row_columns(&self) -> Vec<usize> {
        self.0.next_columns(true)
    }
}

impl<AB: AirBuilder<F: Field> + InteractionBuilder> Air<AB> for Replay<'_> {
    fn eval(&self, builder: &mut AB) {
        let (main, preprocessed) = (builder.main(), builder.preprocessed().clone());
        let mut values: Vec<AB::Expr> = Vec::with_capacity(self.0.nodes.len());
        for &node in &self.0.nodes {
            let of = |node: usize| values[node].clone();
            values.push(match node {
                Node::Constant(value) => AB::F::from_u32(value).into(),
                Node::Public(index) => builder.public_values()[index].into(),
                Node::Main(column) => main.current_slice()[column].into(),
                Node::MainNext(column) => main.next_slice()[column].into(),
                Node::Preprocessed(column) => preprocessed.current_slice()[column].into(),
                Node::PreprocessedNext(column) => preprocessed.next_slice()[column].into(),
                Node::Periodic(column) => builder.periodic_values()[column].into(),
                Node::FirstRow => builder.is_first_row(),
                Node::LastRow => builder.is_last_row(),
                Node::Transition => builder.is_transition(),
                Node::Neg(a) => -of(a),
                Node::Add(a, b) => of(a) + of(b),
                Node::Sub(a, b) => of(a) - of(b),
                Node::Mul(a, b) => of(a) * of(b),
            });
        }
        for &constraint in &self.0.constraints {
            builder.assert_zero(values[constraint].clone());
        }
        let tuple = |tuple: &Tuple| {
            let fields: Vec<_> = tuple.fields.iter().map(|&field| values[field].clone()).collect();
            (fields, Count::bounded(values[tuple.count].clone(), tuple.weight))
        };
        for lookup in &self.0.lookups {
            match &lookup.bus {
                None => builder.push_local_interaction(lookup.tuples.iter().map(tuple)),
                Some(bus) => {
                    let (fields, count) = tuple(&lookup.tuples[0]);
                    builder.push_interaction(bus, fields, count);
                }
            }
        }
    }
}
