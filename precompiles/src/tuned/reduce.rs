//! Kernels with one result for all items.

use alloc::vec::Vec;

use super::codec::{Reader, Spare, checked, one_word, write};
use super::element::{Element, Prime, Sum};
use super::lanes::{Kernel, Lanes, MAX_LANES};
use crate::call::Call;
use crate::encoding::WORD;
use crate::error::Error;
use crate::operation::flag;

/// c + Σ a·b, reduced once.
pub(super) struct Mac<const K: usize, const ID: u16>;

impl<const K: usize, const ID: u16> Kernel for Mac<K, ID> {
    #[inline(always)]
    fn run<S: Lanes>(Call { addend, items, .. }: Call<'_>) -> Result<Vec<u8>, Error> {
        const STRIDE: usize = 2 * WORD;
        let (mut reader, mut spare) = (Reader::<S, K, ID>::new(), Spare::new());
        let mut sum = Sum::zero();
        for block in items.chunks(S::COUNT * STRIDE) {
            let block = spare.pad::<S>(block, STRIDE);
            let (a, b) = (reader.words(block, STRIDE), reader.words(&block[WORD..], STRIDE));
            sum = sum.add_product(a, &b.multiplier());
        }
        reader.verdict()?;
        let mut total = sum.total();
        if let Some(addend) = addend {
            let mut reader = Reader::new();
            total = total.add(reader.words(addend, WORD));
            reader.verdict()?;
        }
        Ok(one_word(total))
    }
}

/// Π (α + β·x), with a partial product in each lane.
pub(super) struct LinProd<const K: usize, const ID: u16>;

impl<const K: usize, const ID: u16> Kernel for LinProd<K, ID> {
    #[inline(always)]
    fn run<S: Lanes>(Call { shape, items, .. }: Call<'_>) -> Result<Vec<u8>, Error> {
        let (mut reader, mut spare) = (Reader::<S, K, ID>::new(), Spare::new());
        let stride = shape.item_size();
        let one = Element::<S, K, ID>::constant(S::splat(1));
        let mut product = one;
        for items in items.chunks(S::COUNT * stride) {
            let block = spare.pad::<S>(items, stride);
            let x = reader.words(&block[stride - WORD..], stride);
            let alpha = if shape.has(flag::UNIT_ALPHA) {
                one
            } else {
                reader.words(block, stride).pad_with_ones(items.len() / (3 * WORD))
            };
            let factor = if shape.has(flag::BASE_BETA) {
                Sum(alpha.0).add_scaled(x.0, reader.bases(block, stride))
            } else {
                let beta = reader.words(&block[stride - 2 * WORD..], stride);
                Sum(alpha.0).add_product(beta, &x.multiplier())
            };
            product = factor.divide().mul(&product.multiplier());
        }
        reader.verdict()?;

        // Each step has divided each lane by R twice, and combining the lanes does so once more.
        let divisions = (2 * shape.n().div_ceil(S::COUNT) + 1) * S::COUNT;
        let mut total = Element::<u64, K, ID>::constant(Prime::<ID>::power_of_r(divisions));
        let words = &mut [0; MAX_LANES * WORD][..S::COUNT * WORD];
        write(product, words);
        for word in words.chunks(WORD) {
            total = total.mul(&checked::<K, ID>(word).multiplier());
        }
        Ok(one_word(total))
    }
}
