//! The points at which codewords are evaluated: the span of a Cantor basis.
//!
//! The map x² + x takes each vector of that basis to the one before, so it takes point i to point
//! i / 2. It does here what squaring does in a multiplicative domain.

use std::sync::LazyLock;

use p3_binary_field::{Ghash128, TowerLevel};

use crate::element::Element;
use crate::linear::subset_sums;

/// A query index has at most this many bits.
pub const MAX_DEPTH: usize = 28;

static POINTS: LazyLock<[[Element; 256]; 4]> = LazyLock::new(|| {
    let vector = |i| Element::new(Ghash128::cantor_basis(i).to_repr());
    [0, 8, 16, 24].map(|first| subset_sums(&Vec::from_iter((first..first + 8).map(vector))))
});

/// The point of the row with this index, which is below 2^32. It is the same in a tree of any depth.
#[inline]
pub fn domain_point(index: usize) -> Element {
    let terms = POINTS.iter().zip((index as u32).to_le_bytes());
    terms.fold(Element::new(0), |sum, (table, byte)| sum + table[usize::from(byte)])
}

/// What each of a polynomial's variables stands for in a row, the top one first.
pub fn coordinates(index: usize, variables: usize) -> impl Iterator<Item = Element> {
    (0..variables).rev().map(move |bit| domain_point(index >> bit))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This makes variable j a polynomial of degree 2^j in the point, and so the code Reed-Solomon.
    #[test]
    fn the_square_plus_the_point_halves_its_index() {
        assert_eq!(domain_point(1), Element::new(1));
        for index in (0..MAX_DEPTH).map(|bit| 1 << bit) {
            let point = domain_point(index);
            assert_eq!(point * point + point, domain_point(index / 2));
        }
    }
}
