//! Where an operation's operands lie in its input, and how many there may be.

use crate::encoding::{COEFFICIENT, Encoding, WORD};
use crate::field::Field;

/// The most items in a call with a header, unless its operation allows fewer.
pub const MAX_N: usize = 1024;

/// What an operation gives a result for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Results {
    /// Each item.
    Each,
    /// All items together.
    One,
    /// Each of the points that follow the items.
    Points(Encoding),
    /// Each of the rows that follow the items. A row has an entry for each term of its result.
    Rows(Encoding),
}

/// One operation with one value of `flags`.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The operands of one item.
    pub item: &'static [Encoding],
    pub results: Results,
    /// The least and the greatest `n`.
    pub sizes: (usize, usize),
    /// A word comes before the items.
    pub addend: bool,
    /// A result has `2^n` terms, and not `n`.
    pub exponential: bool,
    /// An item's bytes: those that no field changes, and those for each degree of the field.
    item_bytes: (usize, usize),
}

impl Layout {
    /// Up to [`MAX_N`] items.
    pub const fn new(item: &'static [Encoding], results: Results) -> Self {
        let (mut item_bytes, mut i) = ((0, 0), 0);
        while i < item.len() {
            match item[i] {
                Encoding::Word | Encoding::Scalar => item_bytes.0 += WORD,
                Encoding::Base => item_bytes.0 += COEFFICIENT,
                Encoding::Packed => item_bytes.1 += COEFFICIENT,
            }
            i += 1;
        }
        Self { item, results, sizes: (0, MAX_N), addend: false, exponential: false, item_bytes }
    }

    /// Exactly one item.
    pub const fn single(item: &'static [Encoding]) -> Self {
        Self::new(item, Results::Each).sizes(1, 1)
    }

    /// As many items as the gas pays for. The bound keeps the input's length within a usize.
    pub const fn batch(item: &'static [Encoding]) -> Self {
        Self::new(item, Results::Each).sizes(0, usize::MAX / (2 * WORD))
    }

    pub const fn sizes(self, least: usize, most: usize) -> Self {
        Self { sizes: (least, most), ..self }
    }

    pub const fn addend(self, addend: bool) -> Self {
        Self { addend, ..self }
    }

    pub const fn exponential(self) -> Self {
        Self { exponential: true, ..self }
    }

    #[inline]
    pub const fn item_size(&self, field: Field) -> usize {
        self.item_bytes.0 + self.item_bytes.1 * field.degree()
    }
}
