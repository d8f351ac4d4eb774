//! A Circle STARK over Mersenne31 for a wide Fibonacci sequence, with challenges in QM31.
//!
//! The parts of a [`Proof`](crate::Proof) are the trace's root as the commitment, the first two
//! terms as the point, and the last term as the value.

mod air;
mod challenger;
#[cfg(feature = "cheats")]
#[doc(hidden)]
pub mod cheats;
pub(crate) mod host;
#[cfg(feature = "cheats")]
mod liar;
mod messages;
mod parameters;
mod plonky3;
mod rounds;
mod security;
#[doc(hidden)]
pub mod stages;
mod stark;
mod system;
mod translate;
mod trees;

use messages::Messages;
pub use parameters::Parameters;
pub use stark::{Constants, Stark};

type F = p3_mersenne_31::Mersenne31;
type EF = p3_mersenne_31::QM31;

/// The only proof format. Its statement is the public values, so no commitment has to bind.
const VERSION: crate::ProofVersion = crate::ProofVersion::V1;

const PRIME: u32 = 0x7fff_ffff;
const DEGREE: usize = 4;

/// Constraints of degree three, selectors included, give a quotient of twice the trace's length.
const CHUNKS: usize = 2;

/// Each chunk is committed as its coefficients over the base field.
const QUOTIENT_COLUMNS: usize = CHUNKS * DEGREE;
