// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, NonCanonical} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {HALF_LANES, P, WORD_BIAS, WORD_TOP} from "../field/Field.sol";
import {COLUMN_WEIGHTS} from "../field/Memory.sol";

/// @notice Inner products of opened rows with one list of weights. Reverts unless every entry is canonical.
library Columns {
    /// @notice Weighs `count` rows of 64 base-field values, from the calldata address `from` on.
    /// @custom:phase opened rows
    function weighTrace(Ext[] memory weights, uint256 from, uint256 count) internal pure returns (Ext[] memory sums) {
        sums = ExtArray.allocate(count);
        _tabulate(weights);
        uint256 faults;
        assembly {
            let sum := sums
            // In variables, these take no code in each unrolled block.
            let lanes := HALF_LANES
            let bias := WORD_BIAS
            // To save a variable, `odds` holds the whole word until the even values are out of it.
            // The numbered addresses lie in `COLUMN_WEIGHTS`.
            for { let row := from } count { count := sub(count, 1) } {
                let odds := calldataload(row)
                faults := or(or(add(odds, bias), odds), faults)
                let evens := and(shr(32, odds), lanes)
                odds := and(odds, lanes)
                let c0 := add(shr(192, mul(evens, mload(128))), shr(192, mul(odds, mload(256))))
                let c1 := add(shr(192, mul(evens, mload(160))), shr(192, mul(odds, mload(288))))
                let c2 := add(shr(192, mul(evens, mload(192))), shr(192, mul(odds, mload(320))))
                let c3 := add(shr(192, mul(evens, mload(224))), shr(192, mul(odds, mload(352))))
                odds := calldataload(add(row, 32))
                faults := or(or(add(odds, bias), odds), faults)
                evens := and(shr(32, odds), lanes)
                odds := and(odds, lanes)
                c0 := add(add(shr(192, mul(evens, mload(384))), shr(192, mul(odds, mload(512)))), c0)
                c1 := add(add(shr(192, mul(evens, mload(416))), shr(192, mul(odds, mload(544)))), c1)
                c2 := add(add(shr(192, mul(evens, mload(448))), shr(192, mul(odds, mload(576)))), c2)
                c3 := add(add(shr(192, mul(evens, mload(480))), shr(192, mul(odds, mload(608)))), c3)
                odds := calldataload(add(row, 64))
                faults := or(or(add(odds, bias), odds), faults)
                evens := and(shr(32, odds), lanes)
                odds := and(odds, lanes)
                c0 := add(add(shr(192, mul(evens, mload(640))), shr(192, mul(odds, mload(768)))), c0)
                c1 := add(add(shr(192, mul(evens, mload(672))), shr(192, mul(odds, mload(800)))), c1)
                c2 := add(add(shr(192, mul(evens, mload(704))), shr(192, mul(odds, mload(832)))), c2)
                c3 := add(add(shr(192, mul(evens, mload(736))), shr(192, mul(odds, mload(864)))), c3)
                odds := calldataload(add(row, 96))
                faults := or(or(add(odds, bias), odds), faults)
                evens := and(shr(32, odds), lanes)
                odds := and(odds, lanes)
                c0 := add(add(shr(192, mul(evens, mload(896))), shr(192, mul(odds, mload(1024)))), c0)
                c1 := add(add(shr(192, mul(evens, mload(928))), shr(192, mul(odds, mload(1056)))), c1)
                c2 := add(add(shr(192, mul(evens, mload(960))), shr(192, mul(odds, mload(1088)))), c2)
                c3 := add(add(shr(192, mul(evens, mload(992))), shr(192, mul(odds, mload(1120)))), c3)
                odds := calldataload(add(row, 128))
                faults := or(or(add(odds, bias), odds), faults)
                evens := and(shr(32, odds), lanes)
                odds := and(odds, lanes)
                c0 := add(add(shr(192, mul(evens, mload(1152))), shr(192, mul(odds, mload(1280)))), c0)
                c1 := add(add(shr(192, mul(evens, mload(1184))), shr(192, mul(odds, mload(1312)))), c1)
                c2 := add(add(shr(192, mul(evens, mload(1216))), shr(192, mul(odds, mload(1344)))), c2)
                c3 := add(add(shr(192, mul(evens, mload(1248))), shr(192, mul(odds, mload(1376)))), c3)
                odds := calldataload(add(row, 160))
                faults := or(or(add(odds, bias), odds), faults)
                evens := and(shr(32, odds), lanes)
                odds := and(odds, lanes)
                c0 := add(add(shr(192, mul(evens, mload(1408))), shr(192, mul(odds, mload(1536)))), c0)
                c1 := add(add(shr(192, mul(evens, mload(1440))), shr(192, mul(odds, mload(1568)))), c1)
                c2 := add(add(shr(192, mul(evens, mload(1472))), shr(192, mul(odds, mload(1600)))), c2)
                c3 := add(add(shr(192, mul(evens, mload(1504))), shr(192, mul(odds, mload(1632)))), c3)
                odds := calldataload(add(row, 192))
                faults := or(or(add(odds, bias), odds), faults)
                evens := and(shr(32, odds), lanes)
                odds := and(odds, lanes)
                c0 := add(add(shr(192, mul(evens, mload(1664))), shr(192, mul(odds, mload(1792)))), c0)
                c1 := add(add(shr(192, mul(evens, mload(1696))), shr(192, mul(odds, mload(1824)))), c1)
                c2 := add(add(shr(192, mul(evens, mload(1728))), shr(192, mul(odds, mload(1856)))), c2)
                c3 := add(add(shr(192, mul(evens, mload(1760))), shr(192, mul(odds, mload(1888)))), c3)
                odds := calldataload(add(row, 224))
                faults := or(or(add(odds, bias), odds), faults)
                evens := and(shr(32, odds), lanes)
                odds := and(odds, lanes)
                c0 := add(add(shr(192, mul(evens, mload(1920))), shr(192, mul(odds, mload(2048)))), c0)
                c1 := add(add(shr(192, mul(evens, mload(1952))), shr(192, mul(odds, mload(2080)))), c1)
                c2 := add(add(shr(192, mul(evens, mload(1984))), shr(192, mul(odds, mload(2112)))), c2)
                c3 := add(add(shr(192, mul(evens, mload(2016))), shr(192, mul(odds, mload(2144)))), c3)
                row := add(row, 256)
                sum := add(sum, 0x20)
                mstore(
                    sum,
                    or(or(shl(224, mod(c0, P)), shl(192, mod(c1, P))), or(shl(160, mod(c2, P)), shl(128, mod(c3, P))))
                )
            }
        }
        if (faults & WORD_TOP != 0) revert NonCanonical();
    }

    /// @notice Weighs `count` rows of 8 base-field values, from the calldata address `from` on.
    /// @custom:phase opened rows
    function weighQuotient(Ext[] memory weights, uint256 from, uint256 count)
        internal
        pure
        returns (Ext[] memory sums)
    {
        sums = ExtArray.allocate(count);
        _tabulate(weights);
        uint256 faults;
        assembly {
            let sum := sums
            // In variables, these take no code in each unrolled block.
            let lanes := HALF_LANES
            let bias := WORD_BIAS
            // To save a variable, `odds` holds the whole word until the even values are out of it.
            // The numbered addresses lie in `COLUMN_WEIGHTS`.
            for { let row := from } count { count := sub(count, 1) } {
                let odds := calldataload(row)
                faults := or(or(add(odds, bias), odds), faults)
                let evens := and(shr(32, odds), lanes)
                odds := and(odds, lanes)
                let c0 := add(shr(192, mul(evens, mload(128))), shr(192, mul(odds, mload(256))))
                let c1 := add(shr(192, mul(evens, mload(160))), shr(192, mul(odds, mload(288))))
                let c2 := add(shr(192, mul(evens, mload(192))), shr(192, mul(odds, mload(320))))
                let c3 := add(shr(192, mul(evens, mload(224))), shr(192, mul(odds, mload(352))))
                row := add(row, 32)
                sum := add(sum, 0x20)
                mstore(
                    sum,
                    or(or(shl(224, mod(c0, P)), shl(192, mod(c1, P))), or(shl(160, mod(c2, P)), shl(128, mod(c3, P))))
                )
            }
        }
        if (faults & WORD_TOP != 0) revert NonCanonical();
    }

    /// @dev Lays out the weights in `COLUMN_WEIGHTS`, so that the top lane of one `mul` is an inner product of
    /// four terms, each below 2^62. Four weights at even or odd places give a word for each coefficient.
    function _tabulate(Ext[] memory weights) private pure {
        assembly {
            let table := COLUMN_WEIGHTS
            for { let group := 0 } lt(group, shr(2, mload(weights))) { group := add(group, 1) } {
                let first := add(add(weights, shl(8, shr(1, group))), shl(5, add(and(group, 1), 1)))
                // The last weight, the third, the second and the first, in two halves of a word each.
                let high := or(mload(add(first, 0xc0)), shr(128, mload(add(first, 0x40))))
                let low := or(mload(add(first, 0x80)), shr(128, mload(first)))
                let tops := 0xffffffffffffffff0000000000000000ffffffffffffffff0000000000000000
                let pairs := or(and(high, tops), shr(64, and(low, tops)))
                mstore(table, and(shr(32, pairs), HALF_LANES))
                mstore(add(table, 0x20), and(pairs, HALF_LANES))
                pairs := or(and(shl(64, high), tops), and(low, not(tops)))
                mstore(add(table, 0x40), and(shr(32, pairs), HALF_LANES))
                mstore(add(table, 0x60), and(pairs, HALF_LANES))
                table := add(table, 0x80)
            }
        }
    }
}
