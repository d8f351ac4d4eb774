// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {IWhirVerifier} from "./IWhirVerifier.sol";

/// @notice A verifier of proof format 2, in which one proof opens many points.
interface IWhirManyVerifier is IWhirVerifier {
    /// @notice Returns true if the committed polynomial has each value at its point, and reverts otherwise.
    /// @param points As many points as there are values, end to end. There is at least one.
    function verifyMany(bytes32 commitment, bytes calldata points, bytes32[] calldata values, bytes calldata proof)
        external
        view
        returns (bool);
}
