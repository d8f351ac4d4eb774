//! The base fields, and the constants that the kernels need of them.

use extfield_prover::Field;
use extfield_prover::engine::Element;
use rayon::prelude::*;

use crate::error::{Error, Result};

/// A 31-bit prime field. Its values are canonical `u32`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Prime {
    /// `2^31 - 2^24 + 1`.
    KoalaBear,
    /// `2^31 - 2^27 + 1`.
    BabyBear,
    /// `2^31 - 1`.
    Mersenne31,
}

impl Prime {
    /// Every prime.
    pub const ALL: &[Self] = &[Self::KoalaBear, Self::BabyBear, Self::Mersenne31];

    /// The number of elements.
    pub const fn order(self) -> u32 {
        match self {
            Self::KoalaBear => 0x7f00_0001,
            Self::BabyBear => 0x7800_0001,
            Self::Mersenne31 => 0x7fff_ffff,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::KoalaBear => "koalabear",
            Self::BabyBear => "babybear",
            Self::Mersenne31 => "m31",
        }
    }

    pub(crate) fn of(field: Field) -> Self {
        let base = Self::ALL.iter().find(|prime| prime.order() == field.prime());
        *base.expect("every field extends one of the primes")
    }

    /// Each arm divides by a constant, which compiles to multiplications.
    pub(crate) fn reduce(self, value: u64) -> u32 {
        (match self {
            Self::KoalaBear => value % Self::KoalaBear.order() as u64,
            Self::BabyBear => value % Self::BabyBear.order() as u64,
            Self::Mersenne31 => value % Self::Mersenne31.order() as u64,
        }) as u32
    }

    pub(crate) fn mul(self, a: u32, b: u32) -> u32 {
        self.reduce(u64::from(a) * u64::from(b))
    }

    pub(crate) fn pow(self, base: u32, exponent: u32) -> u32 {
        (0..u32::BITS - exponent.leading_zeros()).rev().fold(1, |power, bit| {
            self.mul(self.mul(power, power), if exponent >> bit & 1 == 1 { base } else { 1 })
        })
    }

    pub(crate) fn to_montgomery(self, value: u32) -> u32 {
        self.reduce(u64::from(value) << 32)
    }

    /// The inverse of the order modulo `2^32`. Each of Newton's steps doubles the correct bits.
    pub(crate) fn order_inverse(self) -> u32 {
        let step = |x: u32, _| x.wrapping_mul(2u32.wrapping_sub(x.wrapping_mul(self.order())));
        (0..5).fold(1, step)
    }

    /// Refuses a value that is below `least` or not below the order.
    pub(crate) fn check(self, values: &[u32], least: u32) -> Result<()> {
        let range = least..self.order();
        // With no early exit, the scan of a block is vectorised.
        let fit = |block: &[u32]| block.iter().fold(true, |fit, value| fit & range.contains(value));
        if values.par_chunks(1 << 16).all(fit) {
            return Ok(());
        }
        let at = values.iter().take_while(|value| range.contains(value)).count();
        let (value, last) = (values[at], range.end - 1);
        Err(Error::Input(format!("value {at} is {value}, and must be from {least} to {last}")))
    }
}

/// A prime field or an extension of one, as a kernel sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Extension {
    pub prime: Prime,
    pub degree: usize,
    /// `X^degree`.
    pub reduction: Element,
}

impl Extension {
    pub fn of(field: Field) -> Self {
        let monomial = |power| std::array::from_fn(|i| u32::from(i == power));
        let reduction = field.mul(monomial(field.degree() - 1), monomial(1));
        Self { prime: Prime::of(field), degree: field.degree(), reduction }
    }

    /// Elements without their padding, end to end.
    pub fn pack(self, elements: &[Element]) -> Vec<u32> {
        elements.iter().flat_map(|element| &element[..self.degree]).copied().collect()
    }
}

/// The element with these lowest coefficients.
pub(crate) fn element(coefficients: &[u32]) -> Element {
    std::array::from_fn(|i| coefficients.get(i).copied().unwrap_or(0))
}

/// The point of a codeword's row. With rows in bit-reversed order it does not depend on the depth.
pub(crate) fn row_point(field: Field, row: usize) -> u32 {
    let bits = (0..field.two_adicity()).filter(|bit| row >> bit & 1 == 1);
    bits.fold(1, |point, bit| Prime::of(field).mul(point, field.generator(bit + 1)))
}
