//! WHIR: a commitment to a multilinear polynomial, and proofs of its values at points.

mod estimate;
pub(crate) mod rounds;
mod system;

pub use extfield_plonky3::whir::verify_format_1;
pub use extfield_protocol::whir::{
    Oracle, Parameters, ProximityGap, Schedule, Soundness, Statement, Witness,
};
