//! The gas formula.

use crate::shape::Shape;

/// The price of one operation in one field with one value of `flags`:
///
/// ```text
/// gas = ceil((base + item·w + row·m + cell·w·m) / 1000)
/// ```
///
/// `w` is [`Shape::width`]. The four terms are in thousandths of a gas, as a product of two
/// 31-bit values is worth less than one gas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Price {
    terms: [u64; 4],
}

impl Price {
    /// A price from its base, item, row and cell terms, in thousandths of a gas.
    pub const fn from_milligas(terms: [u64; 4]) -> Self {
        Self { terms }
    }

    /// The base, item, row and cell terms, in thousandths of a gas.
    pub const fn milligas(&self) -> [u64; 4] {
        self.terms
    }

    /// How often a call pays the base, item, row and cell terms.
    #[inline]
    pub fn counts(shape: &Shape) -> [u64; 4] {
        let (width, m) = (shape.width() as u64, shape.m() as u64);
        [1, width, m, width * m]
    }

    /// What a call of this shape costs.
    #[inline]
    pub fn gas(&self, shape: &Shape) -> u64 {
        self.gas_for(Self::counts(shape))
    }

    #[inline(always)]
    pub(crate) fn gas_for(&self, counts: [u64; 4]) -> u64 {
        let terms = self.terms.iter().zip(counts);
        match terms.fold(0u64, |sum, (term, count)| sum.saturating_add(term.saturating_mul(count)))
        {
            u64::MAX => u64::MAX,
            milligas => milligas.saturating_add(999) / 1000,
        }
    }
}
