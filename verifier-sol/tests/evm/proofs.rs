//! Altered proofs, and the verdicts on them, for the tests of both protocols.

use std::ops::Range;

use alloy_primitives::{Bytes, U256};
use extfield_prover::whir::Statement;
use extfield_prover::{Proof, Workload, verify};
use extfield_systems::calldata;

use crate::builds;

pub fn accepted() -> Result<Bytes, String> {
    Ok(U256::ONE.to_be_bytes_vec().into())
}

pub fn refused(error: &str) -> Result<Bytes, String> {
    Err(error.to_owned())
}

pub fn opened(proof: &Proof) -> &Statement {
    proof.statement_as().unwrap()
}

pub fn flipped<T: AsMut<[u8]>>(mut bytes: T, at: usize) -> T {
    bytes.as_mut()[at] ^= 1;
    bytes
}

/// The first, the middle and the last place.
pub fn ends(range: Range<usize>) -> [usize; 3] {
    [range.start, range.start.midpoint(range.end - 1), range.end - 1]
}

/// Plonky3 and every build of the Solidity verifier must refuse each of the named proofs.
pub fn assert_both_refuse(workload: &Workload, changed: Vec<(String, Proof)>) {
    let verifiers = builds::verifiers(workload);
    for (name, proof) in changed {
        assert!(verify(workload, &proof).is_err(), "{}, {name}", workload.name());
        for (build, verifier) in &verifiers {
            assert!(
                verifier.call(&calldata(&proof)).is_err(),
                "{}, {name}, {build}",
                workload.name()
            );
        }
    }
}
