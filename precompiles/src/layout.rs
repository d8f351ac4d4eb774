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
    /// How many of an item's operands are words, base-field values and packed elements.
    counts: [u8; 3],
    /// Some operand is a base-field value of 4 bytes.
    pub has_base_operand: bool,
}

impl Layout {
    /// Up to [`MAX_N`] items.
    pub const fn new(item: &'static [Encoding], results: Results) -> Self {
        let (mut counts, mut i) = ([0; 3], 0);
        while i < item.len() {
            match item[i] {
                Encoding::Word | Encoding::Scalar => counts[0] += 1,
                Encoding::Base => counts[1] += 1,
                Encoding::Packed => counts[2] += 1,
            }
            i += 1;
        }
        let has_base_operand = counts[1] > 0
            || matches!(results, Results::Points(Encoding::Base) | Results::Rows(Encoding::Base));
        let sizes = (0, MAX_N);
        Self { item, results, sizes, addend: false, exponential: false, counts, has_base_operand }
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
        let [words, base, packed] = self.counts;
        words as usize * field.word_size()
            + COEFFICIENT * (base as usize + packed as usize * field.lanes())
    }
}
