//! Operations with one result for all items.

use alloc::vec::Vec;

use p3_field::{ExtensionField, PrimeField32};

use super::codec::{element, items, push};
use crate::call::Call;
use crate::encoding::{COEFFICIENT, WORD};
use crate::error::Error;
use crate::operation::flag;

/// Items `(a, b)`; gives `addend + Σ a·b`.
pub fn mac<F: PrimeField32, E: ExtensionField<F>>(
    Call { addend, items: input, .. }: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    let mut sum = addend.map_or(Ok(E::ZERO), element)?;
    for [a, b] in items(input) {
        sum += element::<F, E>(a)? * element::<F, E>(b)?;
    }
    push(output, sum);
    Ok(())
}

/// Items `(α, β, x)`, or `(β, x)` with α = 1; gives `Π (α + β·x)`.
pub fn lin_prod<F: PrimeField32, E: ExtensionField<F>>(
    Call { shape, items: input, .. }: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    let word = |word: &[u8; WORD]| element::<F, E>(word);
    let mut product = E::ONE;
    if shape.has(flag::BASE_BETA) {
        for item in input.as_chunks::<{ COEFFICIENT + WORD }>().0 {
            let (beta, x) = item.split_at(COEFFICIENT);
            product *= element::<F, E>(x)? * element::<F, F>(beta)? + F::ONE;
        }
    } else if shape.has(flag::UNIT_ALPHA) {
        for [beta, x] in items(input) {
            product *= word(beta)? * word(x)? + F::ONE;
        }
    } else {
        for [alpha, beta, x] in items(input) {
            product *= word(alpha)? + word(beta)? * word(x)?;
        }
    }
    push(output, product);
    Ok(())
}
