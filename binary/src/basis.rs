//! How an element is written in proofs and transcripts.

use std::sync::LazyLock;

use p3_field::PrimeCharacteristicRing;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::element::{BYTES, Element};
use crate::linear::LinearMap;

/// The least root of Y^64 + Y^4 + Y^3 + Y + 1, and the lesser root of X^2 + YX + 1.
const Y: Element = Element::new(0x006c_21cb_00c0_dc58_51d0_3801_2f17_b033);
const X: Element = Element::new(0xf32b_f44d_eb31_d814_2490_f4fc_7039_286d);

static FROM_MULFIELD: LazyLock<LinearMap> =
    LazyLock::new(|| LinearMap::new(|j| Y.exp_u64(j as u64 % 64) * X.exp_u64(j as u64 / 64)));
static TO_MULFIELD: LazyLock<LinearMap> = LazyLock::new(|| FROM_MULFIELD.inverse());

/// Which 128 elements the bits of a written element stand for.
///
/// Changing the basis costs a verifier about as much as a product in software, so a proof is made
/// in the basis that its verifier computes in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// Bit j is x^j, modulo x^128 + x^7 + x^2 + x + 1.
    #[default]
    Ghash = 0,
    /// That of the `MULFIELD` opcode: bit j is Y^j, and bit 64 + j is X Y^j.
    Mulfield = 1,
}

impl Basis {
    /// The number that stands for `element`.
    #[inline]
    pub fn write(self, element: Element) -> u128 {
        match self {
            Self::Ghash => element.bits(),
            Self::Mulfield => TO_MULFIELD.apply(element.bits()).bits(),
        }
    }

    /// The element that `number` stands for.
    pub fn read(self, number: u128) -> Element {
        match self {
            Self::Ghash => Element::new(number),
            Self::Mulfield => FROM_MULFIELD.apply(number),
        }
    }

    /// The big-endian bytes of each element in turn.
    pub fn encode(self, elements: &[Element]) -> Vec<u8> {
        Vec::from_iter(elements.iter().map(|&e| self.write(e).to_be_bytes())).into_flattened()
    }

    /// The inverse of [`Self::encode`].
    pub fn decode(self, bytes: &[u8]) -> Vec<Element> {
        bytes.as_chunks::<BYTES>().0.iter().map(|&e| self.read(u128::from_be_bytes(e))).collect()
    }
}

impl<'de> Deserialize<'de> for Basis {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match String::deserialize(deserializer)?.to_ascii_lowercase().as_str() {
            "ghash" => Ok(Self::Ghash),
            "mulfield" => Ok(Self::Mulfield),
            other => Err(D::Error::unknown_variant(other, &["ghash", "mulfield"])),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_opcodes_basis_gives_the_product_in_its_draft() {
        let [a, b] = [0x0123456789abcdef1122334455667788, 0xfedcba98765432108877665544332211]
            .map(|number| Basis::Mulfield.read(number));
        assert_eq!(Basis::Mulfield.write(a * b), 0x6bfe016ed9bc44d6f9b43e74ddd05cd0);
    }
}
