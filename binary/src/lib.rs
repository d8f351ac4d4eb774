//! Proofs over GF(2^128): WHIR on an additive domain, and AIRs whose cells are bits.
//!
//! [`whir::Schedule`] and [`air::Stark`] are proof systems of `extfield-prover`, so its `prove` and
//! `verify` take their workloads. Our provers pick carry-less instructions at run time, and
//! Plonky3's unmodified verifiers decide whether a proof is valid.

pub mod air;
mod basis;
mod challenger;
mod channel;
pub mod cheats;
mod codeword;
mod domain;
mod element;
mod encoder;
mod kernels;
mod linear;
mod packing;
mod plonky3;
mod sumcheck;
mod systems;
mod transcript;
mod univariate;
mod weight;
pub mod whir;

pub use basis::Basis;
pub use domain::domain_point;
pub use element::Element;
pub use kernels::Carryless;
pub use packing::kappa;
pub use plonky3::{verify_air, verify_opening};
