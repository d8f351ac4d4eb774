//! Operands from bytes, with their range checks, and results to bytes.

use alloc::vec::Vec;

use p3_field::{BasedVectorSpace, PrimeField32};

use crate::encoding::{COEFFICIENT, WORD};
use crate::error::Error;

/// Reads an element in any encoding that starts with its coefficients. The rest must be zero.
#[inline(always)]
pub fn element<F: PrimeField32, E: BasedVectorSpace<F>>(bytes: &[u8]) -> Result<E, Error> {
    let (lanes, padding) = bytes.as_chunks::<COEFFICIENT>().0.split_at(E::DIMENSION);
    let value = |i: usize| u32::from_be_bytes(lanes[i]);
    // No early exit, so that the checks compile to straight code.
    let too_large = (0..E::DIMENSION).fold(false, |any, i| any | (value(i) >= F::ORDER_U32));
    let padding = padding.iter().fold(0, |any, lane| any | u32::from_ne_bytes(*lane));
    if too_large || padding != 0 {
        return Err(Error::NonCanonical);
    }
    Ok(E::from_basis_coefficients_fn(|i| F::from_u32(value(i))))
}

/// Reads elements that lie `size` bytes apart.
pub fn elements<F: PrimeField32, E: BasedVectorSpace<F>>(
    bytes: &[u8],
    size: usize,
) -> Result<Vec<E>, Error> {
    let mut elements = Vec::with_capacity(bytes.len() / size);
    for bytes in bytes.chunks_exact(size) {
        elements.push(element(bytes)?);
    }
    Ok(elements)
}

/// Reads a base-field value from a 32-byte integer.
#[inline(always)]
pub fn scalar<F: PrimeField32>(word: &[u8; WORD]) -> Result<F, Error> {
    let (high, low) = word.split_at(WORD - COEFFICIENT);
    if high != [0; WORD - COEFFICIENT] {
        return Err(Error::NonCanonical);
    }
    element::<F, F>(low)
}

/// Cuts bytes into items of `N` words.
#[inline(always)]
pub fn items<const N: usize>(bytes: &[u8]) -> &[[[u8; WORD]; N]] {
    bytes.as_chunks().0.as_chunks().0
}

/// Appends a result as a word.
#[inline(always)]
pub fn push<F: PrimeField32, E: BasedVectorSpace<F>>(output: &mut Vec<u8>, value: E) {
    output.extend_from_slice(&word(value));
}

/// An element as a word.
#[inline(always)]
pub fn word<F: PrimeField32, E: BasedVectorSpace<F>>(value: E) -> [u8; WORD] {
    let mut word = [0; WORD];
    for (lane, coefficient) in
        word.as_chunks_mut().0.iter_mut().zip(value.as_basis_coefficients_slice())
    {
        *lane = coefficient.as_canonical_u32().to_be_bytes();
    }
    word
}
