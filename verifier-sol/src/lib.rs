//! Solidity verifiers, specialised for a workload and a set of precompiles.

mod sources;

pub use sources::Sources;
