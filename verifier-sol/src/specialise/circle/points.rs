//! The tables of `Points.sol`, from which a query's point is a product of a few entries.

use alloy_primitives::hex;
use extfield_precompiles::Field;
use minijinja::{Value, context};

/// The index bits that one table covers.
const WINDOW_BITS: usize = 6;
/// An entry is x and y, four bytes each.
const LOG_ENTRY_BYTES: usize = 3;
/// The kernel reduces only once, with a bias that outweighs a product of this many entries.
const MAX_WINDOWS: usize = 4;

/// What the template knows of the points of a tree of this depth, for `folds` folds.
pub fn context(generators: &[[u32; 2]], depth: usize, folds: usize) -> Value {
    let tables = tables(generators, depth);
    assert!(tables.len() <= MAX_WINDOWS, "a depth of {depth} would overflow the kernel");
    let windows = (0..tables.len()).map(|i| {
        let (start, shift) = lookup(i);
        // A `bytes` value starts with its length.
        context! { start => 32 + start, shift }
    });
    context! {
        lines => tables.concat().chunks(6).map(line).collect::<Vec<_>>(),
        windows => windows.collect::<Value>(),
        mask => format!("{:#x}", ((1 << WINDOW_BITS) - 1) << LOG_ENTRY_BYTES),
        inverse_bytes => 32 * folds,
    }
}

/// Where table `i` starts, and how far right an index moves to become an offset in it. The index's
/// lowest bit is in no table.
fn lookup(i: usize) -> (usize, isize) {
    (
        i << (WINDOW_BITS + LOG_ENTRY_BYTES),
        (1 + i * WINDOW_BITS) as isize - LOG_ENTRY_BYTES as isize,
    )
}

/// Bit k of a pair's index stands for the generator of order 2^(k + 1), and the first table also
/// holds the coset's shift. The circle's group law is the product in CM31.
fn tables(generators: &[[u32; 2]], depth: usize) -> Vec<Vec<Vec<u32>>> {
    let tables = generators[1..depth].chunks(WINDOW_BITS).enumerate().map(|(i, window)| {
        let mut table = vec![generators[if i == 0 { depth + 1 } else { 0 }].to_vec()];
        for generator in window {
            let moved: Vec<_> =
                table.iter().map(|point| Field::Cm31.mul(point, generator)).collect();
            table.extend(moved);
        }
        table
    });
    tables.collect()
}

fn line(points: &[Vec<u32>]) -> String {
    points.concat().into_iter().map(|coordinate| hex::encode(coordinate.to_be_bytes())).collect()
}

#[cfg(test)]
mod tests {
    use extfield_protocol::circle::{Parameters, Stark};

    use super::*;

    #[test]
    fn the_entries_of_an_index_multiply_to_its_point() {
        for depth in [3, 7, 8, 24] {
            let stark = Stark::new(Parameters::new(depth - 1, 8, 1, 1)).unwrap();
            let generators = stark.constants().generators;
            let tables = tables(&generators, depth);
            let entries = tables.concat();
            for index in [0, 0x55_5555, 0xaa_aaaa, 0xff_ffff].map(|bits| bits % (1_usize << depth))
            {
                let found = (0..tables.len()).map(lookup).fold(vec![1, 0], |x, (start, shift)| {
                    let offset = (index << 8 >> (8 + shift)) & 0x1f8;
                    Field::Cm31.mul(&x, &entries[(start + offset) / 8])
                });
                let bits = (1..depth).filter(|bit| index >> bit & 1 == 1);
                let shift = generators[depth + 1].to_vec();
                assert_eq!(found, bits.fold(shift, |x, bit| Field::Cm31.mul(&x, &generators[bit])));
            }
        }
    }
}
