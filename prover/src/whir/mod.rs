//! WHIR: one opening of a committed multilinear polynomial.

mod domain;
mod parameters;
pub(crate) mod plonky3;
mod schedule;
mod separators;

pub use parameters::{Parameters, Soundness};
pub use schedule::{Oracle, Schedule};
pub use separators::Separators;
