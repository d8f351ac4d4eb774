// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ELEMENT_BYTES, ELEMENT_MASK} from "../field/Field.sol";
import {COLUMNS, QUOTIENT_COLUMNS} from "./Parameters.sol";

/// @notice What the constraints see at the out-of-domain point.
struct Frame {
    // The inputs, then the outputs.
    Ext[] publicValues;
    // Selectors: zero on all rows but the first, on all rows but the last, and on the last row.
    Ext first;
    Ext last;
    Ext transition;
    // The calldata address of the claimed values: the row, the next row, then the quotient's columns.
    uint256 claims;
}

using FrameLib for Frame global;

/// @notice Reads the claimed values, which the transcript has found canonical.
library FrameLib {
    /// @notice Every column's value.
    function row(Frame memory frame) internal pure returns (Ext[] memory values) {
        values = ExtArray.allocate(COLUMNS);
        uint256 from = frame.claims;
        assembly ("memory-safe") {
            let item := add(values, 0x20)
            for { let end := add(item, shl(5, COLUMNS)) } lt(item, end) { item := add(item, 0x40) } {
                let pair := calldataload(from)
                mstore(item, and(pair, ELEMENT_MASK))
                mstore(add(item, 0x20), shl(128, pair))
                from := add(from, 0x20)
            }
        }
    }

    /// @notice One column's value in the next row.
    function next(Frame memory frame, uint256 column) internal pure returns (Ext value) {
        assert(column < COLUMNS);
        uint256 from = frame.claims;
        assembly ("memory-safe") {
            value := and(calldataload(add(from, shl(4, add(COLUMNS, column)))), ELEMENT_MASK)
        }
    }

    /// @notice The values of the quotient's columns, packed.
    function quotientColumns(Frame memory frame) internal pure returns (bytes memory) {
        uint256 from = frame.claims + 2 * COLUMNS * ELEMENT_BYTES;
        return msg.data[from:from + QUOTIENT_COLUMNS * ELEMENT_BYTES];
    }
}
