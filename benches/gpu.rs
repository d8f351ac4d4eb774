//! The GPU against the CPU prover.

fn main() {}
