//! Hash-based provers with an EVM-friendly Keccak transcript.
//!
//! A [`Workload`] names a proof system and its parameters. [`prove`] makes a [`Proof`], whose
//! parts are the arguments of the Solidity verifier, and [`verify_exact`] has Plonky3 check those bytes.
//!
//! ```
//! use extfield_prover::whir::{Parameters, Schedule};
//! use extfield_prover::{Field, Workload, prove, verify_exact};
//!
//! let field = Field::from_name("koalabear-ext5").unwrap();
//! let schedule = Schedule::new(Parameters::new(field, 12, &[4, 4], &[3, 6]))?;
//! let workload = Workload::from_schedule("example", schedule)?;
//! verify_exact(&workload, &prove(&workload, 7)?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod air;
mod challenger;
#[cfg(feature = "cheats")]
pub mod cheats;
pub mod circle;
mod cpu;
#[doc(hidden)]
pub mod engine;
mod error;
mod estimate;
mod field;
mod hash;
mod kernels;
mod opening;
mod polynomial;
mod progress;
mod proof;
mod prover;
mod puzzle;
mod security;
mod system;
mod transcript;
mod version;
pub mod whir;
mod wire;
mod workload;

use std::ops::Range;

pub use error::{ProveError, Rejection, WorkloadError};
pub use estimate::{Calibration, Estimate};
pub use field::Field;
pub use proof::{Proof, ProofFileError};
pub use prover::{Backend, Prover};
pub use security::{Basis, Security};
pub use version::ProofVersion;
pub use workload::Workload;

/// Proves the random instance of `workload` that `seed` selects, with the default [`Prover`].
pub fn prove(workload: &Workload, seed: u64) -> Result<Proof, ProveError> {
    Prover::new().prove(workload, seed)
}

/// Checks a proof in whichever format it has, so that stored proofs stay readable, unless
/// [`Workload::with_proof_version`] has named one.
///
/// WHIR's format 1 does not bind a dishonest committer. If the commitment is not your own, use
/// [`verify_exact`].
pub fn verify(workload: &Workload, proof: &Proof) -> Result<(), Rejection> {
    verify_exact(&workload.in_version_of(proof), proof)
}

/// Checks a proof, and refuses every format but [`Workload::proof_version`], as the Solidity
/// verifier does. The bytes are decoded strictly, and Plonky3's verifier decides.
pub fn verify_exact(workload: &Workload, proof: &Proof) -> Result<(), Rejection> {
    workload.system.verify(proof)
}

/// Names each range of [`Proof::bytes`], in order and without gaps. The proof must decode.
pub fn regions(
    workload: &Workload,
    proof: &Proof,
) -> Result<Vec<(String, Range<usize>)>, Rejection> {
    workload.in_version_of(proof).system.regions(proof)
}
