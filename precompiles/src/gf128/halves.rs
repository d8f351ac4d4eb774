//! What the arithmetic asks of a processor.

/// 128 coefficients over GF(2), as two polynomials of 64: the low half and the high half.
pub trait Halves: Copy {
    fn new(bits: u128) -> Self;

    fn bits(self) -> u128;

    fn xor(self, other: Self) -> Self;

    /// The halves in the other order.
    fn swap(self) -> Self;

    /// This low half, below the other's low half.
    fn lows(self, other: Self) -> Self;

    /// All 128 bits, one place higher.
    fn shift_up(self) -> Self;

    /// The carry-less product of the low halves.
    fn mul_low(self, other: Self) -> Self;

    /// The carry-less product of the high halves.
    fn mul_high(self, other: Self) -> Self;

    /// The carry-less product of the high half and a constant.
    #[inline(always)]
    fn high_times<const BITS: u8>(self) -> Self {
        self.mul_high(Self::new(u128::from(BITS) << 64))
    }

    /// The squares of the low half and of the high half.
    #[inline(always)]
    fn squares(self) -> [Self; 2] {
        [self.mul_low(self), self.mul_high(self)]
    }
}

/// Code that is generic over the processor.
///
/// An instruction is inlined only into a function that enables it. So `run`, and all that it calls
/// with an `H`, is `#[inline(always)]` and has no closures.
pub trait Job {
    type Output;

    fn run<H: Halves>(self) -> Self::Output;
}
