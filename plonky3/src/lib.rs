//! Plonky3's own verifiers and provers, run under our transcript, hash and row order.
//!
//! Its verifiers are the independent check of every proof, and its provers are the reference whose
//! bytes ours must match. All else here is a plug-in for one of its traits.

pub mod air;
mod challenger;
pub mod circle;
mod hash;
pub mod whir;

pub use challenger::Grinder;
pub use hash::Keccak;
