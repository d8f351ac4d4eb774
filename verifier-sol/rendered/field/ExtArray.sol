// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "./Ext.sol";
import {ELEMENT_BYTES, ELEMENT_MASK} from "./Field.sol";
import {FREE_POINTER} from "./Memory.sol";

/// @notice Arrays of elements without the compiler's zeroing and bounds checks. Callers keep in bounds.
library ExtArray {
    /// @notice An array whose items the caller must all write.
    function allocate(uint256 length) internal pure returns (Ext[] memory values) {
        assembly ("memory-safe") {
            values := mload(FREE_POINTER)
            mstore(values, length)
            mstore(FREE_POINTER, add(values, shl(5, add(length, 1))))
        }
    }

    /// @notice The elements packed at a calldata address, which the caller has checked to be canonical.
    function unpack(uint256 from, uint256 length) internal pure returns (Ext[] memory values) {
        values = allocate(length);
        assembly ("memory-safe") {
            let item := values
            for { let last := add(values, shl(5, length)) } lt(item, last) { from := add(from, ELEMENT_BYTES) } {
                item := add(item, 0x20)
                mstore(item, and(calldataload(from), ELEMENT_MASK))
            }
        }
    }

    /// @notice The memory address of the first item.
    function data(Ext[] memory values) internal pure returns (uint256 pointer) {
        assembly ("memory-safe") {
            pointer := add(values, 0x20)
        }
    }

    function get(Ext[] memory values, uint256 i) internal pure returns (Ext value) {
        assembly ("memory-safe") {
            value := mload(add(add(values, 0x20), shl(5, i)))
        }
    }

    function set(Ext[] memory values, uint256 i, Ext value) internal pure {
        assembly ("memory-safe") {
            mstore(add(add(values, 0x20), shl(5, i)), value)
        }
    }

    /// @notice Writes all of `part` from item `start` on.
    function paste(Ext[] memory values, uint256 start, Ext[] memory part) internal pure {
        assembly ("memory-safe") {
            mcopy(add(add(values, 0x20), shl(5, start)), add(part, 0x20), shl(5, mload(part)))
        }
    }

    /// @notice A copy of `length` items from item `start` on.
    function slice(Ext[] memory values, uint256 start, uint256 length) internal pure returns (Ext[] memory part) {
        part = allocate(length);
        assembly ("memory-safe") {
            mcopy(add(part, 0x20), add(add(values, 0x20), shl(5, start)), shl(5, length))
        }
    }

    /// @notice The items at `places`, in that order.
    function pick(Ext[] memory values, uint256[] memory places) internal pure returns (Ext[] memory picked) {
        picked = allocate(places.length);
        assembly ("memory-safe") {
            values := add(values, 0x20)
            for { let offset := shl(5, mload(places)) } offset { offset := sub(offset, 0x20) } {
                mstore(add(picked, offset), mload(add(values, shl(5, mload(add(places, offset))))))
            }
        }
    }

    /// @notice Whether the lengths and all items are the same.
    function equals(Ext[] memory a, Ext[] memory b) internal pure returns (bool same) {
        assembly ("memory-safe") {
            let size := shl(5, add(mload(a), 1))
            same := eq(keccak256(a, size), keccak256(b, size))
        }
    }

    /// @notice Writes an element to a memory address.
    function store(uint256 pointer, Ext value) internal pure {
        assembly ("memory-safe") {
            mstore(pointer, value)
        }
    }

    /// @notice The element at a memory address.
    function load(uint256 pointer) internal pure returns (Ext value) {
        assembly ("memory-safe") {
            value := mload(pointer)
        }
    }
}
