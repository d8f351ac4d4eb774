//! The call that verifies a proof, for each system's contract.

use alloy_primitives::U256;
use alloy_sol_types::{SolCall, sol};
use extfield_protocol::{air, circle, whir};

sol! {
    interface IWhirVerifier {
        function verify(bytes32 commitment, bytes point, bytes32 value, bytes proof) external;
        function verifyMany(bytes32 commitment, bytes points, bytes32[] values, bytes proof) external;
    }

    interface ICircleVerifier {
        function verify(bytes32 traceRoot, bytes inputs, bytes32 outputs, bytes proof) external;
    }

    interface IAirVerifier {
        function verify(uint256[] publicValues, bytes proof) external;
    }

    interface IBinaryAirVerifier {
        function verify(bytes publicValues, bytes proof) external;
    }
}

/// A call of `verify`, or of `verifyMany` for several values.
pub fn whir_calldata(statement: &whir::Statement, proof: &[u8]) -> Vec<u8> {
    let (commitment, points) = (statement.commitment.into(), statement.points.clone().into());
    let proof = proof.to_vec().into();
    match &statement.values[..] {
        [value] => {
            IWhirVerifier::verifyCall { commitment, point: points, value: value.into(), proof }
                .abi_encode()
        }
        values => {
            let values = values.iter().map(Into::into).collect();
            IWhirVerifier::verifyManyCall { commitment, points, values, proof }.abi_encode()
        }
    }
}

/// A call of the Circle STARK's `verify`.
pub fn circle_calldata(statement: &circle::Statement, proof: &[u8]) -> Vec<u8> {
    let call = ICircleVerifier::verifyCall {
        traceRoot: statement.trace_root.into(),
        inputs: statement.inputs.clone().into(),
        outputs: statement.outputs.into(),
        proof: proof.to_vec().into(),
    };
    call.abi_encode()
}

/// A call of an AIR's `verify`.
pub fn air_calldata(statement: &air::Statement, proof: &[u8]) -> Vec<u8> {
    let values = statement.public_values.iter().copied().map(U256::from).collect();
    IAirVerifier::verifyCall { publicValues: values, proof: proof.to_vec().into() }.abi_encode()
}

/// A call of the `verify` of an AIR over bits, with its public values packed into bytes.
pub fn binary_air_calldata(public_values: &[u8], proof: &[u8]) -> Vec<u8> {
    let (values, proof) = (public_values.to_vec().into(), proof.to_vec().into());
    IBinaryAirVerifier::verifyCall { publicValues: values, proof }.abi_encode()
}
