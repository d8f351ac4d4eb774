//! A shortcut for `MUL`, and for `MAC` of one pair. For these, parsing a call in general takes
//! longer than the product, and a lane for each item would leave the others empty. So one vector
//! holds a whole word, with a coefficient in each half of a lane.

use super::element::{Element, Prime, Sum};
use super::lanes::Halves;
use crate::call::Output;
use crate::encoding::{HEADER, WORD};
use crate::error::Error;
use crate::field::Modulus;
use crate::price::Price;

/// Runs a call whose shape has been recognised.
pub type Shortcut = fn(&Price, &[u8], u64) -> Result<Output, Error>;

#[inline(always)]
pub(super) fn product<S: Halves, const K: usize, const ID: u16>(
    price: &Price,
    input: &[u8],
    gas_limit: u64,
) -> Result<Output, Error> {
    let gas = price.gas_for([1, 1, 0, 0]);
    if gas > gas_limit {
        return Err(Error::OutOfGas);
    }
    let (head, pair) = input.split_last_chunk::<{ 2 * WORD }>().ok_or(Error::Length)?;
    let (a, b) = (S::load(pair).swap_bytes(), S::load(&pair[WORD..]).swap_bytes());
    let addend = match head.get(HEADER..HEADER + WORD) {
        Some(word) => S::load(word).swap_bytes(),
        None => S::splat(0),
    };
    let p = Prime::<ID>::P;
    if a.note(b, p).note(addend, p).exceeds(S::from_halves(first(K, p as u32 - 1))) {
        return Err(Error::NonCanonical);
    }

    // The even coefficients and the odd ones. An addend takes no more room than a folded sum.
    let mut sum = Sum::<S, 2, ID>([addend.low(), addend.high()]);
    for (i, row) in multiples::<S, K, ID>(b).into_iter().enumerate() {
        if i == 4 {
            sum = sum.fold();
        }
        sum = sum.add_scaled([row, row.high()], a.shuffle([i as u32; 8]));
    }
    let Element([even, odd]) = sum.reduce();
    Ok(Output { bytes: even.or(odd.raise()).swap_bytes().to_bytes().to_vec(), gas })
}

/// `b` times each member of the basis. The halves from `K` on are zero, as they are in `b`.
#[inline(always)]
fn multiples<S: Halves, const K: usize, const ID: u16>(b: S) -> [S; K] {
    /// A half of padding, in the fields that have one.
    const O: u32 = 7;
    let p = S::from_halves([Prime::<ID>::P as u32; 8]);
    let mut rows = [b; K];
    for i in 1..K {
        let last = rows[i - 1];
        rows[i] = match const { Prime::<ID>::FIELD.modulus() } {
            Modulus::Binomial(w) => {
                let even = Prime::<ID>::times(b.low(), w.into());
                let wrapped = even.or(Prime::<ID>::times(b.high(), w.into()).raise());
                let stays = first(K - i, u32::MAX);
                let wraps = S::from_halves(stays.map(|mask| !mask));
                b.and(S::from_halves(stays)).or(wrapped.and(wraps)).shuffle(rotation(K, i))
            }
            // X^5 = 1 - X^2.
            Modulus::Trinomial => {
                last.shuffle(rotation(K, 1)).minus(last.shuffle([O, O, 4, O, O, O, O, O]), p)
            }
            // Times u, where u^2 = 2 + i.
            Modulus::Tower if i == 2 => {
                let upper = [2, 3, O, O, O, O, O, O];
                b.shuffle(rotation(K, 2)).plus(b.plus(last, p).shuffle(upper), p)
            }
            // Times i.
            Modulus::Tower => last
                .shuffle([O, 0, O, 2, O, O, O, O])
                .minus(last.shuffle([1, O, 3, O, O, O, O, O]), p),
        };
    }
    rows
}

/// `value` in the first `count` halves, then zeros.
#[inline(always)]
fn first(count: usize, value: u32) -> [u32; 8] {
    core::array::from_fn(|half| if half < count { value } else { 0 })
}

/// The shuffle that rotates the first `count` halves upward.
#[inline(always)]
fn rotation(count: usize, by: usize) -> [u32; 8] {
    core::array::from_fn(
        |half| if half < count { (half + count - by) % count } else { half } as u32,
    )
}
