//! The Solidity sources, compiled and run on revm.

mod builds;
mod chain;
mod circle;
mod commitment;
mod kernels;
mod libraries;
mod proofs;
mod whir;
