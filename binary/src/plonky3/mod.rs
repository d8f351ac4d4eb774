//! Plonky3's unmodified verifiers, run under our transcript, hash and domain.

mod air;
mod reduction;
mod whir;

pub use air::verify_air;
pub use whir::verify_opening;
