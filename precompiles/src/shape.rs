//! The wire format: what an input holds, known from its length and its header alone.

use alloc::vec::Vec;

use crate::encoding::{COEFFICIENT, Encoding, HEADER, WORD};
use crate::error::Error;
use crate::field::Field;
use crate::layout::{Layout, Results};
use crate::operation::Operation;

const MAX_M: usize = 1024;
const MAX_CELLS: usize = 65_536;

/// A call without its operands. It fixes the input's layout and the gas.
///
/// An input is the header, an optional addend, `n` items, and `m` rows or points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    operation: Operation,
    field: Field,
    flags: u32,
    n: usize,
    m: usize,
}

impl Shape {
    /// Checks a shape against the specification. Single operations have `n = 1`, and operations
    /// with no rows or points have `m = 0`.
    #[inline(always)]
    pub fn new(
        operation: Operation,
        field: Field,
        flags: u32,
        n: usize,
        m: usize,
    ) -> Result<Self, Error> {
        operation.address(field).ok_or(Error::Field)?;
        if !operation.takes(flags, field) {
            return Err(Error::Flags);
        }
        let shape = Self { operation, field, flags, n, m };
        let (least, most) = shape.layout().sizes;
        let most_m = if operation.has_rows() { MAX_M } else { 0 };
        if n < least || n > most || m > most_m || m * shape.width() > MAX_CELLS {
            return Err(Error::Size);
        }
        Ok(shape)
    }

    /// Reads the shape of a call to `address`, in constant time.
    #[inline(always)]
    pub fn parse(address: u16, input: &[u8]) -> Result<Self, Error> {
        let (operation, field) = Operation::at(address).ok_or(Error::NoPrecompile)?;
        if let Some(field) = field {
            let item = Self { operation, field, flags: 0, n: 1, m: 0 }.item_size();
            let shape = Self::new(operation, field, 0, input.len() / item, 0).ok();
            shape.filter(|shape| shape.n * item == input.len()).ok_or(Error::Length)
        } else {
            let &[f0, f1, n0, n1, g0, g1, g2, g3] = input.first_chunk().ok_or(Error::Length)?;
            let field = Field::from_id(u16::from_be_bytes([f0, f1])).ok_or(Error::Field)?;
            let (n, flags) = (u16::from_be_bytes([n0, n1]), u32::from_be_bytes([g0, g1, g2, g3]));
            let rowless = Self::new(operation, field, flags, n.into(), 0)?;
            let rest = input.len().checked_sub(rowless.input_size()).ok_or(Error::Length)?;
            match rowless.row_size() {
                _ if rest == 0 => Ok(rowless),
                row if !rest.is_multiple_of(row) => Err(Error::Length),
                row => Self::new(operation, field, flags, n.into(), rest / row),
            }
        }
    }

    /// What the call computes.
    #[inline]
    pub const fn operation(&self) -> Operation {
        self.operation
    }

    /// The field that it computes in.
    #[inline]
    pub const fn field(&self) -> Field {
        self.field
    }

    /// The header's flags.
    #[inline]
    pub const fn flags(&self) -> u32 {
        self.flags
    }

    /// The number of items.
    #[inline]
    pub const fn n(&self) -> usize {
        self.n
    }

    /// The number of rows or points.
    #[inline]
    pub const fn m(&self) -> usize {
        self.m
    }

    /// The number of terms in each result: `2^n` for a multilinear `MAT_VEC`, otherwise `n`.
    #[inline]
    pub fn width(&self) -> usize {
        if self.layout().exponential { 1 << self.n } else { self.n }
    }

    /// The address to call.
    pub const fn address(&self) -> u16 {
        self.operation.address(self.field).expect("checked when the shape was made")
    }

    /// The input's length in bytes.
    #[inline]
    pub fn input_size(&self) -> usize {
        self.items_offset() + self.n * self.item_size() + self.m * self.row_size()
    }

    /// The output's length in bytes: a word for each result.
    #[inline]
    pub fn output_size(&self) -> usize {
        let results = match self.layout().results {
            Results::Each => self.n,
            Results::One => 1,
            Results::Points(_) | Results::Rows(_) => self.m,
        };
        results * self.field.word_size()
    }

    /// The encodings of the operands, in the order of the input.
    pub fn operands(&self) -> impl Iterator<Item = Encoding> + use<> {
        let (item, (entry, entries)) = (self.layout().item, self.row());
        core::iter::repeat_n(Encoding::Word, self.layout().addend.into())
            .chain(item.iter().copied().cycle().take(self.n * item.len()))
            .chain(core::iter::repeat_n(entry, self.m * entries))
    }

    /// Builds an input: the header, then each operand with the coefficients that `fill` puts into
    /// a slice of zeros.
    pub fn encode(&self, mut fill: impl FnMut(&mut [u32])) -> Vec<u8> {
        let mut input = Vec::with_capacity(self.input_size());
        if self.operation.is_generic() {
            input.extend(self.field.id().to_be_bytes());
            input.extend((self.n as u16).to_be_bytes());
            input.extend(self.flags.to_be_bytes());
        }
        for encoding in self.operands() {
            let coefficients = &mut [0; WORD / COEFFICIENT][..encoding.coefficients(self.field)];
            fill(coefficients);
            encoding.write(self.field, coefficients, &mut input);
        }
        input
    }

    #[inline]
    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    #[inline]
    fn layout(&self) -> &'static Layout {
        self.operation.layout(self.flags)
    }

    /// Where the first item starts.
    #[inline]
    pub(crate) fn items_offset(&self) -> usize {
        usize::from(self.operation.is_generic()) * HEADER
            + usize::from(self.layout().addend) * self.field.word_size()
    }

    #[inline]
    pub(crate) fn item_size(&self) -> usize {
        self.layout().item_size(self.field)
    }

    /// The encoding and the number of the operands in one row. A point is a row of one.
    #[inline]
    fn row(&self) -> (Encoding, usize) {
        match self.layout().results {
            Results::Each | Results::One => (Encoding::Word, 0),
            Results::Points(point) => (point, 1),
            Results::Rows(entry) => (entry, self.width()),
        }
    }

    #[inline]
    pub(crate) fn row_size(&self) -> usize {
        let (entry, entries) = self.row();
        entries * entry.size(self.field)
    }
}
