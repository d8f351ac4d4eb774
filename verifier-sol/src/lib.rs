//! Solidity verifiers, specialised for a workload and a set of precompiles.

pub mod build;
mod calldata;
mod packing;
mod sources;
mod specialise;

pub use calldata::calldata;
#[doc(hidden)]
pub use packing::pack;
pub use sources::Sources;
pub use specialise::SourceError;
#[doc(hidden)]
pub use specialise::{air_gas, air_program};
