//! Hash-based provers with an EVM-friendly Keccak transcript.

mod challenger;
mod error;
mod field;
mod hash;
mod proof;
mod transcript;
pub mod whir;
mod workload;

pub use error::{ProveError, Rejection, WorkloadError};
pub use field::Field;
pub use proof::{Proof, ProofFileError};
pub use workload::{Security, Workload};
