//! The call that verifies a proof.

use alloy_primitives::U256;
use alloy_sol_types::{SolCall, sol};
use extfield_prover::Proof;

sol! {
    function verify(bytes32 commitment, bytes point, bytes32 value, bytes proof) returns (bool);
    function verifyMany(bytes32 commitment, bytes points, bytes32[] values, bytes proof) returns (bool);

    interface IAirVerifier {
        function verify(uint256[] publicValues, bytes proof) external returns (bool);
    }
}

/// The calldata for a proof and its statement: of `verify`, or of `verifyMany` for several values.
pub fn calldata(proof: &Proof) -> Vec<u8> {
    if let Some(values) = proof.public_values() {
        let (values, proof) =
            (values.iter().copied().map(U256::from), proof.bytes().to_vec().into());
        return IAirVerifier::verifyCall { publicValues: values.collect(), proof }.abi_encode();
    }
    let (commitment, point) = (proof.commitment().into(), proof.point().to_vec().into());
    let (values, proof) = (proof.values(), proof.bytes().to_vec().into());
    match values {
        [value] => verifyCall { commitment, point, value: value.into(), proof }.abi_encode(),
        _ => {
            let values = values.iter().map(Into::into).collect();
            verifyManyCall { commitment, points: point, values, proof }.abi_encode()
        }
    }
}
