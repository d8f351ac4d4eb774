//! What a kernel needs of a vector unit, and the unit of one lane.

use alloc::vec::Vec;

use crate::call::Call;
use crate::encoding::WORD;
use crate::error::Error;

/// The most lanes that a unit has.
pub const MAX_LANES: usize = 8;

/// One operation in one field. It must be inlined, to take on its caller's instruction set.
pub(super) trait Kernel {
    fn run<S: Lanes>(call: Call<'_>) -> Result<Vec<u8>, Error>;
}

/// A vector of 64-bit lanes. Arithmetic wraps, as it also runs on operands that are later refused.
pub(super) trait Lanes: Copy {
    const COUNT: usize;

    /// Runs a kernel with this unit's instructions enabled.
    fn run<K: Kernel>(call: Call<'_>) -> Result<Vec<u8>, Error>;

    fn splat(value: u64) -> Self;
    /// Takes the first `COUNT` values.
    fn from_array(values: [u64; MAX_LANES]) -> Self;
    /// Pads with zeros.
    fn to_array(self) -> [u64; MAX_LANES];

    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    /// The full product of the low halves.
    fn mul(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    /// Shifts right by 32 bits.
    fn high(self) -> Self;
    /// Shifts left by 32 bits.
    fn raise(self) -> Self;
    /// The lesser low half. `self` must have no high half.
    fn min_low(self, other: Self) -> Self;
    /// A vector that has a half of `p` or more exactly if `self` or `values` has one.
    fn note(self, values: Self, p: u64) -> Self;
    /// Reverses the bytes of each half.
    fn swap_bytes(self) -> Self;

    /// Lane `i` of the result's vector `j` is the little-endian quarter `j` of row `i`. The rows lie
    /// `stride` bytes apart, and are padded with zeros from `size` bytes, a multiple of 4, to 32.
    fn load_rows(bytes: &[u8], stride: usize, size: usize) -> [Self; 4];
    /// The inverse of [`load_rows`](Self::load_rows) for adjacent rows of 32 bytes.
    fn store_rows(quarters: [Self; 4], bytes: &mut [u8]);
    /// Loads adjacent little-endian values of 4 bytes into the low halves.
    fn load_halves(bytes: &[u8]) -> Self;

    #[inline(always)]
    fn low(self) -> Self {
        self.and(Self::splat(u32::MAX.into()))
    }
}

/// A unit of four lanes, seen as the eight halves of one word.
pub(super) trait Halves: Lanes {
    fn from_halves(halves: [u32; 8]) -> Self;
    /// Loads the first 32 bytes.
    fn load(bytes: &[u8]) -> Self;
    fn to_bytes(self) -> [u8; WORD];

    /// Half `i` of the result is half `sources[i]`.
    fn shuffle(self, sources: [u32; 8]) -> Self;
    /// Whether some half is greater than that of `limits`.
    fn exceeds(self, limits: Self) -> bool;
    /// Each half modulo that of `p`, which must be more than half of it.
    fn trim(self, p: Self) -> Self;

    /// The sums modulo `p` of halves below it. As p < 2^31, none carries into its neighbour.
    #[inline(always)]
    fn plus(self, other: Self, p: Self) -> Self {
        self.add(other).trim(p)
    }

    /// Their differences.
    #[inline(always)]
    fn minus(self, other: Self, p: Self) -> Self {
        self.add(p.sub(other)).trim(p)
    }
}

impl Lanes for u64 {
    const COUNT: usize = 1;

    #[inline(never)]
    fn run<K: Kernel>(call: Call<'_>) -> Result<Vec<u8>, Error> {
        K::run::<Self>(call)
    }

    #[inline(always)]
    fn splat(value: u64) -> Self {
        value
    }

    #[inline(always)]
    fn from_array(values: [u64; MAX_LANES]) -> Self {
        values[0]
    }

    #[inline(always)]
    fn to_array(self) -> [u64; MAX_LANES] {
        [self, 0, 0, 0, 0, 0, 0, 0]
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.low() * other.low()
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self & other
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self | other
    }

    #[inline(always)]
    fn high(self) -> Self {
        self >> 32
    }

    #[inline(always)]
    fn raise(self) -> Self {
        self << 32
    }

    #[inline(always)]
    fn min_low(self, other: Self) -> Self {
        (self as u32).min(other as u32).into()
    }

    #[inline(always)]
    fn note(self, values: Self, p: u64) -> Self {
        const HALVES: u64 = 1 << 32 | 1;
        let raised = values.wrapping_add(((1 << 31) - p) * HALVES);
        self | ((values | raised) & (HALVES << 31))
    }

    #[inline(always)]
    fn swap_bytes(self) -> Self {
        u64::swap_bytes(self).rotate_left(32)
    }

    #[inline(always)]
    fn load_rows(bytes: &[u8], _: usize, size: usize) -> [Self; 4] {
        let mut row = [[0; 8]; 4];
        row.as_flattened_mut()[..size].copy_from_slice(&bytes[..size]);
        row.map(u64::from_le_bytes)
    }

    #[inline(always)]
    fn store_rows(quarters: [Self; 4], bytes: &mut [u8]) {
        bytes[..WORD].copy_from_slice(quarters.map(u64::to_le_bytes).as_flattened());
    }

    #[inline(always)]
    fn load_halves(bytes: &[u8]) -> Self {
        Self::load_rows(bytes, 4, 4)[0]
    }
}
