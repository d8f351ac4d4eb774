//! The verifier's side of the steps from the columns' values to those of the committed polynomial.
//! They are part of our commitment scheme, and Plonky3 has no code for them.

use extfield_protocol::Rejection;
use p3_challenger::{CanObserve, CanSample};
use p3_field::PrimeCharacteristicRing;

use crate::air::Stark;
use crate::air::messages::Messages;
use crate::challenger::Challenger;
use crate::element::Element;
use crate::packing::value_of_bits;
use crate::univariate::next_claim;

/// Checks the columns' values at `row`, and returns the point at whose conjugates the committed
/// polynomial must have the values that the proof gives.
///
/// The weight is summed column by column, where the Solidity verifier has a closed form.
pub(super) fn verify(
    stark: &Stark,
    row: &[Element],
    Messages { values, reduction, conjugate_values, .. }: &Messages,
    challenger: &mut Challenger,
) -> Result<Vec<Element>, Rejection> {
    challenger.observe_slice(values);
    let gamma: Element = challenger.sample();
    let mut claim = values.iter().zip(gamma.powers()).map(|(&value, power)| value * power).sum();
    let mut point = Vec::new();
    for (sent, _) in reduction {
        challenger.observe_slice(sent);
        point.insert(0, challenger.sample());
        claim = next_claim(claim, sent, point[0]);
    }

    let (selector, new_row) = point.split_at(point.len() - row.len());
    let [eq, next] = row_weights(row, new_row);
    let opened = (0..stark.table().width).map(|column| (column, eq));
    let opened = opened.chain(stark.next_columns().iter().map(|&column| (column, next)));
    let weight = opened.zip(gamma.powers()).map(|((column, rows), power)| {
        let factor = |(bit, &z): (usize, &Element)| z + Element::from_bool(column >> bit & 1 == 0);
        rows * power * selector.iter().rev().enumerate().map(factor).product::<Element>()
    });
    let (high, low) = point.split_at(stark.schedule().variables());
    if claim != weight.sum::<Element>() * value_of_bits(low, conjugate_values) {
        return Err(Rejection::Check(
            "the columns' values do not reduce to the opened values".into(),
        ));
    }
    Ok(high.to_vec())
}

/// The multilinear forms of "y is x" and of "y is the row after x, or both are the last".
fn row_weights(x: &[Element], y: &[Element]) -> [Element; 2] {
    let start = [Element::ONE, Element::ZERO, Element::ONE];
    let [eq, next, last] = x.iter().zip(y).fold(start, |[eq, next, last], (&x, &y)| {
        // Adding one sets this bit, or an earlier bit and clears this one.
        [eq * (Element::ONE + x + y), eq * (y + x * y) + next * (x + x * y), last * x * y]
    });
    [eq, next + last]
}
