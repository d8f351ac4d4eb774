// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice Stands for any contract that checks a proof and then does work of its own.
contract Application {
    address private immutable VERIFIER;

    error Refused();

    constructor(address verifier) {
        VERIFIER = verifier;
    }

    /// @notice Has the verifier take `call`, and then writes `slots` storage slots that are new in each block.
    function act(bytes calldata call, uint8 slots) external {
        (bool ok, bytes memory answer) = VERIFIER.staticcall(call);
        if (!ok || !abi.decode(answer, (bool))) revert Refused();
        assembly ("memory-safe") {
            for { let i := 0 } lt(i, slots) { i := add(i, 1) } { sstore(or(shl(8, number()), i), 1) }
        }
    }
}
