// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {FIELD_ID} from "./Field.sol";

/// @notice The precompile refused its input, ran out of gas, or does not exist on this chain.
error PrecompileFailed();

// The most items that one call takes.
uint256 constant MAX_ITEMS = 1024;

/// @notice Builds a precompile's input in free memory and makes the call. There an element has 16
/// bytes, and in an array it is the low half of a word.
/// @dev Allocate the output first: an allocation between `begin` and `run` overwrites the input.
library Precompile {
    /// @notice Starts an input with flags 0. `n` must fit 16 bits.
    function begin(uint256 n) internal pure returns (uint256 cursor) {
        assembly ("memory-safe") {
            cursor := mload(0x40)
            mstore(cursor, or(shl(240, FIELD_ID), shl(224, n)))
            cursor := add(cursor, 8)
        }
    }

    function put(uint256 cursor, uint256 element) internal pure returns (uint256 next) {
        assembly ("memory-safe") {
            mstore(cursor, shl(128, element))
            next := add(cursor, 0x10)
        }
    }

    /// @notice Appends `count` elements from the words at `from`.
    function putAll(uint256 cursor, uint256 from, uint256 count) internal pure returns (uint256 next) {
        assembly ("memory-safe") {
            for { next := add(cursor, shl(4, count)) } lt(cursor, next) { cursor := add(cursor, 0x10) } {
                mstore(cursor, shl(128, mload(from)))
                from := add(from, 0x20)
            }
        }
    }

    /// @notice Appends `count` pairs. `second` advances by `step` bytes, so zero repeats it.
    function putPairs(uint256 cursor, uint256 first, uint256 second, uint256 step, uint256 count)
        internal
        pure
        returns (uint256 next)
    {
        assembly ("memory-safe") {
            for { next := add(cursor, shl(5, count)) } lt(cursor, next) { cursor := add(cursor, 0x20) } {
                mstore(cursor, or(shl(128, mload(first)), mload(second)))
                first := add(first, 0x20)
                second := add(second, step)
            }
        }
    }

    /// @notice Calls `target` with the input up to `cursor`, and returns its one result.
    function run(uint256 cursor, uint256 target) internal view returns (uint256 element) {
        uint256 results = _call(cursor, target, 1);
        assembly ("memory-safe") {
            element := shr(128, mload(results))
        }
    }

    /// @notice The same, but it stores `count` results in the words at `output`.
    function run(uint256 cursor, uint256 target, uint256 output, uint256 count) internal view {
        uint256 results = _call(cursor, target, count);
        assembly ("memory-safe") {
            for { let end := add(output, shl(5, count)) } lt(output, end) { output := add(output, 0x20) } {
                mstore(output, shr(128, mload(results)))
                results := add(results, 0x10)
            }
        }
    }

    /// @dev The results take the input's place.
    function _call(uint256 cursor, uint256 target, uint256 count) private view returns (uint256 input) {
        bool ok;
        assembly ("memory-safe") {
            input := mload(0x40)
            ok := staticcall(gas(), target, input, sub(cursor, input), input, shl(4, count))
            // An empty account also succeeds, but returns nothing.
            ok := and(ok, eq(returndatasize(), shl(4, count)))
        }
        if (!ok) revert PrecompileFailed();
    }
}
