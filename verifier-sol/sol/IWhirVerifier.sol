// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice What an application calls.
interface IWhirVerifier {
    /// @notice Returns true if the committed polynomial has `value` at `point`, and reverts otherwise.
    /// @param commitment The Merkle root, followed by zeros.
    /// @param point One element for each variable, as four-byte coefficients with nothing between them.
    /// @param value An element's coefficients, followed by zeros.
    /// @param proof The proof's bytes.
    function verify(bytes32 commitment, bytes calldata point, bytes32 value, bytes calldata proof)
        external
        view
        returns (bool);
}
