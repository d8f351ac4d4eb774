//! Operations that apply their items to each of many rows or points.

use alloc::vec::Vec;
use core::ops::Mul;

use p3_field::{ExtensionField, PrimeField32};

use super::codec::{element, elements, push};
use crate::call::Call;
use crate::encoding::{COEFFICIENT, WORD};
use crate::error::Error;
use crate::operation::flag;

/// This many products of base-field values fit in 64 bits, so `dot_product` reduces once for them.
const GROUP: usize = 4;

/// Gives each row's inner product with the vector.
///
/// ```text
/// items   n words: the vector, or with MULTILINEAR the point whose Lagrange basis it is
/// rows    m rows, each with an entry for every word of the vector. An entry is one coefficient
///         with BASE_ENTRIES, and else an element's coefficients without padding
/// ```
pub fn mat_vec<F: PrimeField32, E: ExtensionField<F>>(
    Call { shape, items, rows, .. }: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    let mut vector = elements::<F, E>(items, WORD)?;
    if shape.has(flag::MULTILINEAR) {
        vector = lagrange_basis(&vector);
    }
    for row in rows.chunks_exact(shape.row_size()) {
        let mut sum = E::ZERO;
        if shape.has(flag::BASE_ENTRIES) {
            let (entries, _) = row.as_chunks::<COEFFICIENT>();
            let (groups, last_entries) = entries.as_chunks::<GROUP>();
            let (group_weights, last_weights) = vector.as_chunks::<GROUP>();
            for ([a, b, c, d], weights) in groups.iter().zip(group_weights) {
                let entries: [F; GROUP] = [element(a)?, element(b)?, element(c)?, element(d)?];
                sum += E::from_basis_coefficients_fn(|k| {
                    let column = weights.each_ref().map(|w| w.as_basis_coefficients_slice()[k]);
                    F::dot_product(&column, &entries)
                });
            }
            for (entry, &weight) in last_entries.iter().zip(last_weights) {
                sum += weight * element::<F, F>(entry)?;
            }
        } else {
            for (entry, &weight) in row.chunks_exact(COEFFICIENT * E::DIMENSION).zip(&vector) {
                sum += weight * element::<F, E>(entry)?;
            }
        }
        push(output, sum);
    }
    Ok(())
}

/// `eq(point, i)` for each index `i`, with the first coordinate on the most significant bit.
fn lagrange_basis<E: p3_field::Field>(point: &[E]) -> Vec<E> {
    let mut basis = Vec::with_capacity(1 << point.len());
    basis.push(E::ONE);
    for &z in point.iter().rev() {
        for i in 0..basis.len() {
            let high = basis[i] * z;
            basis[i] -= high;
            basis.push(high);
        }
    }
    basis
}

/// Gives `Σ cⱼ·xʲ` at each point `x`.
///
/// ```text
/// items   c₀ … cₙ₋₁: words, or with PACKED_COEFFICIENTS elements without padding
/// rows    m points: words, or with BASE_POINTS one coefficient each
/// ```
pub fn poly_eval<F: PrimeField32, E: ExtensionField<F>>(
    Call { shape, items, rows, .. }: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    let coefficients = elements::<F, E>(items, shape.item_size())?;
    for point in rows.chunks_exact(shape.row_size()) {
        let value = if shape.has(flag::BASE_POINTS) {
            horner(&coefficients, element::<F, F>(point)?)
        } else {
            horner(&coefficients, element::<F, E>(point)?)
        };
        push::<F, E>(output, value);
    }
    Ok(())
}

fn horner<E: p3_field::Field + Mul<X, Output = E>, X: Copy>(coefficients: &[E], x: X) -> E {
    coefficients.iter().rev().fold(E::ZERO, |sum, &c| <E as Mul<X>>::mul(sum, x) + c)
}

/// Gives `Π (aⱼ + bⱼ·x^(2^j))` at each point `x`.
///
/// ```text
/// items   a₀ b₀ … aₙ₋₁ bₙ₋₁: words
/// rows    m points: words, or with BASE_POINTS one coefficient each
/// ```
pub fn tensor_prod<F: PrimeField32, E: ExtensionField<F>>(
    call: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    if call.shape.has(flag::BASE_POINTS) {
        tensor_prod_at::<F, E, F>(call, output)
    } else {
        tensor_prod_at::<F, E, E>(call, output)
    }
}

/// The points are in the field `X`, which is `F` or `E`.
fn tensor_prod_at<F, E, X>(
    Call { shape, items, rows, .. }: Call<'_>,
    output: &mut Vec<u8>,
) -> Result<(), Error>
where
    F: PrimeField32,
    E: ExtensionField<F> + Mul<X, Output = E>,
    X: ExtensionField<F>,
{
    let factors = elements::<F, E>(items, WORD)?;
    for point in rows.chunks_exact(shape.row_size()) {
        let mut x = element::<F, X>(point)?;
        let mut product = E::ONE;
        for &[a, b] in factors.as_chunks().0 {
            product *= a + <E as Mul<X>>::mul(b, x);
            x = x.square();
        }
        push::<F, E>(output, product);
    }
    Ok(())
}
