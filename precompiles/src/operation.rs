//! The table of operations: their names, addresses, flags and layouts.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use crate::encoding::Encoding::{Base, Packed, Scalar, Word};
use crate::field::Field;
use crate::layout::Results::{Each, One, Points, Rows};
use crate::layout::{Layout, MAX_N};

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

struct Row {
    name: &'static str,
    /// One with no high byte takes the field's degree there.
    address: u16,
    /// The valid values, ascending.
    flags: &'static [u32],
    /// Whether the EIP draft specifies it.
    in_draft: bool,
    /// The input, the output and the flags, in words.
    manual: [&'static str; 3],
}

/// Declares the operations, by ascending address. An entry has the fields of a [`Row`], and its
/// [`Layout`] for a value of the flags. The compiler then asks for its function in `portable.rs`; it also
/// needs one in `binary.rs`. `cargo xtask` carries the entries to the other languages and the docs.
macro_rules! operations {
    ($($(#[$doc:meta])* $variant:ident {
        name: $name:literal, address: $address:literal, flags: $valid:expr, in_draft: $in_draft:literal,
        layout: |$flags:ident| $layout:expr,
        manual: $manual:expr,
    })*) => {
        /// What a precompile computes.
        ///
        /// The first eight have no header, and an address for each of KoalaBear's extensions. The
        /// others are *generic*: they have one address, and a header that names the field.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Operation {
            $($(#[$doc])* $variant,)*
        }

        const TABLE: &[Row] = &[$(
            Row { name: $name, address: $address, flags: &$valid, in_draft: $in_draft, manual: $manual }
        ),*];

        impl Operation {
            /// Every operation, by ascending address.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            const fn make_layout(self, flags: u32) -> Layout {
                match self {
                    $(Self::$variant => {
                        let $flags = flags;
                        $layout
                    })*
                }
            }
        }
    };
}

operations! {
    /// a·b.
    Mul {
        name: "MUL", address: 0x01, flags: [0], in_draft: false,
        layout: |_flags| Layout::single(&[Word, Word]),
        manual: ["a, b", "ab", ""],
    }
    /// a².
    Square {
        name: "SQUARE", address: 0x02, flags: [0], in_draft: false,
        layout: |_flags| Layout::single(&[Word]),
        manual: ["a", "a²", ""],
    }
    /// a + b.
    Add {
        name: "ADD", address: 0x03, flags: [0], in_draft: false,
        layout: |_flags| Layout::single(&[Word, Word]),
        manual: ["a, b", "a + b", ""],
    }
    /// a - b.
    Sub {
        name: "SUB", address: 0x04, flags: [0], in_draft: false,
        layout: |_flags| Layout::single(&[Word, Word]),
        manual: ["a, b", "a - b", ""],
    }
    /// a·s for a base-field scalar s.
    MulBase {
        name: "MUL_BASE", address: 0x05, flags: [0], in_draft: false,
        layout: |_flags| Layout::single(&[Word, Scalar]),
        manual: ["a, scalar s", "as", ""],
    }
    /// [`Mul`](Self::Mul) on each of n pairs.
    MulBatch {
        name: "MUL_BATCH", address: 0x11, flags: [0], in_draft: false,
        layout: |_flags| Layout::batch(&[Word, Word]),
        manual: ["any number of (a, b)", "ab for each", ""],
    }
    /// [`Square`](Self::Square) on each of n elements.
    SquareBatch {
        name: "SQUARE_BATCH", address: 0x12, flags: [0], in_draft: false,
        layout: |_flags| Layout::batch(&[Word]),
        manual: ["any number of a", "a² for each", ""],
    }
    /// [`MulBase`](Self::MulBase) on each of n pairs.
    MulBaseBatch {
        name: "MUL_BASE_BATCH", address: 0x13, flags: [0], in_draft: false,
        layout: |_flags| Layout::batch(&[Word, Scalar]),
        manual: ["any number of (a, scalar s)", "as for each", ""],
    }
    /// c + Σ aᵢ·bᵢ.
    Mac {
        name: "MAC", address: 0x0f01, flags: [0, 1], in_draft: false,
        layout: |flags| Layout::new(&[Word, Word], One).addend(flags & flag::ADDEND != 0),
        manual: ["n × (a, b)", "Σ ab", "1: an addend comes first"],
    }
    /// Π (αᵢ + βᵢ·xᵢ).
    LinProd {
        name: "LIN_PROD", address: 0x0f02, flags: [0, 1, 3], in_draft: false,
        layout: |flags| match flags {
            0 => Layout::new(&[Word, Word, Word], One),
            flag::UNIT_ALPHA => Layout::new(&[Word, Word], One),
            _ => Layout::new(&[Base, Word], One),
        },
        manual: ["n × (α, β, x)", "Π (α + βx)", "1: α is one, and left out; 3: also, β is base"],
    }
    /// The inner products of m rows with one vector.
    MatVec {
        name: "MAT_VEC", address: 0x0f03, flags: [0, 1, 2, 3], in_draft: true,
        layout: |flags| {
            let entry = if flags & flag::BASE_ENTRIES != 0 { Base } else { Packed };
            match flags & flag::MULTILINEAR {
                0 => Layout::new(&[Word], Rows(entry)).sizes(1, MAX_N),
                _ => Layout::new(&[Word], Rows(entry)).sizes(0, 10).exponential(),
            }
        },
        manual: [
            "a vector of n ≥ 1, then m rows of n packed entries",
            "each row times the vector",
            "1: entries are base; 2: the n ≤ 10 words are a point z, rows have 2ⁿ entries, and the \
             vector is eq(z, ·), with z₀ on the top bit",
        ],
    }
    /// One polynomial at m points.
    PolyEval {
        name: "POLY_EVAL", address: 0x0f04, flags: [0, 1, 2, 3], in_draft: true,
        layout: |flags| Layout::new(
            if flags & flag::PACKED_COEFFICIENTS != 0 { &[Packed] } else { &[Word] },
            Points(if flags & flag::BASE_POINTS != 0 { Base } else { Word }),
        ),
        manual: [
            "n coefficients, ascending, then m points",
            "the value at each",
            "1: points are base; 2: coefficients are packed",
        ],
    }
    /// Π (aⱼ + bⱼ·x^(2^j)) at m points x.
    TensorProd {
        name: "TENSOR_PROD", address: 0x0f05, flags: [0, 1], in_draft: true,
        layout: |flags| {
            let point = if flags & flag::BASE_POINTS != 0 { Base } else { Word };
            Layout::new(&[Word, Word], Points(point)).sizes(0, 64)
        },
        manual: ["n ≤ 64 × (a, b), then m points", "Πⱼ (aⱼ + bⱼ·x^(2ʲ)) at each", "1: points are base"],
    }
    /// aᵢ·bᵢ for each of n pairs, in any field.
    MulEach {
        name: "MUL_EACH", address: 0x0f06, flags: [0], in_draft: true,
        layout: |_flags| Layout::new(&[Word, Word], Each),
        manual: ["n × (a, b)", "n products", ""],
    }
    /// 1/aᵢ for each of n elements.
    InvBatch {
        name: "INV_BATCH", address: 0x0f07, flags: [0], in_draft: true,
        layout: |_flags| Layout::new(&[Word], Each),
        manual: ["n elements", "n inverses", ""],
    }
}

/// The high byte of a generic operation's address.
const GENERIC: u16 = 0x0f00;

/// Every operation's flags are below this.
pub(crate) const FLAG_VALUES: usize = {
    let (mut bound, mut i) = (0, 0);
    while i < TABLE.len() {
        let greatest = *TABLE[i].flags.last().expect("zero is always valid") as usize;
        if greatest >= bound {
            bound = greatest + 1;
        }
        i += 1;
    }
    bound
};

/// By operation and flags, so that a call finds its layout without a branch.
static LAYOUTS: [[Layout; FLAG_VALUES]; TABLE.len()] = {
    let (mut layouts, mut i) = ([[Layout::single(&[]); FLAG_VALUES]; TABLE.len()], 0);
    while i < TABLE.len() * FLAG_VALUES {
        let (row, flags) = (i / FLAG_VALUES, i % FLAG_VALUES);
        layouts[row][flags] = Operation::ALL[row].make_layout(flags as u32);
        i += 1;
    }
    layouts
};

impl Operation {
    /// The name in a set's file, such as `MUL_BATCH`.
    pub const fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    /// The input, the output and the flags, in words.
    #[doc(hidden)]
    pub const fn manual(self) -> [&'static str; 3] {
        TABLE[self as usize].manual
    }

