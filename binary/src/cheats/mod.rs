//! Dishonest provers, for testing that a verifier makes each of its checks.
//!
//! The transcript carries on from each lie, so a verifier that lacks the one check that is named
//! accepts the proof. Every forgery takes a whole proof's time: use small workloads.

mod committer;
mod forgeries;
mod liar;

pub use committer::{Equivocation, equivocate};
pub use forgeries::{Check, Forgery, air, opening};
