//! An element of GF(2^128), as a field of Plonky3's.
// In characteristic 2 a sum and a difference are both XOR.
#![allow(clippy::suspicious_arithmetic_impl)]

use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use num_bigint::BigUint;
use p3_binary_field::{Gf2, Ghash128, TowerLevel};
use p3_challenger::CanObserve;
use p3_challenger::fs::{TranscriptError, TranscriptField, TypeTag};
use p3_field::op_assign_macros::{
    impl_add_assign, impl_div_methods, impl_mul_methods, impl_sub_assign, ring_sum,
};
use p3_field::{Field, Packable, PrimeCharacteristicRing, RawDataSerializable};
use serde::{Deserialize, Serialize};

/// The bytes of an element.
pub const BYTES: usize = 16;

/// x^128, reduced.
pub const MODULUS: u128 = 0x87;

/// A polynomial modulo x^128 + x^7 + x^2 + x + 1, whose bit j is the coefficient of x^j.
///
/// The arithmetic is that of Plonky3's `Ghash128`, which its protocols do not take as it is.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[repr(transparent)]
pub struct Element(u128);

impl Element {
    /// The element with these coefficients.
    pub const fn new(bits: u128) -> Self {
        Self(bits)
    }

    /// Its coefficients.
    pub const fn bits(self) -> u128 {
        self.0
    }

    #[inline]
    fn ghash(self) -> Ghash128 {
        Ghash128::from_repr(self.0)
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#034x}", self.0)
    }
}

impl fmt::Debug for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Add for Element {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl Sub for Element {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + other
    }
}

impl Neg for Element {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self
    }
}

impl Mul for Element {
    type Output = Self;

    // Without carry-less instructions a product is long, and Plonky3's generics have many.
    #[inline(never)]
    fn mul(self, other: Self) -> Self {
        Self((self.ghash() * other.ghash()).to_repr())
    }
}

impl_add_assign!(Element);
impl_sub_assign!(Element);
impl_mul_methods!(Element);
impl_div_methods!(Element, Element);
ring_sum!(Element);

impl Packable for Element {}

impl PrimeCharacteristicRing for Element {
    type PrimeSubfield = Gf2;

    const ZERO: Self = Self(0);
    const ONE: Self = Self(1);
    const TWO: Self = Self(0);
    const NEG_ONE: Self = Self(1);

    fn from_prime_subfield(bit: Gf2) -> Self {
        Self(bit.is_one().into())
    }
}

impl RawDataSerializable for Element {
    const NUM_BYTES: usize = BYTES;

    fn into_bytes(self) -> impl IntoIterator<Item = u8> {
        self.0.to_be_bytes()
    }
}

impl Field for Element {
    type Packing = Self;

    /// The modulus is primitive.
    const GENERATOR: Self = Self(2);

    fn try_inverse(&self) -> Option<Self> {
        self.ghash().try_inverse().map(|inverse| Self(inverse.to_repr()))
    }

    fn order() -> BigUint {
        Ghash128::order()
    }

    fn bits() -> usize {
        8 * BYTES
    }

    fn interpolation_node(index: usize) -> Self {
        Self(index as u128)
    }
}

impl TranscriptField for Element {
    fn algebra_tag(degree: usize, basis: [u8; 32]) -> TypeTag {
        TypeTag::BinaryPolynomial { bits: 8 * BYTES, modulus: MODULUS, degree, basis }
    }

    /// The parameter digest fixes every step and its length, so Plonky3's separators are left out.
    fn observe_seed<C: CanObserve<Self>>(_: &mut C, _: &[u8]) {}

    fn wire_len() -> usize {
        BYTES
    }

    fn encode(value: &Self, out: &mut Vec<u8>) {
        out.extend(value.into_bytes());
    }

    fn decode(bytes: &[u8]) -> Result<Self, TranscriptError> {
        let short = TranscriptError::BadProofShape { reason: "an element has 16 bytes" };
        Ok(Self(u128::from_be_bytes(*bytes.first_chunk().ok_or(short)?)))
    }
}
