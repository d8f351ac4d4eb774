//! Field arithmetic with one element in each lane.
//!
//! R is 2^32. A product comes out divided by R, as in Montgomery's method. Operands are not brought
//! into Montgomery form as they are read: each kernel cancels the factors where that is cheapest.

// Iterators and closures here would not always take on the caller's instruction set.
#![allow(clippy::needless_range_loop)]

use super::lanes::{Lanes, MAX_LANES};
use crate::field::{Field, Modulus};

/// Arithmetic modulo the prime of the field `ID`.
pub(super) struct Prime<const ID: u16>;

impl<const ID: u16> Prime<ID> {
    pub const FIELD: Field = Field::from_id(ID).expect("ids come from the table of fields");
    pub const P: u64 = Self::FIELD.prime() as u64;
    pub const R: u64 = (1 << 32) % Self::P;
    pub const R2: u64 = Self::R * Self::R % Self::P;
    /// -1/p modulo R: the units modulo 2^32 have an order that divides 2^30.
    const MINUS_INVERSE: u64 = (Self::P as u32).wrapping_pow((1 << 30) - 1).wrapping_neg() as u64;

    /// R to this power, modulo p.
    pub fn power_of_r(exponent: usize) -> u64 {
        (0..usize::BITS - exponent.leading_zeros()).rev().fold(1, |power, bit| {
            let square = power * power % Self::P;
            if exponent >> bit & 1 == 1 { square * Self::R % Self::P } else { square }
        })
    }

    /// Shrinks any 64-bit value, modulo p, so far that four more products fit beside it.
    #[inline(always)]
    pub fn fold<S: Lanes>(x: S) -> S {
        const {
            let folded = u32::MAX as u128 * (Self::R as u128 + 1);
            assert!(folded + 4 * (Self::P as u128 - 1).pow(2) < 1 << 64);
            assert!(folded * (MAX_LANES as u128) < 1 << 64, "the lanes can be added up");
        }
        x.high().mul(S::splat(Self::R)).add(x.low())
    }

    /// x/R modulo p, for x < p·R.
    #[inline(always)]
    fn divide<S: Lanes>(x: S) -> S {
        let multiple = x.mul(S::splat(Self::MINUS_INVERSE)).mul(S::splat(Self::P));
        Self::trim(x.add(multiple).high())
    }

    /// x modulo p, for x < 2p.
    #[inline(always)]
    fn trim<S: Lanes>(x: S) -> S {
        x.min_low(x.sub(S::splat(Self::P)))
    }

    /// a·b/R.
    #[inline(always)]
    pub fn mul<S: Lanes>(a: S, b: S) -> S {
        Self::divide(a.mul(b))
    }

    #[inline(always)]
    fn add<S: Lanes>(a: S, b: S) -> S {
        Self::trim(a.add(b))
    }

    #[inline(always)]
    fn sub<S: Lanes>(a: S, b: S) -> S {
        Self::trim(a.add(S::splat(Self::P)).sub(b))
    }

    /// a·w for a constant w.
    #[inline(always)]
    pub fn times<S: Lanes>(a: S, w: u64) -> S {
        match w {
            2 => Self::add(a, a),
            3 if S::COUNT == 1 => S::splat(a.low().to_array()[0] * 3 % Self::P),
            3 => Self::add(Self::add(a, a), a),
            _ if w == Self::P - 1 => Self::sub(S::splat(0), a),
            _ => Self::mul(a, S::splat(w * Self::R % Self::P)),
        }
    }
}

/// The canonical coefficients of an element in each lane.
#[derive(Clone, Copy)]
pub(super) struct Element<S, const K: usize, const ID: u16>(pub [S; K]);

/// An element times each member of the basis, so that a product with it needs no modulus.
pub(super) struct Multiplier<S, const K: usize>([[S; K]; K]);

/// A sum of products, with 64 bits to a coefficient.
#[derive(Clone, Copy)]
pub(super) struct Sum<S, const K: usize, const ID: u16>(pub [S; K]);

impl<S: Lanes, const K: usize, const ID: u16> Element<S, K, ID> {
    /// An element of the prime field.
    #[inline(always)]
    pub fn constant(value: S) -> Self {
        let mut coefficients = [S::splat(0); K];
        coefficients[0] = value;
        Self(coefficients)
    }

    /// Puts ones into the lanes from `count` on, which must be zero.
    #[inline(always)]
    pub fn pad_with_ones(mut self, count: usize) -> Self {
        if count < S::COUNT {
            let mut ones = [1; MAX_LANES];
            ones[..count].fill(0);
            self.0[0] = self.0[0].or(S::from_array(ones));
        }
        self
    }

    #[inline(always)]
    pub fn add(mut self, other: Self) -> Self {
        for k in 0..K {
            self.0[k] = Prime::<ID>::add(self.0[k], other.0[k]);
        }
        self
    }

