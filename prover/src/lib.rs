//! Hash-based provers with an EVM-friendly Keccak transcript.
//!
//! A [`Workload`] names a proof system and its parameters. [`prove`] makes a [`Proof`], whose
//! parts are the arguments of the Solidity verifier, and [`verify`] has Plonky3 check those bytes.
//!
//! ```
//! use extfield_prover::whir::{Parameters, Schedule};
//! use extfield_prover::{Field, Workload, prove, verify};
//!
//! let field = Field::from_name("koalabear-ext5").unwrap();
//! let schedule = Schedule::new(Parameters::new(field, 12, &[4, 4], &[3, 6]))?;
//! let workload = Workload::from_schedule("example", schedule)?;
//! verify(&workload, &prove(&workload, 7)?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
mod transcript;
pub mod whir;
mod wire;
mod workload;

use std::ops::Range;

pub use error::{ProveError, Rejection, WorkloadError};
pub use estimate::{Calibration, Estimate};
pub use field::Field;
pub use proof::{Proof, ProofFileError};
pub use prover::{Backend, Prover};
use whir::messages::Messages;
use workload::Protocol;
pub use workload::{Security, Workload};

/// Proves the random instance of `workload` that `seed` selects, with the default [`Prover`].
pub fn prove(workload: &Workload, seed: u64) -> Result<Proof, ProveError> {
    Prover::new().prove(workload, seed)
}

/// Decodes the proof strictly and lets Plonky3's verifier decide.
pub fn verify(workload: &Workload, proof: &Proof) -> Result<(), Rejection> {
    match &workload.protocol {
        Protocol::Whir(schedule) => {
            schedule.field().whir().verify(schedule, &Messages::decode(schedule, proof)?.0)
        }
        Protocol::Circle(stark) => circle::plonky3::verify(stark, proof),
    }
}

/// Names each range of [`Proof::bytes`], in order and without gaps. The proof must decode.
pub fn regions(
    workload: &Workload,
    proof: &Proof,
) -> Result<Vec<(String, Range<usize>)>, Rejection> {
    match &workload.protocol {
        Protocol::Whir(schedule) => Ok(Messages::decode(schedule, proof)?.1),
        Protocol::Circle(stark) => Ok(circle::Messages::decode(stark, proof)?.1),
    }
}
