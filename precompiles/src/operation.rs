//! The operations, with their names, addresses and flags.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use crate::Field;

/// The bits of a header's `flags`.
pub mod flag {
    /// `MAC`: an addend comes before the pairs.
    pub const ADDEND: u32 = 1;
    /// `LIN_PROD`: every α is one, and is left out.
    pub const UNIT_ALPHA: u32 = 1;
    /// `LIN_PROD`, with [`UNIT_ALPHA`]: every β is a base-field value of 4 bytes.
    pub const BASE_BETA: u32 = 2;
    /// `MAT_VEC`: the entries are base-field values of 4 bytes.
    pub const BASE_ENTRIES: u32 = 1;
    /// `MAT_VEC`: the words are a point, and the vector is its multilinear Lagrange basis.
    pub const MULTILINEAR: u32 = 2;
    /// `POLY_EVAL`, `TENSOR_PROD`: the points are base-field values of 4 bytes.
    pub const BASE_POINTS: u32 = 1;
    /// `POLY_EVAL`: the coefficients have no padding.
    pub const PACKED_COEFFICIENTS: u32 = 2;
}

/// What a precompile computes.
///
/// The first eight have no header, and an address for each of KoalaBear's extensions. The others
/// are *generic*: they have one address, and a header that names the field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// a·b.
    Mul,
    /// a².
    Square,
    /// a + b.
    Add,
    /// a - b.
    Sub,
    /// a·s for a base-field scalar s.
    MulBase,
    /// [`Mul`](Self::Mul) on each of n pairs.
    MulBatch,
    /// [`Square`](Self::Square) on each of n elements.
    SquareBatch,
    /// [`MulBase`](Self::MulBase) on each of n pairs.
    MulBaseBatch,
    /// c + Σ aᵢ·bᵢ.
    Mac,
    /// Π (αᵢ + βᵢ·xᵢ).
    LinProd,
    /// The inner products of m rows with one vector.
    MatVec,
    /// One polynomial at m points.
    PolyEval,
    /// Π (aⱼ + bⱼ·x^(2^j)) at m points x.
    TensorProd,
    /// aᵢ·bᵢ for each of n pairs, in any field.
    MulEach,
    /// 1/aᵢ for each of n elements.
    InvBatch,
}

/// The high byte of a generic operation's address.
const GENERIC: u16 = 0x0f00;

/// Name, address and valid flags, in the order of the variants. An address with no high byte takes
/// the degree there.
const TABLE: [(Operation, &str, u16, &[u32]); 15] = [
    (Operation::Mul, "MUL", 0x01, &[0]),
    (Operation::Square, "SQUARE", 0x02, &[0]),
    (Operation::Add, "ADD", 0x03, &[0]),
    (Operation::Sub, "SUB", 0x04, &[0]),
    (Operation::MulBase, "MUL_BASE", 0x05, &[0]),
    (Operation::MulBatch, "MUL_BATCH", 0x11, &[0]),
    (Operation::SquareBatch, "SQUARE_BATCH", 0x12, &[0]),
    (Operation::MulBaseBatch, "MUL_BASE_BATCH", 0x13, &[0]),
    (Operation::Mac, "MAC", 0x0f01, &[0, 1]),
    (Operation::LinProd, "LIN_PROD", 0x0f02, &[0, 1, 3]),
    (Operation::MatVec, "MAT_VEC", 0x0f03, &[0, 1, 2, 3]),
    (Operation::PolyEval, "POLY_EVAL", 0x0f04, &[0, 1, 2, 3]),
    (Operation::TensorProd, "TENSOR_PROD", 0x0f05, &[0, 1]),
    (Operation::MulEach, "MUL_EACH", 0x0f06, &[0]),
    (Operation::InvBatch, "INV_BATCH", 0x0f07, &[0]),
];

impl Operation {
    /// Every operation, by ascending address.
    pub const ALL: &[Self] = &{
        let mut all = [Self::Mul; TABLE.len()];
        let mut i = 0;
        while i < all.len() {
            all[i] = TABLE[i].0;
            assert!(all[i] as usize == i, "the table is in the order of the variants");
            i += 1;
        }
        all
    };

    /// The name in a set's file, such as `MUL_BATCH`.
    pub const fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// The name of the precompile that serves `field`, such as `EXT5_MUL` or `EXTFIELD_MAC`.
    pub fn precompile_name(self, field: Field) -> String {
        if self.is_generic() {
            alloc::format!("EXTFIELD_{self}")
        } else {
            alloc::format!("EXT{}_{self}", field.degree())
        }
    }

    /// Whether the input starts with a header that names the field.
    #[inline]
    pub const fn is_generic(self) -> bool {
        TABLE[self as usize].2 >= GENERIC
    }

    /// Whether `m` rows or points follow the `n` items.
    #[inline]
    pub const fn has_rows(self) -> bool {
        matches!(self, Self::MatVec | Self::PolyEval | Self::TensorProd)
    }

    /// The valid values of `flags`. An operation with no header counts as having flags 0.
    #[inline]
    pub const fn flags(self) -> &'static [u32] {
        TABLE[self as usize].3
    }

    /// The address that serves `field`, if there is one.
    #[inline]
    pub const fn address(self, field: Field) -> Option<u16> {
        let address = TABLE[self as usize].2;
        match field {
            _ if self.is_generic() => Some(address),
            Field::KoalaBearExt4 | Field::KoalaBearExt5 | Field::KoalaBearExt8 => {
                Some(field.id() << 8 | address)
            }
            _ => None,
        }
    }

    /// The operation at an address, with the field if the address fixes it.
    #[inline]
    pub fn at(address: u16) -> Option<(Self, Option<Field>)> {
        /// The operations by their address's low byte: those with no header, then the generic ones.
        const BY_LOW_BYTE: [[Option<Operation>; 256]; 2] = {
            let (mut index, mut i) = ([[None; 256]; 2], 0);
            while i < TABLE.len() {
                let (operation, _, address, _) = TABLE[i];
                index[operation.is_generic() as usize][address as usize & 0xff] = Some(operation);
                i += 1;
            }
            index
        };
        let generic = address & 0xff00 == GENERIC;
        let operation = BY_LOW_BYTE[usize::from(generic)][usize::from(address & 0xff)]?;
        if generic {
            return Some((operation, None));
        }
        let field = Field::from_id(address >> 8)?;
        operation.address(field).map(|_| (operation, Some(field)))
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no operation's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "unknown operation {:?}; the operations are {}",
    .0,
    TABLE.iter().map(|row| row.1).collect::<Vec<_>>().join(", ")
)]
pub struct UnknownOperation(String);

impl FromStr for Operation {
    type Err = UnknownOperation;

    /// Reads a name, in either letter case, with `-` or `_`, with or without `EXTFIELD_`.
    fn from_str(name: &str) -> Result<Self, UnknownOperation> {
        let upper = name.trim().to_ascii_uppercase().replace('-', "_");
        let matches = |operation: &Self| match upper.strip_prefix("EXTFIELD_") {
            Some(short) => operation.is_generic() && operation.name() == short,
            None => operation.name() == upper,
        };
        Self::ALL.iter().copied().find(matches).ok_or_else(|| UnknownOperation(name.into()))
    }
}