    #[inline(always)]
    pub fn sub(mut self, other: Self) -> Self {
        for k in 0..K {
            self.0[k] = Prime::<ID>::sub(self.0[k], other.0[k]);
        }
        self
    }

    /// self·s/R for s in the prime field.
    #[inline(always)]
    pub fn scale(mut self, s: S) -> Self {
        for k in 0..K {
            self.0[k] = Prime::<ID>::mul(self.0[k], s);
        }
        self
    }

    /// self·R.
    #[inline(always)]
    pub fn times_r(self) -> Self {
        self.scale(S::splat(Prime::<ID>::R2))
    }

    /// self·other/R.
    #[inline(always)]
    pub fn mul(self, other: &Multiplier<S, K>) -> Self {
        Sum::zero().add_product(self, other).divide()
    }

    #[inline(always)]
    pub fn multiplier(self) -> Multiplier<S, K> {
        let mut rows = [self.0; K];
        for i in 1..K {
            rows[i] = match const { Prime::<ID>::FIELD.modulus() } {
                Modulus::Binomial(w) => {
                    let mut row = Self::rotate(rows[i - 1], 1);
                    row[0] = Prime::<ID>::times(row[0], w.into());
                    row
                }
                // X^5 = 1 - X^2.
                Modulus::Trinomial => {
                    let mut row = Self::rotate(rows[i - 1], 1);
                    row[2] = Prime::<ID>::sub(row[2], row[0]);
                    row
                }
                // Times u, where u^2 = 2 + i.
                Modulus::Tower if i == 2 => {
                    let mut row = Self::rotate(rows[0], 2);
                    let (re, im) = (row[0], row[1]);
                    row[0] = Prime::<ID>::sub(Prime::<ID>::times(re, 2), im);
                    row[1] = Prime::<ID>::add(Prime::<ID>::times(im, 2), re);
                    row
                }
                // Times i.
                Modulus::Tower => {
                    let mut row = rows[i - 1];
                    for k in 0..K / 2 {
                        row.swap(2 * k, 2 * k + 1);
                        row[2 * k] = Prime::<ID>::sub(S::splat(0), row[2 * k]);
                    }
                    row
                }
            };
        }
        Multiplier(rows)
    }

    #[inline(always)]
    fn rotate(row: [S; K], by: usize) -> [S; K] {
        let mut rotated = row;
        for k in 0..K {
            rotated[(k + by) % K] = row[k];
        }
        rotated
    }
}

impl<S: Lanes, const K: usize, const ID: u16> Sum<S, K, ID> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self([S::splat(0); K])
    }

    #[inline(always)]
    pub fn fold(mut self) -> Self {
        for k in 0..K {
            self.0[k] = Prime::<ID>::fold(self.0[k]);
        }
        self
    }

    /// Adds a·s for s in the prime field. There is room for four of these after a fold.
    #[inline(always)]
    pub fn add_scaled(mut self, a: [S; K], s: S) -> Self {
        for k in 0..K {
            self.0[k] = self.0[k].add(a[k].mul(s));
        }
        self
    }

    /// Adds a·b.
    #[inline(always)]
    pub fn add_product(mut self, a: Element<S, K, ID>, b: &Multiplier<S, K>) -> Self {
        // Unrolled, so that the multiplier stays in registers.
        macro_rules! terms {
            ($($i:literal)*) => {$(
                if let (Some(&row), Some(&coefficient)) = (b.0.get($i), a.0.get($i)) {
                    self = if $i & 3 == 0 { self.fold() } else { self }.add_scaled(row, coefficient);
                }
            )*};
        }
        terms!(0 1 2 3 4 5 6 7);
        self
    }

    /// The sum, divided by R.
    #[inline(always)]
    pub fn divide(self) -> Element<S, K, ID> {
        let mut coefficients = self.fold().0;
        for k in 0..K {
            coefficients[k] = Prime::<ID>::divide(coefficients[k]);
        }
        Element(coefficients)
    }

    /// The sum in each lane.
    #[inline(always)]
    pub fn reduce(self) -> Element<S, K, ID> {
        // One lane can divide by p; a vector cannot.
        if S::COUNT == 1 { self.total().broadcast() } else { self.divide().times_r() }
    }

    /// The sum over all lanes.
    #[inline(always)]
    pub fn total(self) -> Element<u64, K, ID> {
        let sums = if S::COUNT == 1 { self } else { self.fold() };
        let mut coefficients = [0; K];
        for k in 0..K {
            coefficients[k] = sums.0[k].to_array().iter().sum::<u64>() % Prime::<ID>::P;
        }
        Element(coefficients)
    }
}

impl<const K: usize, const ID: u16> Element<u64, K, ID> {
    /// The same element in every lane.
    #[inline(always)]
    pub fn broadcast<S: Lanes>(self) -> Element<S, K, ID> {
        let mut coefficients = [S::splat(0); K];
        for k in 0..K {
            coefficients[k] = S::splat(self.0[k]);
        }
        Element(coefficients)
    }
}
