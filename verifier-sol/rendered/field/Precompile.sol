// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {FIELD_ID} from "./Field.sol";
import {FREE_POINTER, SCRATCH, SECOND_SCRATCH} from "./Memory.sol";

/// @notice The precompile refused its input, ran out of gas, or does not exist on this chain.
error PrecompileFailed();

// The most items that one call of a generic operation takes.
uint256 constant MAX_ITEMS = 1024;

/// @notice Builds a precompile's input in free memory and makes the call.
/// @dev Allocate the output first: an allocation between `begin` and `run` overwrites the input.
library Precompile {
    /// @notice Starts an input without a header.
    function begin() internal pure returns (uint256 cursor) {
        assembly ("memory-safe") {
            cursor := mload(FREE_POINTER)
        }
    }

    /// @notice Starts the input of a generic operation. `n` must fit 16 bits.
    function begin(uint256 n, uint256 flags) internal pure returns (uint256 cursor) {
        assembly ("memory-safe") {
            cursor := mload(FREE_POINTER)
            mstore(cursor, or(shl(240, FIELD_ID), or(shl(224, n), shl(192, flags))))
            cursor := add(cursor, 8)
        }
    }

    /// @notice Appends one word.
    function putWord(uint256 cursor, uint256 word) internal pure returns (uint256 next) {
        assembly ("memory-safe") {
            mstore(cursor, word)
            next := add(cursor, 0x20)
        }
    }

    /// @notice Appends `count` words from memory.
    function putWords(uint256 cursor, uint256 from, uint256 count) internal pure returns (uint256 next) {
        assembly ("memory-safe") {
            mcopy(cursor, from, shl(5, count))
            next := add(cursor, shl(5, count))
        }
    }

    /// @notice Appends `count` pairs of words. The second word advances by `step` bytes, so zero repeats it.
    function putPairs(uint256 cursor, uint256 first, uint256 second, uint256 step, uint256 count)
        internal
        pure
        returns (uint256 next)
    {
        assembly ("memory-safe") {
            next := add(cursor, shl(6, count))
            for {} lt(cursor, next) { cursor := add(cursor, 0x40) } {
                mstore(cursor, mload(first))
                mstore(add(cursor, 0x20), mload(second))
                first := add(first, 0x20)
                second := add(second, step)
            }
        }
    }

    /// @notice Appends base-field values, four bytes each.
    function putScalars(uint256 cursor, uint256[] memory scalars) internal pure returns (uint256 next) {
        assembly ("memory-safe") {
            next := add(cursor, shl(2, mload(scalars)))
            for {} lt(cursor, next) { cursor := add(cursor, 4) } {
                scalars := add(scalars, 0x20)
                mstore(cursor, shl(224, mload(scalars)))
            }
        }
    }

    /// @notice Appends `size` bytes of calldata.
    function putCalldata(uint256 cursor, uint256 from, uint256 size) internal pure returns (uint256 next) {
        assembly ("memory-safe") {
            calldatacopy(cursor, from, size)
            next := add(cursor, size)
        }
    }

    /// @notice Calls `target` with the input up to `cursor`, and stores its `count` words at `output`.
    function run(uint256 cursor, uint256 target, uint256 output, uint256 count) internal view {
        bool ok;
        assembly ("memory-safe") {
            let input := mload(FREE_POINTER)
            ok := staticcall(gas(), target, input, sub(cursor, input), output, shl(5, count))
            // An empty account also succeeds, but returns nothing.
            ok := and(ok, eq(returndatasize(), shl(5, count)))
        }
        if (!ok) revert PrecompileFailed();
    }

    /// @notice Calls `target` with the input up to `cursor`, and returns its one word.
    function run(uint256 cursor, uint256 target) internal view returns (uint256 word) {
        bool ok;
        assembly ("memory-safe") {
            let input := mload(FREE_POINTER)
            ok := staticcall(gas(), target, input, sub(cursor, input), SCRATCH, 0x20)
            ok := and(ok, eq(returndatasize(), 0x20))
            word := mload(SCRATCH)
        }
        if (!ok) revert PrecompileFailed();
    }

    /// @notice Calls `target` on two words, and returns its one word.
    function runOnPair(uint256 target, uint256 a, uint256 b) internal view returns (uint256 word) {
        bool ok;
        assembly ("memory-safe") {
            mstore(SCRATCH, a)
            mstore(SECOND_SCRATCH, b)
            ok := staticcall(gas(), target, SCRATCH, 0x40, SCRATCH, 0x20)
            ok := and(ok, eq(returndatasize(), 0x20))
            word := mload(SCRATCH)
        }
        if (!ok) revert PrecompileFailed();
    }
}
