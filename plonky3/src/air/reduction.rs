//! The verifier's side of the reduction from many columns' values to one value of the committed
//! polynomial. Plonky3 has no such step, so it is part of our commitment scheme.

use extfield_protocol::air::{Channel, Stack};
use extfield_protocol::field::{Element, Field, ONE, ZERO};

/// Checks the sumcheck, and returns the point at which the polynomial must have `value`.
///
/// The weight is summed column by column, where the Solidity verifier has a closed form.
pub(super) fn verify(
    field: Field,
    stack: &Stack,
    point: &[Element],
    (values, rounds, value): (&[Element], &[Element], Element),
    channel: &mut Channel,
) -> Option<Vec<Element>> {
    channel.send(values);
    let powers: Vec<_> = field.powers(channel.draw()).take(values.len()).collect();
    let (mut claim, mut challenges) = (field.dot(values, &powers), Vec::new());
    for &[at_zero, leading] in rounds.as_chunks().0 {
        channel.send(&[at_zero, leading]);
        let r = channel.draw();
        let linear = field.sub(claim, field.add(field.add(at_zero, at_zero), leading));
        claim = field.add(at_zero, field.mul(r, field.add(linear, field.mul(r, leading))));
        challenges.insert(0, r);
    }
    channel.send(&[value]);

    let mut weight = ZERO;
    for slab in &stack.slabs {
        let (high, low) = challenges.split_at(challenges.len() - slab.log_height);
        let [eq, next] = row_weights(field, &point[point.len() - low.len()..], low);
        let opened = (0..slab.width).map(|c| (c, eq)).chain(slab.next.iter().map(|&c| (c, next)));
        for ((column, rows), &power) in opened.zip(&powers[slab.first_value..]) {
            let index = (slab.offset >> slab.log_height) + column;
            let term =
                high.iter().rev().enumerate().fold(field.mul(rows, power), |term, (bit, &z)| {
                    field.mul(term, if index >> bit & 1 == 1 { z } else { field.sub(ONE, z) })
                });
            weight = field.add(weight, term);
        }
    }
    (claim == field.mul(weight, value)).then_some(challenges)
}

/// The multilinear forms of "y is x" and of "y is the row after x, or both are the last".
fn row_weights(field: Field, x: &[Element], y: &[Element]) -> [Element; 2] {
    let (mut eq, mut next, mut last) = (ONE, ZERO, ONE);
    for (&x, &y) in x.iter().zip(y) {
        let both = field.mul(x, y);
        // Adding one sets this bit, or an earlier bit and clears this one.
        next = field.add(field.mul(eq, field.sub(y, both)), field.mul(next, field.sub(x, both)));
        (eq, last) = (field.mul(eq, field.eq_at(x, y)), field.mul(last, both));
    }
    [eq, field.add(next, last)]
}
