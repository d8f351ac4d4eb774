//! Rows times a vector, with a column in each lane.

use alloc::vec;
use alloc::vec::Vec;

use super::codec::{Reader, Spare, checked, write};
use super::element::{Element, Sum};
use super::lanes::{Kernel, Lanes, MAX_LANES};
use crate::call::Call;
use crate::encoding::{COEFFICIENT, WORD};
use crate::error::Error;
use crate::operation::flag;

/// The blocks of columns in a tile, whose weights fit on the stack.
const TILE: usize = 8;

/// Takes the columns a tile at a time, and adds each tile's share to the output.
pub(super) struct MatVec<const K: usize, const ID: u16>;

impl<const K: usize, const ID: u16> Kernel for MatVec<K, ID> {
    #[inline(always)]
    fn run<S: Lanes>(Call { shape, items, rows, .. }: Call<'_>) -> Result<Vec<u8>, Error> {
        let (mut reader, mut spare) = (Reader::<S, K, ID>::new(), Spare::new());
        let mut output = vec![0; shape.output_size()];
        let mut weights = [Element::<S, K, ID>::constant(S::splat(0)); TILE];
        let entry = if shape.has(flag::BASE_ENTRIES) { COEFFICIENT } else { COEFFICIENT * K };
        if shape.has(flag::MULTILINEAR) {
            reader.check(items, WORD);
        }
        for first in (0..shape.width()).step_by(TILE * S::COUNT) {
            let end = shape.width().min(first + TILE * S::COUNT);
            if shape.has(flag::MULTILINEAR) {
                lagrange_tile(items, first, &mut weights);
            } else {
                let blocks = items[first * WORD..end * WORD].chunks(S::COUNT * WORD);
                for (block, weight) in blocks.zip(&mut weights) {
                    *weight = reader.words(spare.pad::<S>(block, WORD), WORD);
                }
            }
            for (row, result) in
                rows.chunks_exact(shape.row_size()).zip(output.chunks_exact_mut(WORD))
            {
                let row = &row[first * entry..end * entry];
                let mut sum = Sum::<S, K, ID>::zero();
                if shape.has(flag::BASE_ENTRIES) {
                    for (i, (block, weight)) in
                        row.chunks(S::COUNT * COEFFICIENT).zip(&weights).enumerate()
                    {
                        sum = if i % 4 == 0 { sum.fold() } else { sum };
                        sum = sum.add_scaled(
                            weight.0,
                            reader.bases(spare.pad::<S>(block, COEFFICIENT), COEFFICIENT),
                        );
                    }
                } else {
                    for (block, &weight) in row.chunks(S::COUNT * COEFFICIENT * K).zip(&weights) {
                        let entries = reader.packed(spare.pad::<S>(block, COEFFICIENT * K));
                        sum = sum.add_product(weight, &entries.multiplier());
                    }
                }
                write(sum.total().add(checked(result)), result);
            }
        }
        reader.verdict().map(|()| output)
    }
}

/// Fills a tile with `eq(point, column)` for the columns from `first` on.
#[inline(always)]
fn lagrange_tile<S: Lanes, const K: usize, const ID: u16>(
    point: &[u8],
    first: usize,
    tile: &mut [Element<S, K, ID>; TILE],
) {
    let one = Element::<S, K, ID>::constant(S::splat(1));
    tile[0] = one;
    // The last coordinate belongs to bit 0 of the column. The bits that number the blocks come
    // last, as each of them doubles the work.
    let coordinates = point.rchunks_exact(WORD).enumerate();
    let block_bits = S::COUNT.ilog2() as usize..(TILE * S::COUNT).ilog2() as usize;
    for (bit, z) in coordinates.clone().filter(|(bit, _)| !block_bits.contains(bit)) {
        let z = checked::<K, ID>(z).broadcast::<S>();
        let set: [u64; MAX_LANES] = core::array::from_fn(|lane| ((first + lane) >> bit & 1) as u64);
        let (set, mut factor) = (S::from_array(set), one.sub(z));
        for (coefficient, z) in factor.0.iter_mut().zip(z.0) {
            *coefficient = z.mul(set).add(coefficient.mul(S::splat(1).sub(set)));
        }
        tile[0] = tile[0].mul(&factor.times_r().multiplier());
    }
    for (bit, z) in coordinates.filter(|(bit, _)| block_bits.contains(bit)) {
        let z = checked::<K, ID>(z).broadcast::<S>().times_r().multiplier();
        let filled = 1 << (bit - block_bits.start);
        for i in 0..filled {
            tile[filled + i] = tile[i].mul(&z);
            tile[i] = tile[i].sub(tile[filled + i]);
        }
    }
}
