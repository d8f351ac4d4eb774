// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {MAT_VEC} from "../Operations.sol";
import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {Precompile} from "../field/Precompile.sol";

/// @notice Inner products of opened rows with one list of weights. Reverts unless every entry is canonical.
library Columns {
    using ExtArray for Ext[];
    using Precompile for uint256;

    /// @notice Weighs `count` rows of 64 base-field values, from the calldata address `from` on.
    /// @custom:phase opened rows
    function weighTrace(Ext[] memory weights, uint256 from, uint256 count) internal view returns (Ext[] memory sums) {
        sums = ExtArray.allocate(count);
        uint256 cursor = Precompile.begin(64, 1).putWords(weights.data(), 64);
        cursor.putCalldata(from, 256 * count).run(MAT_VEC, sums.data(), count);
    }

    /// @notice Weighs `count` rows of 8 base-field values, from the calldata address `from` on.
    /// @custom:phase opened rows
    function weighQuotient(Ext[] memory weights, uint256 from, uint256 count)
        internal
        view
        returns (Ext[] memory sums)
    {
        sums = ExtArray.allocate(count);
        uint256 cursor = Precompile.begin(8, 1).putWords(weights.data(), 8);
        cursor.putCalldata(from, 32 * count).run(MAT_VEC, sums.data(), count);
    }
}
