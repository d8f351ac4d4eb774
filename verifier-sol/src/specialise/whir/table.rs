//! The table of vectors behind WHIR's software kernels. `Workspace.tabulate` explains its format.

use minijinja::{Value, context};

use super::tiles::TILE_VARIABLES;
use crate::specialise::memory::Region;

/// Horner's rule over the blocks reduces after this many, which keeps its sum below 2^192.
const BLOCKS_PER_REDUCTION: usize = 4;

/// The blocks that hold this many vectors.
pub fn blocks(vectors: usize) -> usize {
    vectors.div_ceil(8)
}

/// A word for each coefficient of the even vectors, and of the odd ones.
pub fn block_bytes(degree: usize) -> usize {
    64 * degree
}

/// What the templates know of a table of `blocks` blocks.
pub fn context(region: &Region, degree: usize, blocks: usize) -> Value {
    let half = |half: usize| (0..degree).map(|i| region.word(half * degree + i)).collect::<Value>();
    let words = (0..blocks).map(|block| Value::from_iter([half(2 * block), half(2 * block + 1)]));

    // Four vectors give two words at a time. Vector v's pair of coefficients moves to lane v.
    let pairs = (0..degree).step_by(2).map(|i| {
        let rises = (0..4).map(|vector| 64 * (vector + i as isize / 2 - 3));
        let second = (i + 1 < degree).then_some(32 * (i + 1));
        context! { rises => rises.collect::<Value>(), first => 32 * i, second }
    });

    // A stream has an element for each weight of a tile, and a word to spare at both ends.
    let stream_bytes = ((4 * degree) << TILE_VARIABLES) + 64;
    let streams = (0..degree).map(|i| {
        context! { start => i * stream_bytes, even => 32 * i, odd => 32 * (degree + i) }
    });
    context! {
        words => words.collect::<Value>(),
        block_bytes => block_bytes(degree),
        half_bytes => block_bytes(degree) / 2,
        pairs => pairs.collect::<Value>(),
        streams => streams.collect::<Value>(),
    }
}

/// For each step of Horner's rule over `blocks` blocks, outermost first, whether it reduces mod p.
pub fn reductions(blocks: usize) -> Vec<bool> {
    (1..blocks).map(|block| block % BLOCKS_PER_REDUCTION == 0).collect()
}

#[cfg(test)]
mod tests {
    use alloy_primitives::U256;

    use super::*;

    #[test]
    fn horners_rule_stays_within_its_bound() {
        let (scalar, inner_product) = (U256::from(1_u32 << 31), U256::from(u64::MAX));
        for blocks in 1..=16 {
            let sum = reductions(blocks).into_iter().rev().fold(inner_product, |sum, reduces| {
                assert!(sum.bit_len() <= 192);
                inner_product + if reduces { scalar } else { sum * scalar }
            });
            // The odd powers take one more factor.
            assert!((sum * scalar).bit_len() <= 192, "{blocks}");
        }
    }
}
