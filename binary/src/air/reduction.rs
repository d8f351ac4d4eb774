//! From the values of many columns at one point to the value of the table of all bits at another.

use extfield_air::BitTrace;
use extfield_protocol::ProveError;
use p3_field::PrimeCharacteristicRing;
use p3_util::reverse_slice_index_bits;
use rayon::prelude::*;

use super::columns::spread;
use super::stark::Stark;
use crate::channel::Channel;
use crate::element::Element;
use crate::linear::subset_sums;
use crate::sumcheck;
use crate::weight::Weight;

/// The words of a column that one thread takes at a time.
const TASK: usize = 8;

/// Runs the sumcheck, the lowest variable first, and returns the point of the packed polynomial.
///
/// A cell's weight is that of its row times that of its column, for each of the two readings. So
/// the rounds on rows need only two combinations of the columns, and no table of all cells.
pub fn run(
    stark: &Stark,
    trace: &BitTrace,
    row: &[Element],
    channel: &mut dyn Channel,
) -> Result<Vec<Element>, ProveError> {
    let column_variables = stark.bit_variables() - row.len();
    let mut powers = channel.draw().powers();
    let mut scales = [(); 2].map(|()| vec![Element::ZERO; 1 << column_variables]);
    scales[0][..trace.width()]
        .iter_mut()
        .zip(&mut powers)
        .for_each(|(scale, power)| *scale = power);
    stark.next_columns().iter().zip(powers).for_each(|(&column, power)| scales[1][column] = power);

    let eq = Weight::eq(row).table();
    let mut next = [&[Element::ZERO], &eq[..eq.len() - 1]].concat();
    next[eq.len() - 1] += eq[eq.len() - 1];
    let mut combined = lowest_first(scales.each_ref().map(|scales| combine_columns(trace, scales)));
    let mut weights = lowest_first([eq, next]);
    let mut point = sumcheck::run([&mut combined, &mut weights], row.len(), 0, channel)?;
    point.reverse();

    let mut values = combine_rows(trace, &Weight::eq(&point).table());
    values.resize(1 << column_variables, Element::ZERO);
    let both = |(&current, &next): (&Element, &Element)| current * weights[0] + next * weights[1];
    let mut scales = Vec::from_iter(scales[0].iter().zip(&scales[1]).map(both));
    reverse_slice_index_bits(&mut values);
    reverse_slice_index_bits(&mut scales);
    let column = sumcheck::run([&mut values, &mut scales], column_variables, 0, channel)?;
    Ok(column.into_iter().rev().chain(point).take(stark.schedule().variables()).collect())
}

/// One table whose top variable is the lowest of both, and whose last variable chooses between them.
fn lowest_first(tables: [Vec<Element>; 2]) -> Vec<Element> {
    let mut both = tables.concat();
    reverse_slice_index_bits(&mut both);
    both
}

/// For each row, the sum of the scales of the columns in which it has a one.
fn combine_columns(trace: &BitTrace, scales: &[Element]) -> Vec<Element> {
    let tables: Vec<_> = scales[..trace.width()].chunks(8).map(subset_sums).collect();
    let mut sums = vec![Element::ZERO; trace.height()];
    sums.par_chunks_mut(TASK * BitTrace::WORD).enumerate().for_each(|(task, sums)| {
        for (table, first) in tables.iter().zip((0..).step_by(8)) {
            for (sums, index) in sums.chunks_mut(BitTrace::WORD).zip(TASK * task..) {
                // A byte for each row, with its bits in eight columns.
                let mut bytes = [0_u64; 16];
                for column in first..trace.width().min(first + 8) {
                    for (bytes, bits) in
                        bytes.iter_mut().zip(trace.column(column)[index].to_le_bytes())
                    {
                        *bytes |= spread(bits) << (column - first);
                    }
                }
                for (sum, &byte) in sums.iter_mut().zip(bytes.map(u64::to_le_bytes).as_flattened())
                {
                    *sum += table[usize::from(byte)];
                }
            }
        }
    });
    sums
}

/// For each column, the sum of the weights of the rows in which it has a one.
fn combine_rows(trace: &BitTrace, weights: &[Element]) -> Vec<Element> {
    let zeros = || vec![Element::ZERO; trace.width()];
    let add_word = |mut sums: Vec<Element>, (index, weights): (usize, &[Element])| {
        let tables: Vec<_> = weights.chunks(8).map(subset_sums).collect();
        for (column, sum) in sums.iter_mut().enumerate() {
            for (table, byte) in tables.iter().zip(trace.column(column)[index].to_le_bytes()) {
                *sum += table[usize::from(byte)];
            }
        }
        sums
    };
    (weights.par_chunks(BitTrace::WORD).enumerate().with_min_len(TASK).fold(zeros, add_word))
        .reduce(zeros, |a, b| a.into_iter().zip(b).map(|(a, b)| a + b).collect())
}
