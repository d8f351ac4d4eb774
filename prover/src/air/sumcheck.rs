//! The prover's side of a sumcheck of eq(τ, x) · g(x), where g is a circuit on columns.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::circuit::{Circuit, Form, Wire};
use super::columns::{self, Column, Writer};
use crate::Field;
use crate::field::{Element, ONE, ZERO};
use crate::kernels::{Modulus, Script};
use crate::polynomial::{Weight, table};
use crate::wire::left_aligned;

/// g, as a sum of wires times constants.
#[derive(Default)]
pub(super) struct Weights(BTreeMap<Wire, Element>);

impl Weights {
    pub fn add(&mut self, field: Field, form: &Form, weight: Element) {
        for &(wire, c) in form {
            let sum = self.0.entry(wire).or_default();
            *sum = field.add(*sum, field.mul(weight, left_aligned(&[c])));
        }
    }
}

/// The state before a round. Variables are bound from the top bit of the row down.
pub(super) struct Sumcheck<'a> {
    field: Field,
    circuit: &'a Circuit,
    weights: Weights,
    pub columns: Vec<Column<'a>>,
    /// The coordinates of the variables that are still free.
    tau: &'a [Element],
    /// eq(τ, ·) over all of them but the first.
    eq: Vec<Vec<u32>>,
    /// The round's polynomial without its own factor of eq, at 0, 1, 2 and so on.
    values: Vec<Element>,
    /// For columns in the extension field, which all later rounds have.
    script: Option<Script>,
}

impl<'a> Sumcheck<'a> {
    /// `tau` has a coordinate or more, none of them zero.
    pub fn new(
        field: Field,
        (circuit, weights, degree): (&'a Circuit, Weights, usize),
        columns: Vec<Column<'a>>,
        tau: &'a [Element],
    ) -> Self {
        let eq = table(field, ONE, &Weight::at_point(field, &tau[1..]).factors);
        let (eq, values) = (columns::planes(field, &eq), Vec::new());
        let mut this = Self { field, circuit, weights, columns, tau, eq, values, script: None };
        let script = this.write();
        this.values = (0..=degree).map(|node| this.evaluate(&script, node)).collect();
        this
    }

    /// The sum that is left to prove.
    pub fn claim(&self) -> Element {
        self.field.interpolate(self.values[0], self.values[1], self.tau[0])
    }

    /// The round's polynomial at `x`, without the factors of eq for this and earlier rounds.
    pub fn at(&self, x: Element) -> Element {
        interpolate(self.field, &self.values, x)
    }

    pub fn bind(&mut self, r: Element) {
        let (field, claim) = (self.field, self.at(r));
        let fold = |planes: usize| {
            let mut writer = Writer::new(field, 2 * planes);
            let (low, high) = (writer.input(planes), writer.input(planes));
            writer.script.outputs = writer.weigh([(&low, field.sub(ONE, r)), (&high, r)]);
            writer.script
        };
        let (scripts, half) = ([fold(1), fold(field.degree())], self.eq[0].len());
        self.columns.par_iter_mut().for_each(|column| {
            let (script, inputs) =
                (&scripts[usize::from(column.len() > 1)], columns::halves(column));
            *column = columns::owned(columns::map(script, &Vec::from_iter(inputs), half));
        });
        self.tau = &self.tau[1..];
        let Some(&tau) = self.tau.first() else { return };
        for plane in &mut self.eq {
            let (low, high) = plane.split_at(half / 2);
            *plane = low.iter().zip(high).map(|(low, high)| (low + high) % field.prime()).collect();
        }

        let script = self.script.take().unwrap_or_else(|| self.write());
        let evaluate = |node| if node == 1 { ZERO } else { self.evaluate(&script, node) };
        let mut values: Vec<_> = (0..self.values.len()).map(evaluate).collect();
        // The claim is (1 - τ) q(0) + τ q(1).
        values[1] =
            field.add(values[0], field.mul(field.sub(claim, values[0]), field.inverse(tau)));
        (self.values, self.script) = (values, Some(script));
    }

    /// The script for eq times g on a line. Its inputs are as [`Self::evaluate`] gives them.
    fn write(&self) -> Script {
        let planes: usize = self.columns.iter().map(Vec::len).sum();
        let mut writer = Writer::new(self.field, 3 + self.field.degree() + 2 * planes);
        let (one, line, eq) = (writer.input(1), writer.input(2), writer.input(self.field.degree()));
        let on_line = |column: &Column| {
            let (low, high) = (writer.input(column.len()), writer.input(column.len()));
            let pairs =
                low.into_iter().zip(high).map(|(low, high)| [[low, line[0]], [high, line[1]]]);
            pairs.map(|pairs| writer.script.step(&pairs, &[])).collect()
        };
        let inputs: Vec<_> = self.columns.iter().map(on_line).collect();
        let wires = writer.circuit(self.circuit, self.weights.0.keys().copied(), &one, &inputs);
        let g = writer.weigh(self.weights.0.iter().map(|(&wire, &weight)| (&wires[wire], weight)));
        writer.script.outputs = writer.product(&eq, &g);
        writer.script
    }

    fn evaluate(&self, script: &Script, node: usize) -> Element {
        let (field, prime, node) = (self.field, self.field.prime(), node as u32);
        // Twice the factor 2^32, as a product takes one away and the circuit wants the other.
        let modulus = Modulus::new(prime);
        let lift = |value| [modulus.to_montgomery(modulus.to_montgomery(value))];
        let constants = [[columns::radix(field)], lift((prime + 1 - node) % prime), lift(node)];
        let inputs: Vec<&[u32]> = (constants.iter().map(|constant| &constant[..]))
            .chain(self.eq.iter().map(Vec::as_slice))
            .chain(self.columns.iter().flat_map(columns::halves))
            .collect();
        let total =
            |plane: &[u32]| plane.iter().copied().map(u64::from).sum::<u64>() % u64::from(prime);
        let sums = columns::scan(script, &inputs, self.eq[0].len(), |_, planes| {
            std::array::from_fn(|i| planes.get(i).map_or(0, |plane| total(plane) as u32))
        });
        sums.into_iter().fold(ZERO, |sum, part| field.add(sum, part))
    }
}

/// The polynomial that has these values at 0, 1, 2 and so on, at `x`, by Newton's differences.
fn interpolate(field: Field, values: &[Element], x: Element) -> Element {
    let (mut differences, mut binomial, mut sum) = (values.to_vec(), ONE, ZERO);
    for k in 0..values.len() as u32 {
        sum = field.add(sum, field.mul(binomial, differences[0]));
        differences = differences.windows(2).map(|pair| field.sub(pair[1], pair[0])).collect();
        let factor =
            field.mul(field.sub(x, left_aligned(&[k])), field.inverse(left_aligned(&[k + 1])));
        binomial = field.mul(binomial, factor);
    }
    sum
}

/// eq(a, b) for one variable.
pub(super) fn eq(field: Field, a: Element, b: Element) -> Element {
    field.interpolate(field.sub(ONE, a), a, b)
}

/// A round's message: `scale` eq(τ, x) `q`(x) at 0, 2, 3 and so on up to `degree`.
pub(super) fn message(
    field: Field,
    (scale, tau): (Element, Element),
    degree: usize,
    q: impl Fn(Element) -> Element,
) -> Vec<Element> {
    let nodes = (0..=degree as u32).filter(|&node| node != 1).map(|node| left_aligned(&[node]));
    nodes.map(|x| field.mul(field.mul(scale, eq(field, tau, x)), q(x))).collect()
}
