//! WHIR: a commitment to a multilinear polynomial, and proofs of its values at points.

pub(crate) mod conduct;
mod decode;
mod domain;
mod format;
pub(crate) mod messages;
mod parameters;
pub(crate) mod plonky3;
pub(crate) mod rounds;
mod schedule;
mod security;
mod separators;
mod standalone;
mod system;
mod translate;
mod trees;
mod witness;

pub use parameters::{Parameters, Soundness};
pub use schedule::{Oracle, Schedule};
#[doc(hidden)]
pub use security::ProximityGap;
pub use separators::Separators;
pub use witness::Witness;
