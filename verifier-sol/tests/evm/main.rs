//! The Solidity sources, compiled and run on revm.

mod builds;
mod chain;
mod libraries;
mod whir;
