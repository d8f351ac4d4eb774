//! WHIR: one opening of a committed multilinear polynomial.

mod domain;
pub(crate) mod messages;
mod parameters;
pub(crate) mod plonky3;
pub(crate) mod rounds;
mod schedule;
mod separators;
mod translate;
mod witness;

pub use parameters::{Parameters, Soundness};
pub use schedule::{Oracle, Schedule};
pub use separators::Separators;
pub use witness::Witness;
