//! What no parameter changes.

use crate::version::ProofVersion;

/// The base field.
pub type F = p3_mersenne_31::Mersenne31;
/// The field of the challenges.
pub type EF = p3_mersenne_31::QM31;

/// The only proof format. Its statement is the public values, so no commitment has to bind.
pub const VERSION: ProofVersion = ProofVersion::V1;

/// The order of [`F`].
pub const PRIME: u32 = 0x7fff_ffff;
/// The coefficients in an element of [`EF`].
pub const DEGREE: usize = 4;

/// Constraints of degree three, selectors included, give a quotient of twice the trace's length.
pub const CHUNKS: usize = 2;

/// Each chunk is committed as its coefficients over the base field.
pub const QUOTIENT_COLUMNS: usize = CHUNKS * DEGREE;
