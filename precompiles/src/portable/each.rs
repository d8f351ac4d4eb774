//! Operations with one result for each item.

use alloc::vec::Vec;

use p3_field::{ExtensionField, PrimeField32};

use super::codec::{element, elements, items, push, scalar};
use crate::call::Call;
use crate::encoding::WORD;
use crate::error::Error;

/// Items `(a, b)`; gives `a·b` for each.
pub fn mul<F: PrimeField32, E: ExtensionField<F>>(
    call: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    pairs::<F, E>(call.items, output, |a, b| a * b)
}

/// Items `(a, b)`; gives `a + b` for each.
pub fn add<F: PrimeField32, E: ExtensionField<F>>(
    call: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    pairs::<F, E>(call.items, output, |a, b| a + b)
}

/// Items `(a, b)`; gives `a - b` for each.
pub fn sub<F: PrimeField32, E: ExtensionField<F>>(
    call: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    pairs::<F, E>(call.items, output, |a, b| a - b)
}

fn pairs<F: PrimeField32, E: ExtensionField<F>>(
    input: &[u8],
    output: &mut Vec<u8>,
    combine: impl Fn(E, E) -> E,
) -> Result<(), Error> {
    for [a, b] in items(input) {
        push(output, combine(element(a)?, element(b)?));
    }
    Ok(())
}

/// Items `a`; gives `a²` for each.
pub fn square<F: PrimeField32, E: ExtensionField<F>>(
    call: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    for [a] in items(call.items) {
        push(output, element::<F, E>(a)?.square());
    }
    Ok(())
}

/// Items `(a, scalar s)`; gives `a·s` for each.
pub fn mul_base<F: PrimeField32, E: ExtensionField<F>>(
    call: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    for [a, s] in items(call.items) {
        push(output, element::<F, E>(a)? * scalar::<F>(s)?);
    }
    Ok(())
}

/// Items `a`; gives `1/a` for each, by Montgomery's trick: one inversion and three products an item.
pub fn invert<F: PrimeField32, E: ExtensionField<F>>(
    call: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    let values = elements::<F, E>(call.items, WORD)?;
    let mut inverses = alloc::vec![E::ZERO; values.len()];
    invert_into(&values, &mut inverses)?;
    inverses.into_iter().for_each(|inverse| push(output, inverse));
    Ok(())
}

pub fn invert_into<E: p3_field::Field>(values: &[E], inverses: &mut [E]) -> Result<(), Error> {
    if values.iter().any(E::is_zero) {
        return Err(Error::ZeroInverse);
    }
    // Plonky3's `batch_multiplicative_inverse` would start threads under its `parallel` feature.
    p3_field::batch_multiplicative_inverse_general(values, inverses, |x| x.inverse());
    Ok(())
}
