//! The call that verifies a proof.

use alloy_sol_types::{SolCall, sol};
use extfield_prover::Proof;

sol! {
    function verify(bytes32 commitment, bytes point, bytes32 value, bytes proof) returns (bool);
}

/// The calldata of `verify` for a proof and its statement.
pub fn calldata(proof: &Proof) -> Vec<u8> {
    verifyCall {
        commitment: proof.commitment().into(),
        point: proof.point().to_vec().into(),
        value: proof.value().into(),
        proof: proof.bytes().to_vec().into(),
    }
    .abi_encode()
}
