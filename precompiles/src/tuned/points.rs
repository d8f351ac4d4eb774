//! Kernels that evaluate at many points, with a point in each lane.
//!
//! A point is multiplied by R first, so that products with it come out exact.

use alloc::vec;
use alloc::vec::Vec;

use super::codec::{Reader, Spare, checked, write};
use super::element::{Element, Prime};
use super::lanes::{Kernel, Lanes};
use crate::call::Call;
use crate::encoding::{COEFFICIENT, WORD};
use crate::error::Error;
use crate::operation::flag;

/// Σ cⱼ·xʲ by Horner's rule.
pub(super) struct PolyEval<const K: usize, const ID: u16>;

impl<const K: usize, const ID: u16> Kernel for PolyEval<K, ID> {
    #[inline(always)]
    fn run<S: Lanes>(Call { shape, items, rows, .. }: Call<'_>) -> Result<Vec<u8>, Error> {
        let (mut reader, mut spare) = (Reader::<S, K, ID>::new(), Spare::new());
        let (size, stride) = (shape.item_size(), shape.row_size());
        reader.check(items, size);
        let mut output = vec![0; shape.output_size()];
        for (points, results) in
            rows.chunks(S::COUNT * stride).zip(output.chunks_mut(S::COUNT * WORD))
        {
            let points = spare.pad::<S>(points, stride);
            let mut value = Element::<S, K, ID>::constant(S::splat(0));
            if shape.has(flag::BASE_POINTS) {
                let x =
                    Prime::<ID>::mul(reader.bases(points, COEFFICIENT), S::splat(Prime::<ID>::R2));
                for coefficient in items.rchunks_exact(size) {
                    value = value.scale(x).add(checked(coefficient).broadcast());
                }
            } else {
                let x = reader.words(points, WORD).times_r().multiplier();
                for coefficient in items.rchunks_exact(size) {
                    value = value.mul(&x).add(checked(coefficient).broadcast());
                }
            }
            write(value, results);
        }
        reader.verdict().map(|()| output)
    }
}

/// Π (aⱼ + bⱼ·x^(2^j)).
pub(super) struct TensorProd<const K: usize, const ID: u16>;

impl<const K: usize, const ID: u16> Kernel for TensorProd<K, ID> {
    #[inline(always)]
    fn run<S: Lanes>(Call { shape, items, rows, .. }: Call<'_>) -> Result<Vec<u8>, Error> {
        let (mut reader, mut spare) = (Reader::<S, K, ID>::new(), Spare::new());
        reader.check(items, WORD);
        let pairs: &[[[u8; WORD]; 2]] = items.as_chunks().0.as_chunks().0;
        // Each factor divides the product by R.
        let start = Element::<S, K, ID>::constant(S::splat(Prime::<ID>::power_of_r(shape.n())));
        let stride = shape.row_size();
        let mut output = vec![0; shape.output_size()];
        for (points, results) in
            rows.chunks(S::COUNT * stride).zip(output.chunks_mut(S::COUNT * WORD))
        {
            let points = spare.pad::<S>(points, stride);
            let mut product = start;
            if shape.has(flag::BASE_POINTS) {
                let mut x =
                    Prime::<ID>::mul(reader.bases(points, COEFFICIENT), S::splat(Prime::<ID>::R2));
                for [a, b] in pairs {
                    let factor =
                        checked::<K, ID>(b).broadcast().scale(x).add(checked(a).broadcast());
                    product = product.mul(&factor.multiplier());
                    x = Prime::<ID>::mul(x, x);
                }
            } else {
                let mut x = reader.words(points, WORD).times_r();
                for [a, b] in pairs {
                    let by_x = x.multiplier();
                    let factor =
                        checked::<K, ID>(b).broadcast().mul(&by_x).add(checked(a).broadcast());
                    product = product.mul(&factor.multiplier());
                    x = x.mul(&by_x);
                }
            }
            write(product, results);
        }
        reader.verdict().map(|()| output)
    }
}
