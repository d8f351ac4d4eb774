//! A paid-for call, cut into its parts, and its result.

use alloc::vec::Vec;

use crate::encoding::HEADER;
use crate::shape::Shape;

/// An input whose length fits its shape. No operand has been checked yet.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub shape: Shape,
    /// `MAC`'s addend, if it has one.
    pub addend: Option<&'a [u8]>,
    /// The `n` items.
    pub items: &'a [u8],
    /// The `m` rows or points.
    pub rows: &'a [u8],
}

impl<'a> Call<'a> {
    /// Cuts the input from which `shape` was parsed.
    #[inline(always)]
    pub fn new(shape: Shape, input: &'a [u8]) -> Self {
        let (head, body) = input.split_at(shape.items_offset());
        let (items, rows) = body.split_at(shape.n() * shape.item_size());
        Self { shape, addend: head.get(HEADER..).filter(|addend| !addend.is_empty()), items, rows }
    }
}

/// The result of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// The results, a word each: 32 bytes, or 16 in a binary field.
    pub bytes: Vec<u8>,
    /// The gas charged.
    pub gas: u64,
}
