// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {IWhirVerifier} from "./IWhirVerifier.sol";

/// @notice What an application calls to open a commitment at many points with one proof.
interface IWhirManyVerifier is IWhirVerifier {
    /// @notice Returns true if the committed polynomial has each value at its point, and reverts otherwise.
    /// @param points As many points as there are values, end to end. There is at least one.
    function verifyMany(bytes32 commitment, bytes calldata points, bytes32[] calldata values, bytes calldata proof)
        external
        view
        returns (bool);
}
