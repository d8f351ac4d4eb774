//! The Circle STARK against Plonky3.
