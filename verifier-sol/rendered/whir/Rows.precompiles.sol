// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {MAT_VEC} from "../Operations.sol";
import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {EACH_BIAS, EACH_P, EACH_TOP, ELEMENT_BYTES, P} from "../field/Field.sol";
import {Precompile} from "../field/Precompile.sol";
import {DERIVES_FIRST_ENTRY} from "../proof/Protocol.sol";

/// @notice Folds rows of calldata: each is a multilinear polynomial, evaluated at one point.
library Rows {
    using ExtArray for Ext[];
    using Precompile for uint256;

    /// @notice Folds `count` rows from the calldata address `from` on. Reverts unless every entry is canonical.
    /// @param entryDegree The coefficients in an entry: 1, or the field's degree.
    /// @param point The first coordinate belongs to the highest bit of the column.
    /// @param headless Whether each row lacks its first entry, which then counts as zero. Such a row is one tile of
    /// elements, and the element's worth of calldata before `from` is canonical.
    function fold(uint256 from, uint256 count, uint256 entryDegree, Ext[] memory point, bool headless)
        internal
        view
        returns (Ext[] memory folds)
    {
        unchecked {
            uint256 n = point.length;
            folds = ExtArray.allocate(count);
            uint256 cursor = Precompile.begin(n, entryDegree == 1 ? 3 : 2).putWords(point.data(), n);
            if (DERIVES_FIRST_ENTRY && headless) {
                assembly ("memory-safe") {
                    let sent := sub(shl(n, ELEMENT_BYTES), ELEMENT_BYTES)
                    for { let end := add(from, mul(count, sent)) } lt(from, end) { from := add(from, sent) } {
                        mstore(cursor, 0)
                        cursor := add(cursor, ELEMENT_BYTES)
                        calldatacopy(cursor, from, sent)
                        cursor := add(cursor, sent)
                    }
                }
            } else {
                cursor = cursor.putCalldata(from, (4 * entryDegree * count) << n);
            }
            cursor.run(MAT_VEC, folds.data(), count);
        }
    }

    /// @notice For each distinct row, the first entry with which it folds to the value at its draws.
    /// @param values The value at each draw, and `slots` the place of its row in `rests`, the headless folds.
    function firstEntries(Ext[] memory values, Ext[] memory rests, uint256[] memory slots)
        internal
        pure
        returns (Ext[] memory firsts)
    {
        firsts = ExtArray.allocate(rests.length);
        assembly ("memory-safe") {
            // `ExtLib.sub`, without its call.
            for { let draw := shl(5, mload(slots)) } draw { draw := sub(draw, 0x20) } {
                let row := shl(5, add(mload(add(slots, draw)), 1))
                let first := sub(add(mload(add(values, draw)), EACH_P), mload(add(rests, row)))
                mstore(add(firsts, row), sub(first, mul(shr(31, and(add(first, EACH_BIAS), EACH_TOP)), P)))
            }
        }
    }
}
