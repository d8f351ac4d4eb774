//! The WHIR verifier against Plonky3's, on fresh proofs of small schedules.
