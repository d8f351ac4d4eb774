//! Maps that are linear over GF(2), as a table for each byte.

use std::array::from_fn;

use crate::element::Element;

/// The sum of each subset of up to eight elements, by the byte that selects it.
pub fn subset_sums(elements: &[Element]) -> [Element; 256] {
    let mut sums = [Element::new(0); 256];
    for (bit, &element) in elements.iter().enumerate() {
        for byte in 0..1 << bit {
            sums[1 << bit | byte] = sums[byte] + element;
        }
    }
    sums
}

/// A map from 128 bits to 128 bits.
pub struct LinearMap(Vec<[Element; 256]>);

impl LinearMap {
    /// The map that takes bit j to `image(j)`.
    pub fn new(image: impl FnMut(usize) -> Element) -> Self {
        Self(from_fn::<_, 128, _>(image).chunks(8).map(subset_sums).collect())
    }

    #[inline]
    pub fn apply(&self, bits: u128) -> Element {
        let terms = self.0.iter().zip(bits.to_le_bytes());
        terms.fold(Element::new(0), |sum, (table, byte)| sum + table[usize::from(byte)])
    }

    /// The inverse of a bijection, by elimination.
    pub fn inverse(&self) -> Self {
        let mut pairs: [_; 128] = from_fn(|j| (self.apply(1 << j).bits(), 1_u128 << j));
        for bit in 0..128 {
            let has_bit = |pair: &(u128, u128)| pair.0 >> bit & 1 == 1;
            let pivot = pairs[bit..].iter().position(has_bit).expect("the map is a bijection");
            pairs.swap(bit, bit + pivot);
            let (image, source) = pairs[bit];
            for (_, pair) in pairs.iter_mut().enumerate().filter(|(j, p)| *j != bit && has_bit(p)) {
                *pair = (pair.0 ^ image, pair.1 ^ source);
            }
        }
        Self::new(|bit| Element::new(pairs[bit].1))
    }
}
