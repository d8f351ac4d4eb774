//! The Solidity sources, compiled and run on revm.

mod air;
mod binary;
mod builds;
mod chain;
mod circle;
mod commitment;
mod gf128;
mod kernels;
mod libraries;
mod nonces;
mod programs;
mod proofs;
#[path = "../../../prover/tests/prover/air/random.rs"]
mod random;
mod requirements;
mod whir;
