//! The fields, and the ids and names that select them.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use p3_baby_bear::BabyBear as Bb;
use p3_field::extension::{
    BinomialExtensionField as Ext, QuinticTrinomialExtensionField as Quintic,
};
use p3_field::{ExtensionField, PrimeField32};
use p3_koala_bear::KoalaBear as Kb;
use p3_mersenne_31::{Mersenne31 as M31, QM31};

use crate::gf128::Basis;

/// Code that is generic over a field `E` and its prime field `F`.
pub(crate) trait Visitor {
    type Output;

    fn visit<F: PrimeField32, E: ExtensionField<F>>(self) -> Self::Output;
}

/// Code that is generic over a field, given by its degree and its id.
#[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) trait LaneVisitor {
    type Output;

    fn visit<const K: usize, const ID: u16>(self) -> Self::Output;
}

/// How a product's high terms come down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modulus {
    /// X^k = w.
    Binomial(u32),
    /// X^5 = 1 - X^2.
    Trinomial,
    /// i^2 = -1 and u^2 = 2 + i.
    Tower,
}

/// Declares the fields. A row gives the id, the name, the modulus, and Plonky3's types for the prime
/// field and the field itself; a binary field's gives its basis. `cargo xtask` carries the rows to the
/// other languages and the docs.
macro_rules! fields {
    (
        prime { $($(#[$doc:meta])* $variant:ident = $id:literal, $name:literal, $modulus:expr, $base:ty, $element:ty;)* }
        binary { $($(#[$binary_doc:meta])* $binary:ident = $binary_id:literal, $binary_name:literal, $basis:expr;)* }
    ) => {
        /// A field that the precompiles compute in.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Field {
            $($(#[$doc])* $variant,)*
            $($(#[$binary_doc])* $binary,)*
        }

        impl Field {
            /// Every field, by ascending id.
            pub const ALL: &[Self] = &[$(Self::$variant,)* $(Self::$binary),*];
            /// The fields over a 31-bit prime.
            pub const PRIME: &[Self] = &[$(Self::$variant),*];
            /// GF(2^128), in each of its bases.
            pub const BINARY: &[Self] = &[$(Self::$binary),*];

            /// The id in a call's header: the prime in the high byte, the degree in the low one.
            /// Each basis of GF(2^128) has a high byte of its own.
            #[inline]
            pub const fn id(self) -> u16 {
                match self {
                    $(Self::$variant => $id,)*
                    $(Self::$binary => $binary_id,)*
                }
            }

            /// The field with this id.
            #[inline]
            pub const fn from_id(id: u16) -> Option<Self> {
                match id {
                    $($id => Some(Self::$variant),)*
                    $($binary_id => Some(Self::$binary),)*
                    _ => None,
                }
            }

            /// The name in files and on the command line, such as `koalabear-ext5`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    $(Self::$binary => $binary_name,)*
                }
            }

            /// The characteristic.
            pub const fn prime(self) -> u32 {
                match self {
                    $(Self::$variant => <$base as PrimeField32>::ORDER_U32,)*
                    $(Self::$binary)|* => 2,
                }
            }

            /// What an element's bits mean, if this is a binary field.
            #[inline]
            pub const fn basis(self) -> Option<Basis> {
                match self {
                    $(Self::$binary => Some($basis),)*
                    _ => None,
                }
            }

            /// How the products of this field, which is not binary, are reduced.
            #[doc(hidden)]
            pub const fn modulus(self) -> Modulus {
                use Modulus::*;
                match self {
                    $(Self::$variant => $modulus,)*
                    $(Self::$binary)|* => panic!("a binary field has a basis instead"),
                }
            }

            /// Runs generic code on Plonky3's types for this field, which is not binary.
            pub(crate) fn visit<V: Visitor>(self, visitor: V) -> V::Output {
                match self {
                    $(Self::$variant => visitor.visit::<$base, $element>(),)*
                    $(Self::$binary)|* => unreachable!("binary fields have kernels of their own"),
                }
            }
        }

        #[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
        impl Field {
            /// Runs generic code on the degree and id of this field, which is not binary.
            #[inline]
            pub(crate) fn visit_lanes<V: LaneVisitor>(self, visitor: V) -> V::Output {
                match self {
                    $(Self::$variant => visitor.visit::<{ $id & 0xff }, $id>(),)*
                    $(Self::$binary)|* => unreachable!("binary fields have kernels of their own"),
                }
            }
        }
    };
}

fields! {
    prime {
        /// KoalaBear, p = 2^31 - 2^24 + 1.
        KoalaBear = 0x0001, "koalabear", Binomial(1), Kb, Kb;
        /// KoalaBear modulo X^4 - 3.
        KoalaBearExt4 = 0x0004, "koalabear-ext4", Binomial(3), Kb, Ext<Kb, 4>;
        /// KoalaBear modulo X^5 + X^2 - 1.
        KoalaBearExt5 = 0x0005, "koalabear-ext5", Trinomial, Kb, Quintic<Kb>;
        /// KoalaBear modulo X^8 - 3.
        KoalaBearExt8 = 0x0008, "koalabear-ext8", Binomial(3), Kb, Ext<Kb, 8>;
        /// BabyBear, p = 2^31 - 2^27 + 1.
        BabyBear = 0x0101, "babybear", Binomial(1), Bb, Bb;
        /// BabyBear modulo X^4 - 11.
        BabyBearExt4 = 0x0104, "babybear-ext4", Binomial(11), Bb, Ext<Bb, 4>;
        /// BabyBear modulo X^5 - 2.
        BabyBearExt5 = 0x0105, "babybear-ext5", Binomial(2), Bb, Ext<Bb, 5>;
        /// BabyBear modulo X^8 - 11.
        BabyBearExt8 = 0x0108, "babybear-ext8", Binomial(11), Bb, Ext<Bb, 8>;
        /// Mersenne31, p = 2^31 - 1.
        Mersenne31 = 0x0201, "m31", Binomial(1), M31, M31;
        /// Mersenne31 with i^2 = -1.
        Cm31 = 0x0202, "cm31", Binomial(0x7fff_fffe), M31, Ext<M31, 2>;
        /// CM31 with u^2 = 2 + i, in the basis 1, i, u, iu.
        Qm31 = 0x0204, "qm31", Tower, M31, QM31;
    }
    binary {
        /// GF(2^128) modulo x^128 + x^7 + x^2 + x + 1.
        Ghash = 0x0380, "ghash", Basis::Ghash;
        /// GF(2^128) as the `MULFIELD` opcode writes it.
        Mulfield = 0x0480, "mulfield", Basis::Mulfield;
    }
}

impl Field {
    /// The number of coefficients of an element.
    #[inline]
    pub const fn degree(self) -> usize {
        (self.id() & 0xff) as usize
    }

    /// Whether this is GF(2^128).
    #[inline]
    pub const fn is_binary(self) -> bool {
        self.basis().is_some()
    }

    /// The bytes of a result, and of an operand that is a [word](crate::Encoding::Word).
    #[inline]
    pub const fn word_size(self) -> usize {
        if self.is_binary() { 16 } else { 32 }
    }

    /// How many big-endian u32 hold an element: one for each coefficient, or in a binary field four
    /// for all of them.
    #[inline]
    pub const fn lanes(self) -> usize {
        if self.is_binary() { 4 } else { self.degree() }
    }

    /// The greatest valid value of one of those u32.
    pub const fn greatest_lane(self) -> u32 {
        if self.is_binary() { u32::MAX } else { self.prime() - 1 }
    }

    /// Multiplies two elements, given as their [`lanes`](Self::lanes).
    ///
    /// # Panics
    ///
    /// If an operand does not have that many.
    pub fn mul(self, a: &[u32], b: &[u32]) -> Vec<u32> {
        assert!(a.len() == self.lanes() && b.len() == self.lanes(), "not elements of {self}");
        let Some(basis) = self.basis() else { return self.visit(Product(a, b)) };
        let bits =
            |lanes: &[u32]| lanes.iter().fold(0, |bits, &lane| bits << 32 | u128::from(lane));
        let product = basis.mul(bits(a), bits(b));
        [96, 64, 32, 0].map(|shift| (product >> shift) as u32).into()
    }
}

/// The product of two elements that are given by their coefficients.
struct Product<'a>(&'a [u32], &'a [u32]);

impl Visitor for Product<'_> {
    type Output = Vec<u32>;

    fn visit<F: PrimeField32, E: ExtensionField<F>>(self) -> Vec<u32> {
        let element = |c: &[u32]| E::from_basis_coefficients_fn(|i| F::from_u32(c[i]));
        let product = element(self.0) * element(self.1);
        product.as_basis_coefficients_slice().iter().map(F::as_canonical_u32).collect()
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no field's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "unknown field {:?}; the fields are {}",
    .0,
    Field::ALL.iter().map(|field| field.name()).collect::<Vec<_>>().join(", ")
)]
pub struct UnknownField(String);

impl FromStr for Field {
    type Err = UnknownField;

    /// Reads a name, in either letter case, with `-` or `_`.
    fn from_str(name: &str) -> Result<Self, UnknownField> {
        let wanted = name.trim().to_ascii_lowercase().replace('_', "-");
        let field = Self::ALL.iter().find(|field| field.name() == wanted);
        field.copied().ok_or_else(|| UnknownField(name.into()))
    }
}