    pub(crate) const fn in_draft(self) -> bool {
        TABLE[self as usize].in_draft
    }

    /// `flags` must be valid.
    #[inline]
    pub(crate) const fn layout(self, flags: u32) -> &'static Layout {
        &LAYOUTS[self as usize][flags as usize]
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
        TABLE[self as usize].address >= GENERIC
    }

    /// Whether `m` rows or points follow the `n` items.
    #[inline]
    pub const fn has_rows(self) -> bool {
        matches!(self.layout(0).results, Points(_) | Rows(_))
    }

    /// The valid values of `flags`. An operation with no header counts as having flags 0.
    #[inline]
    pub const fn flags(self) -> &'static [u32] {
        TABLE[self as usize].flags
    }

    /// Whether `flags` is valid in `field`. A binary field has no base-field operands.
    #[inline]
    pub fn takes(self, flags: u32, field: Field) -> bool {
        self.flags().contains(&flags) && !(field.is_binary() && self.layout(flags).has_base_operand)
    }

    /// The address that serves `field`, if there is one.
    #[inline]
    pub const fn address(self, field: Field) -> Option<u16> {
        let address = TABLE[self as usize].address;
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
                let (operation, address) = (Operation::ALL[i], TABLE[i].address);
                assert!(i == 0 || TABLE[i - 1].address < address, "addresses must ascend");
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
    TABLE.iter().map(|row| row.name).collect::<Vec<_>>().join(", ")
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
