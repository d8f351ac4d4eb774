//! How operands are written as bytes.

use alloc::vec::Vec;

use crate::field::Field;

/// The length of a coefficient, and of a base-field value.
pub(crate) const COEFFICIENT: usize = 4;
/// The length of an element with its padding, and of a scalar.
pub(crate) const WORD: usize = 32;
/// The length of an element of a binary field, which has no padding.
pub(crate) const BINARY_WORD: usize = Field::Ghash.word_size();
/// The length of a header: field id (u16), n (u16) and flags (u32), big-endian.
pub(crate) const HEADER: usize = 8;

/// How one operand lies in the input. Coefficients are big-endian u32, in ascending degree.
///
/// In a binary field there are only words and packed elements, and both are a big-endian u128.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// An element's coefficients, then zeros up to 32 bytes.
    Word,
    /// An element's coefficients alone.
    Packed,
    /// A base-field value in 4 bytes.
    Base,
    /// A base-field value as a 32-byte integer.
    Scalar,
}

impl Encoding {
    /// The operand's length in bytes.
    pub const fn size(self, field: Field) -> usize {
        match self {
            Self::Word | Self::Scalar => field.word_size(),
            Self::Packed => COEFFICIENT * field.lanes(),
            Self::Base => COEFFICIENT,
        }
    }

    /// How many coefficients the operand has; in a binary field, how many [lanes](Field::lanes).
    pub const fn coefficients(self, field: Field) -> usize {
        match self {
            Self::Word | Self::Packed => field.lanes(),
            Self::Base | Self::Scalar => 1,
        }
    }

    /// Appends an operand. Missing coefficients are zero, and none is compared with the prime.
    ///
    /// # Panics
    ///
    /// If there are more [`coefficients`](Self::coefficients) than the operand has.
    pub fn write(self, field: Field, coefficients: &[u32], input: &mut Vec<u8>) {
        assert!(coefficients.len() <= self.coefficients(field), "too many coefficients");
        let end = input.len() + self.size(field);
        if self == Self::Scalar {
            input.resize(end - COEFFICIENT, 0);
        }
        input.extend(coefficients.iter().flat_map(|c| c.to_be_bytes()));
        input.resize(end, 0);
    }
}
