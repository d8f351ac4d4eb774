//! The prover's side of a sumcheck of eq(τ, x) · g(x), where g is a circuit on columns.

use std::collections::BTreeMap;

use rayon::prelude::*;

use extfield_kernels::{Modulus, Script};
use extfield_protocol::air::circuit::{Circuit, Form, Wire};
use extfield_protocol::field::{Element, Field, ONE, ZERO};
use extfield_protocol::polynomial::{Weight, table};
use extfield_protocol::wire::left_aligned;

use super::columns::{self, Column, Writer};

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

/// Up to this degree, two rounds on a grid in the base field cost less than one after the other.
const MAX_GRID_DEGREE: usize = 4;

/// The state before a round. Variables are bound from the top bit of the row down.
pub(super) struct Sumcheck<'a> {
    field: Field,
    circuit: &'a Circuit,
    weights: Weights,
    pub columns: Vec<Column<'a>>,
    /// The coordinates of the variables that are still free.
    tau: &'a [Element],
    /// eq(τ, ·) over all of them but the first, and with a `grid` the second.
    eq: Vec<Vec<u32>>,
    /// The round's polynomial without its own factor of eq, at 0, 1, 2 and so on.
    values: Vec<Element>,
    /// In the first round: the next round's `values`, each as a polynomial in this round's variable.
    grid: Option<Vec<Vec<Element>>>,
    /// Challenges that the columns have not been folded with yet.
    pending: Vec<Element>,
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
        let in_base = columns.iter().all(|column| column.len() == 1);
        let depth = if in_base && tau.len() > 1 && degree <= MAX_GRID_DEGREE { 2 } else { 1 };
        let eq = table(field, ONE, &Weight::at_point(field, &tau[depth..]).factors);
        let (eq, (values, grid, pending, script)) =
            (columns::planes(field, &eq), Default::default());
        let mut this =
            Self { field, circuit, weights, columns, tau, eq, values, grid, pending, script };

        let nodes = || 0..=degree as u32;
        let points: Vec<_> = match depth {
            1 => nodes().map(|x| vec![x]).collect(),
            _ => nodes().flat_map(|y| nodes().map(move |x| vec![x, y])).collect(),
        };
        this.values = this.evaluate(&this.write(1 << depth), &points);
        if depth == 2 {
            let grid = Vec::from_iter(this.values.chunks(degree + 1).map(<[_]>::to_vec));
            let summed = |(&low, &high)| field.interpolate(low, high, tau[1]);
            this.values = grid[0].iter().zip(&grid[1]).map(summed).collect();
            this.grid = Some(grid);
        }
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
        self.pending.push(r);
        self.tau = &self.tau[1..];
        if let Some(grid) = self.grid.take() {
            self.values = grid.iter().map(|line| interpolate(field, line, r)).collect();
            return;
        }
        let point = std::mem::take(&mut self.pending);
        let corners = table(field, ONE, &Weight::at_point(field, &point).factors);
        let fold = |planes: usize| {
            let mut writer = Writer::new(field, corners.len() * planes);
            let parts = Vec::from_iter(corners.iter().map(|_| writer.input(planes)));
            writer.script.outputs = writer.weigh(parts.iter().zip(corners.iter().copied()));
            writer.script
        };
        let (scripts, half) = ([fold(1), fold(field.degree())], self.eq[0].len());
        self.columns.par_iter_mut().for_each(|column| {
            let (script, inputs) =
                (&scripts[usize::from(column.len() > 1)], columns::cut(column, corners.len()));
            *column = columns::owned(columns::map(script, &Vec::from_iter(inputs), half));
        });
        let Some(&tau) = self.tau.first() else { return };
        for plane in &mut self.eq {
            let (low, high) = plane.split_at(half / 2);
            *plane = low.iter().zip(high).map(|(low, high)| (low + high) % field.prime()).collect();
        }

        let script = self.script.take().unwrap_or_else(|| self.write(2));
        let nodes = (0..self.values.len() as u32).filter(|&node| node != 1);
        let mut values = self.evaluate(&script, &Vec::from_iter(nodes.map(|node| vec![node])));
        values.insert(1, ZERO);
        // The claim is (1 - τ) q(0) + τ q(1).
        values[1] =
            field.add(values[0], field.mul(field.sub(claim, values[0]), field.inverse(tau)));
        (self.values, self.script) = (values, Some(script));
    }

    /// The script for eq times g, at a point that weighs so many `corners` of each column. Its
    /// inputs are as [`Self::evaluate`] gives them.
    fn write(&self, corners: usize) -> Script {
        let (degree, planes) =
            (self.field.degree(), self.columns.iter().map(Vec::len).sum::<usize>());
        let mut writer = Writer::new(self.field, 1 + corners + degree + corners * planes);
        let (one, shares, eq) = (writer.input(1), writer.input(corners), writer.input(degree));
        let at_point = |column: &Column| {
            let parts = Vec::from_iter(shares.iter().map(|_| writer.input(column.len())));
            let plane = |plane: usize| {
                let pairs = parts.iter().zip(&shares).map(|(part, &share)| [part[plane], share]);
                writer.script.step(&Vec::from_iter(pairs), &[])
            };
            (0..column.len()).map(plane).collect()
        };
        let inputs: Vec<_> = self.columns.iter().map(at_point).collect();
        let wires = writer.circuit(self.circuit, self.weights.0.keys().copied(), &one, &inputs);
        let g = writer.weigh(self.weights.0.iter().map(|(&wire, &weight)| (&wires[wire], weight)));
        writer.script.outputs = writer.product(&eq, &g);
        writer.script
    }

    /// The sum at each point, whose coordinates stand for the first free variables.
    fn evaluate(&self, script: &Script, points: &[Vec<u32>]) -> Vec<Element> {
        let (field, modulus) = (self.field, Modulus::new(self.field.prime()));
        let constants = points.iter().map(|point| {
            let point = Vec::from_iter(point.iter().map(|&x| left_aligned(&[x])));
            let shares = table(field, ONE, &Weight::at_point(field, &point).factors);
            // Twice the factor 2^32, as a product takes one away and the circuit wants the other.
            let lift = |share: Element| modulus.to_montgomery(modulus.to_montgomery(share[0]));
            [columns::radix(field)].into_iter().chain(shares.into_iter().map(lift)).collect()
        });
        let corners = 1 << points[0].len();
        let parts = self.columns.iter().flat_map(|column| columns::cut(column, corners));
        let inputs = Vec::from_iter(self.eq.iter().map(Vec::as_slice).chain(parts));
        columns::totals(field, script, &Vec::from_iter(constants), &inputs, self.eq[0].len())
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

/// A round's message: `scale` eq(τ, x) `q`(x) at 0, 2, 3 and so on up to `degree`.
pub(super) fn message(
    field: Field,
    (scale, tau): (Element, Element),
    degree: usize,
    q: impl Fn(Element) -> Element,
) -> Vec<Element> {
    let nodes = (0..=degree as u32).filter(|&node| node != 1).map(|node| left_aligned(&[node]));
    nodes.map(|x| field.mul(field.mul(scale, field.eq_at(tau, x)), q(x))).collect()
}
