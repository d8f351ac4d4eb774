// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice The verifier of one AIR over bits, at a fixed height.
interface IBinaryAirVerifier {
    /// @notice Returns true if some trace meets the constraints with these public values, and reverts otherwise.
    /// @param publicValues Value i is bit i % 8, from the lowest, of byte i / 8. Spare bits are zero.
    /// @dev Anyone can copy a proof, and one statement has many. Bind a use to the public values, never to the proof.
    function verify(bytes calldata publicValues, bytes calldata proof) external view returns (bool);
}
