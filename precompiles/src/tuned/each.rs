//! Kernels with one result for each item.

use alloc::vec;
use alloc::vec::Vec;

use super::codec::{Reader, Spare, write};
use super::element::{Element, Prime, Sum};
use super::lanes::{Kernel, Lanes, MAX_LANES};
use crate::call::Call;
use crate::encoding::WORD;
use crate::error::Error;
use crate::portable;

/// Products of pairs, or squares where an item is one word.
pub(super) struct Mul<const K: usize, const ID: u16>;

impl<const K: usize, const ID: u16> Kernel for Mul<K, ID> {
    #[inline(always)]
    fn run<S: Lanes>(Call { shape, items, .. }: Call<'_>) -> Result<Vec<u8>, Error> {
        let (mut reader, mut spare) = (Reader::<S, K, ID>::new(), Spare::new());
        let mut output = vec![0; shape.output_size()];
        let stride = shape.item_size();
        for (block, results) in
            items.chunks(S::COUNT * stride).zip(output.chunks_mut(S::COUNT * WORD))
        {
            let block = spare.pad::<S>(block, stride);
            let (a, b) =
                (reader.words(block, stride), reader.words(&block[stride - WORD..], stride));
            write(Sum::zero().add_product(a, &b.multiplier()).reduce(), results);
        }
        reader.verdict().map(|()| output)
    }
}

/// Products of an element and a scalar.
pub(super) struct MulBase<const K: usize, const ID: u16>;

impl<const K: usize, const ID: u16> Kernel for MulBase<K, ID> {
    #[inline(always)]
    fn run<S: Lanes>(Call { shape, items, .. }: Call<'_>) -> Result<Vec<u8>, Error> {
        const STRIDE: usize = 2 * WORD;
        let (mut reader, mut spare) = (Reader::<S, K, ID>::new(), Spare::new());
        let mut output = vec![0; shape.output_size()];
        for (block, results) in
            items.chunks(S::COUNT * STRIDE).zip(output.chunks_mut(S::COUNT * WORD))
        {
            let block = spare.pad::<S>(block, STRIDE);
            let scalar = reader.scalars(&block[WORD..], STRIDE);
            let scalar = Prime::<ID>::mul(scalar, S::splat(Prime::<ID>::R2));
            write(reader.words(block, STRIDE).scale(scalar), results);
        }
        reader.verdict().map(|()| output)
    }
}

/// Montgomery's trick, with a chain in each lane. The prefix products wait in the output.
///
/// The factor 1/R that a step adds on the way up is inverted at the top, and the same step takes it
/// off on the way down.
pub(super) struct Invert<const K: usize, const ID: u16>;

impl<const K: usize, const ID: u16> Kernel for Invert<K, ID> {
    #[inline(always)]
    fn run<S: Lanes>(Call { items, .. }: Call<'_>) -> Result<Vec<u8>, Error> {
        let (mut reader, mut spare) = (Reader::<S, K, ID>::new(), Spare::new());
        let mut output = vec![0; items.len()];
        let size = S::COUNT * WORD;

        let mut product = Element::<S, K, ID>::constant(S::splat(1));
        for (block, prefixes) in items.chunks(size).zip(output.chunks_mut(size)) {
            let a =
                reader.words(spare.pad::<S>(block, WORD), WORD).pad_with_ones(block.len() / WORD);
            write(product, prefixes);
            product = product.mul(&a.multiplier());
        }
        reader.verdict()?;

        let words = &mut [0; MAX_LANES * WORD][..size];
        write(product, words);
        Prime::<ID>::FIELD.visit(portable::InvertFew(words))?;
        let mut inverse = reader.words(words, WORD);

        for (block, results) in items.chunks(size).zip(output.chunks_mut(size)).rev() {
            let by_inverse = inverse.multiplier();
            let prefix = reader.words(spare.pad::<S>(results, WORD), WORD);
            write(prefix.mul(&by_inverse), results);
            let a =
                reader.words(spare.pad::<S>(block, WORD), WORD).pad_with_ones(block.len() / WORD);
            inverse = a.mul(&by_inverse);
        }
        Ok(output)
    }
}
