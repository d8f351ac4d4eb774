// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice The verifier of one AIR, at fixed heights.
interface IAirVerifier {
    /// @notice Returns true if some trace meets the constraints with these public values, and reverts otherwise.
    /// @param publicValues Those of one table after another, each below the field's prime.
    /// @dev Anyone can copy a proof, and one statement has many. Bind a use to the public values, never to the proof.
    function verify(uint256[] calldata publicValues, bytes calldata proof) external view returns (bool);
}
