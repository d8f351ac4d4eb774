// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice What an application calls.
interface ICircleVerifier {
    /// @notice Returns true if the committed trace meets the constraints for these public values, and reverts otherwise.
    /// @param commitment The trace's Merkle root, followed by zeros.
    /// @param inputs The first public values, four bytes each.
    /// @param outputs The last public values, four bytes each, followed by zeros.
    /// @param proof The proof's bytes.
    function verify(bytes32 commitment, bytes calldata inputs, bytes32 outputs, bytes calldata proof)
        external
        view
        returns (bool);
}
