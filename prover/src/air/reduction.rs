//! Reduces the values of many columns to one value of the committed polynomial, which WHIR proves.
//!
//! The values are batched by the powers of a challenge γ. That is the sum of the polynomial times
//! a weight, and a sumcheck proves it, binding the lowest bit of the index first.

use std::cmp::Reverse;

use rayon::prelude::*;

use extfield_kernels::{Isa, Modulus};
use extfield_protocol::air::{Channel, Slab, Stack};
use extfield_protocol::field::{Element, Field, ONE, ZERO};
use extfield_protocol::polynomial::{Weight, table};

use super::slabs::weigh;

/// Values of the polynomial, and their weights.
type Pair = [Vec<Element>; 2];

/// Sends the rounds and the last value, after the caller has sent the columns' values at `point`.
/// Returns the polynomial's point, first variable first.
pub(super) fn prove(
    field: Field,
    (stack, cells): (&Stack, &[u32]),
    point: &[Element],
    channel: &mut Channel,
) -> Vec<Element> {
    let powers: Vec<_> = field.powers(channel.draw()).take(stack.values()).collect();
    // While a table has rows to bind, its columns act as two: their batch, and that of the next rows.
    let batches = |slab: &Slab| {
        let [eq, next] = slab.row_weights(field, point);
        let powers = &powers[slab.first_value..];
        let all = batch(field, slab, cells, &Vec::from_iter(0..slab.width), powers);
        let shifted = || [batch(field, slab, cells, &slab.next, &powers[slab.width..]), next];
        [[all, eq], if slab.next.is_empty() { Pair::default() } else { shifted() }]
    };
    let mut tall: Vec<_> = stack.slabs.iter().map(|slab| (slab, batches(slab))).collect();
    tall.sort_by_key(|(slab, _)| Reverse(slab.log_height));
    // The cells after the tables that still have rows.
    let mut flat = Pair::default();

    let mut challenges = Vec::new();
    for _ in 0..cells.len().ilog2() {
        flat.iter_mut().for_each(|values| values.resize(values.len().next_multiple_of(2), ZERO));
        let mut pairs: Vec<_> =
            tall.iter_mut().flat_map(|(_, pairs)| pairs).chain([&mut flat]).collect();
        let parts = pairs.iter().map(|pair| round(field, pair));
        channel.send(&parts.fold([ZERO; 2], |a, b| [0, 1].map(|i| field.add(a[i], b[i]))));
        let r = channel.draw();
        challenges.insert(0, r);
        for values in pairs.iter_mut().flat_map(|pair| pair.iter_mut()) {
            let pairs = values.par_chunks(2).with_min_len(1 << 9);
            *values = pairs.map(|pair| field.interpolate(pair[0], pair[1], r)).collect();
        }

        while let Some((slab, [[_, eq], [_, next]])) =
            tall.pop_if(|(slab, _)| slab.log_height == challenges.len())
        {
            let rows = table(field, ONE, &Weight::at_point(field, &challenges).factors);
            let (powers, next_powers) = powers[slab.first_value..].split_at(slab.width);
            let mut weights: Vec<_> = powers.iter().map(|&power| field.mul(power, eq[0])).collect();
            for (&column, &power) in slab.next.iter().zip(next_powers) {
                weights[column] = field.add(weights[column], field.mul(power, next[0]));
            }
            flat[0].splice(..0, weigh(slab, field, cells, &Vec::from_iter(0..slab.width), &rows));
            flat[1].splice(..0, weights);
        }
    }
    channel.send(&flat[0][..1]);
    challenges
}

fn batch(
    field: Field,
    slab: &Slab,
    cells: &[u32],
    which: &[usize],
    powers: &[Element],
) -> Vec<Element> {
    let (modulus, height) = (Modulus::new(field.prime()), 1 << slab.log_height);
    let plane = |plane: usize| {
        let mut sum = vec![0; height];
        for (&column, power) in which.iter().zip(powers) {
            let factor = [modulus.factor(power[plane])];
            Isa::best().combine(modulus, &mut sum, slab.column(cells, column), 0, &factor);
        }
        sum
    };
    let planes: Vec<_> = (0..field.degree()).into_par_iter().map(plane).collect();
    (0..height).map(|row| std::array::from_fn(|i| planes.get(i).map_or(0, |p| p[row]))).collect()
}

/// The round's polynomial at zero, and its leading coefficient.
fn round(field: Field, [values, weights]: &Pair) -> [Element; 2] {
    let slope = |pair: &[Element]| field.sub(pair[1], pair[0]);
    (values.par_chunks(2).zip(weights.par_chunks(2)).with_min_len(1 << 9))
        .map(|(v, w)| [field.mul(v[0], w[0]), field.mul(slope(v), slope(w))])
        .reduce(|| [ZERO; 2], |a, b| [0, 1].map(|i| field.add(a[i], b[i])))
}
