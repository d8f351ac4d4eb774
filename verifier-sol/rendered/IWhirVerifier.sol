// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice What an application calls to open a commitment at one point.
/// @dev The verifier holds whoever committed to one polynomial.
interface IWhirVerifier {
    /// @notice Returns true if the committed polynomial has `value` at `point`, and reverts otherwise.
    /// @param commitment What `extfield commit` prints.
    /// @param point One element for each variable, with nothing between them: its four-byte coefficients, or its 16
    /// bytes in GF(2^128).
    /// @param value An element, followed by zeros.
    /// @param proof The proof's bytes.
    function verify(bytes32 commitment, bytes calldata point, bytes32 value, bytes calldata proof)
        external
        view
        returns (bool);
}
