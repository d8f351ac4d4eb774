//! Carry-less products from integer ones. Prices rest on these, and no operand changes their time.

use super::halves::{Halves, Job};

/// Every fourth bit.
const SPARSE: u128 = u128::MAX / 15;

#[inline(never)]
pub fn run<J: Job>(job: J) -> J::Output {
    job.run::<u128>()
}

/// In an integer product of two words that keep every fourth bit, a column's carries fall into the
/// three unused bits above it, and its lowest bit is the sum modulo 2.
///
/// Four bits count only to 15, so the top four bits of `a` stay out of that. Their product with a
/// sparse word is copies of them that do not overlap.
#[inline(always)]
fn carryless(a: u64, b: u64) -> u128 {
    let sparse = |word: u64, offset: usize| u128::from(word & (SPARSE as u64) << offset);
    let (top, rest) = (a & 0xf << 60, a & !(0xf << 60));
    let mut product = 0;
    for offset in 0..4 {
        let mut columns = 0;
        for i in 0..4 {
            columns ^= sparse(rest, i) * sparse(b, (offset + 4 - i) % 4);
        }
        product ^= (columns & SPARSE << offset) ^ (u128::from(top) * sparse(b, offset));
    }
    product
}

/// A square has the same bits, twice as far apart.
#[inline(always)]
fn spread(half: u32) -> u128 {
    let mut bits = u64::from(half);
    for distance in [16, 8, 4, 2, 1] {
        bits = (bits | bits << distance) & (u64::MAX / ((1 << distance) + 1));
    }
    bits.into()
}

impl Halves for u128 {
    #[inline(always)]
    fn new(bits: u128) -> Self {
        bits
    }

    #[inline(always)]
    fn bits(self) -> u128 {
        self
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }

    #[inline(always)]
    fn swap(self) -> Self {
        self.rotate_left(64)
    }

    #[inline(always)]
    fn lows(self, other: Self) -> Self {
        u128::from(self as u64) | other << 64
    }

    #[inline(always)]
    fn shift_up(self) -> Self {
        self << 1
    }

    #[inline]
    fn mul_low(self, other: Self) -> Self {
        carryless(self as u64, other as u64)
    }

    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        self.swap().mul_low(other.swap())
    }

    #[inline(always)]
    fn high_times<const BITS: u8>(self) -> Self {
        let mut product = 0;
        for bit in 0..8 {
            if BITS >> bit & 1 == 1 {
                product ^= self >> 64 << bit;
            }
        }
        product
    }

    #[inline(always)]
    fn squares(self) -> [Self; 2] {
        let square = |half: u128| spread(half as u32) | spread((half >> 32) as u32) << 64;
        [square(self), square(self >> 64)]
    }
}
