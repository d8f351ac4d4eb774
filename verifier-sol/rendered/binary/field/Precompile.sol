// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {FIELD_ID} from "./Field.sol";
import {FREE_POINTER} from "./Memory.sol";

/// @notice The precompile ran out of gas, or no longer exists on this chain.
error PrecompileFailed();

// The precompiles that this build calls. A kernel whose operation is missing works without it.
uint256 constant INV_BATCH = 0x0f07;
uint256 constant MAT_VEC = 0x0f03;
uint256 constant MUL_EACH = 0x0f06;
uint256 constant POLY_EVAL = 0x0f04;
uint256 constant TENSOR_PROD = 0x0f05;

// The most items, or points, that one call takes.
uint256 constant MAX_ITEMS = 1024;

/// @notice Builds a precompile's input in free memory and makes the call.
/// @dev Allocate the output first: an allocation between `begin` and `run` overwrites the input.
library Precompile {
    /// @notice Writes the header for `n` items, which must fit 16 bits, and returns the address after it.
    function begin(uint256 n, uint256 flags) internal pure returns (uint256 cursor) {
        assembly ("memory-safe") {
            cursor := mload(FREE_POINTER)
            mstore(cursor, or(shl(240, FIELD_ID), or(shl(224, n), shl(192, flags))))
            cursor := add(cursor, 8)
        }
    }

    /// @notice Appends `count` elements from memory.
    function put(uint256 cursor, uint256 from, uint256 count) internal pure returns (uint256 next) {
        assembly ("memory-safe") {
            mcopy(cursor, from, shl(4, count))
            next := add(cursor, shl(4, count))
        }
    }

    /// @notice Appends one element.
    function put(uint256 cursor, uint256 element) internal pure returns (uint256 next) {
        assembly ("memory-safe") {
            mstore(cursor, shl(128, element))
            next := add(cursor, 16)
        }
    }

    /// @notice Calls `target` with the input up to `cursor`, and stores its `count` elements at `output`.
    function run(uint256 cursor, uint256 target, uint256 output, uint256 count) internal view {
        bool ok;
        assembly ("memory-safe") {
            let input := mload(FREE_POINTER)
            ok := staticcall(gas(), target, input, sub(cursor, input), output, shl(4, count))
            // An empty account also succeeds, but returns nothing.
            ok := and(ok, eq(returndatasize(), shl(4, count)))
        }
        if (!ok) revert PrecompileFailed();
    }
}
