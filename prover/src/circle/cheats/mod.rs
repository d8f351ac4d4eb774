//! Dishonest provers, for testing that a verifier makes each of its checks.
//!
//! The prover tells one lie and carries the transcript on from it, so a verifier that lacks the
//! check for that lie accepts. The exceptions are lies that spoil what is computed from them:
//! [`Cheat::WrongClaim`], [`Cheat::WrongLayer`] and some unreduced numbers. Use small workloads.

mod liar;
mod lies;

pub use liar::prove;
pub use lies::{Cheat, Claim, Place};
