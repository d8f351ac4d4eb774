//! The two ways to write an element. They share the products of halves, and differ in the reduction.

use super::halves::Halves;

/// x^128 = x^7 + x^2 + x + 1.
const GHASH_TAIL: u8 = 0x87;
/// Y^64 = Y^4 + Y^3 + Y + 1.
const MULFIELD_TAIL: u8 = 0x1b;

/// What the bits of an element of GF(2^128) mean. In both, a sum is XOR and 1 is the integer 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// Bit j is the coefficient of x^j, modulo x^128 + x^7 + x^2 + x + 1. AES-GCM has this modulus,
    /// and writes the bits in the opposite order.
    Ghash,
    /// `a | b << 64` is a + bX, modulo X^2 + YX + 1. In `a` and `b`, bit j is the coefficient of Y^j,
    /// modulo Y^64 + Y^4 + Y^3 + Y + 1.
    Mulfield,
}

/// Karatsuba's three products of halves. The reduction is linear, so a sum of these needs only one.
#[derive(Clone, Copy)]
pub struct Unreduced<H> {
    low: H,
    high: H,
    /// (a.low + a.high)(b.low + b.high).
    sums: H,
}

impl<H: Halves> Unreduced<H> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self { low: H::new(0), high: H::new(0), sums: H::new(0) }
    }

    /// This, plus a·b.
    #[inline(always)]
    pub fn plus(self, a: H, b: H) -> Self {
        Self {
            low: self.low.xor(a.mul_low(b)),
            high: self.high.xor(a.mul_high(b)),
            sums: self.sums.xor(a.xor(a.swap()).mul_low(b.xor(b.swap()))),
        }
    }
}

impl Basis {
    #[inline(always)]
    pub(crate) fn reduce<H: Halves>(self, Unreduced { low, high, sums }: Unreduced<H>) -> H {
        let middle = sums.xor(low).xor(high);
        match self {
            // low + x^64·(middle + x^64·high)
            Self::Ghash => low.xor(times_x64(middle.xor(times_x64(high)))),
            // low + middle·X + high·(YX + 1). A product of halves has 127 bits, so the shift loses none.
            Self::Mulfield => subfield(low.xor(high)).lows(subfield(middle.xor(high.shift_up()))),
        }
    }

    #[inline(always)]
    pub(crate) fn product<H: Halves>(self, a: H, b: H) -> H {
        self.reduce(Unreduced::zero().plus(a, b))
    }

    #[inline(always)]
    pub(crate) fn square<H: Halves>(self, a: H) -> H {
        let [low, high] = a.squares();
        self.reduce(Unreduced { low, high, sums: low.xor(high) })
    }

    /// a^(2^128 - 2), which is 1/a unless a is zero. Itoh and Tsujii's chain takes 127 squares and
    /// 12 products, whatever a is.
    #[inline(always)]
    pub(crate) fn inverse<H: Halves>(self, a: H) -> H {
        // power = a^(2^ones - 1)
        let (mut power, mut ones) = (a, 1);
        while ones < 127 {
            let mut shifted = power;
            for _ in 0..ones {
                shifted = self.square(shifted);
            }
            power = self.product(self.square(self.product(shifted, power)), a);
            ones = 2 * ones + 1;
        }
        self.square(power)
    }
}

/// a·x^64 in GHASH's basis.
#[inline(always)]
fn times_x64<H: Halves>(a: H) -> H {
    H::new(0).lows(a).xor(a.high_times::<GHASH_TAIL>())
}

/// A polynomial in Y, reduced into the low half. Folding the high half down leaves four bits there.
#[inline(always)]
fn subfield<H: Halves>(a: H) -> H {
    let folded = a.high_times::<MULFIELD_TAIL>();
    a.xor(folded).xor(folded.high_times::<MULFIELD_TAIL>())
}
