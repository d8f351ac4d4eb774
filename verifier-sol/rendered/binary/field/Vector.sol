// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {LOW_HALF} from "./Field.sol";
import {FREE_POINTER} from "./Memory.sol";

/// @notice Vectors, and what needs no product. A vector is the memory address of its first element. Elements follow
/// each other with 16 bytes each, as in calldata and in a precompile's input, so a word holds two.
/// @dev A function that writes to `out` may spoil the 16 bytes after its results, and `out` overlaps no operand.
library Vector {
    /// @notice Room for `count` elements and a spare one. It is not cleared.
    function allocate(uint256 count) internal pure returns (uint256 v) {
        assembly ("memory-safe") {
            v := mload(FREE_POINTER)
            mstore(FREE_POINTER, add(v, shl(5, add(shr(1, count), 1))))
        }
    }

    /// @notice Gives back `v`, and all that was allocated after it.
    function free(uint256 v) internal pure {
        assembly ("memory-safe") {
            mstore(FREE_POINTER, v)
        }
    }

    /// @notice The vector of the elements in `data`.
    function over(bytes memory data) internal pure returns (uint256 v) {
        assembly ("memory-safe") {
            v := add(data, 0x20)
        }
    }

    /// @notice The vector that starts at element `i`.
    function from(uint256 v, uint256 i) internal pure returns (uint256) {
        unchecked {
            return v + (i << 4);
        }
    }

    function get(uint256 v, uint256 i) internal pure returns (uint256 element) {
        assembly ("memory-safe") {
            element := shr(128, mload(add(v, shl(4, i))))
        }
    }

    /// @notice Sets one element, and spoils nothing.
    function set(uint256 v, uint256 i, uint256 element) internal pure {
        assembly ("memory-safe") {
            v := add(v, shl(4, i))
            mstore(v, or(shl(128, element), and(mload(v), LOW_HALF)))
        }
    }

    /// @notice Copies `count` elements, and spoils nothing.
    function copy(uint256 out, uint256 v, uint256 count) internal pure {
        assembly ("memory-safe") {
            mcopy(out, v, shl(4, count))
        }
    }

    /// @notice Copies `count` elements from a calldata address, and spoils nothing.
    function load(uint256 out, uint256 data, uint256 count) internal pure {
        assembly ("memory-safe") {
            calldatacopy(out, data, shl(4, count))
        }
    }

    /// @notice A new vector of `count` elements from a calldata address.
    function read(uint256 data, uint256 count) internal pure returns (uint256 v) {
        load(v = allocate(count), data, count);
    }

    /// @notice out[i] = v[places[i]].
    function pick(uint256 out, uint256 v, uint256[] memory places) internal pure {
        assembly ("memory-safe") {
            for { let last := add(places, shl(5, mload(places))) } lt(places, last) { out := add(out, 16) } {
                places := add(places, 0x20)
                mstore(out, mload(add(v, shl(4, mload(places)))))
            }
        }
    }

    /// @notice out[i] = a[i] + b[i].
    function sum(uint256 out, uint256 a, uint256 b, uint256 count) internal pure {
        assembly ("memory-safe") {
            let end := add(out, shl(4, count))
            for {} lt(add(out, 224), end) {} {
                mstore(out, xor(mload(a), mload(b)))
                mstore(add(out, 32), xor(mload(add(a, 32)), mload(add(b, 32))))
                mstore(add(out, 64), xor(mload(add(a, 64)), mload(add(b, 64))))
                mstore(add(out, 96), xor(mload(add(a, 96)), mload(add(b, 96))))
                mstore(add(out, 128), xor(mload(add(a, 128)), mload(add(b, 128))))
                mstore(add(out, 160), xor(mload(add(a, 160)), mload(add(b, 160))))
                mstore(add(out, 192), xor(mload(add(a, 192)), mload(add(b, 192))))
                mstore(add(out, 224), xor(mload(add(a, 224)), mload(add(b, 224))))
                out := add(out, 256)
                a := add(a, 256)
                b := add(b, 256)
            }
            for {} lt(out, end) {} {
                mstore(out, xor(mload(a), mload(b)))
                out := add(out, 32)
                a := add(a, 32)
                b := add(b, 32)
            }
        }
    }

    /// @notice out[i] = a[i] + s.
    function shift(uint256 out, uint256 a, uint256 s, uint256 count) internal pure {
        assembly ("memory-safe") {
            let end := add(out, shl(4, count))
            s := or(shl(128, s), s)
            for {} lt(add(out, 96), end) {} {
                mstore(out, xor(mload(a), s))
                mstore(add(out, 32), xor(mload(add(a, 32)), s))
                mstore(add(out, 64), xor(mload(add(a, 64)), s))
                mstore(add(out, 96), xor(mload(add(a, 96)), s))
                out := add(out, 128)
                a := add(a, 128)
            }
            for {} lt(out, end) {} {
                mstore(out, xor(mload(a), s))
                out := add(out, 32)
                a := add(a, 32)
            }
        }
    }

    /// @notice out[i] = a[count - 1 - i].
    function reverse(uint256 out, uint256 a, uint256 count) internal pure {
        assembly ("memory-safe") {
            let end := add(out, shl(4, count))
            a := add(a, shl(4, count))
            for {} lt(add(out, 0x70), end) {} {
                mstore(out, mload(sub(a, 16)))
                mstore(add(out, 16), mload(sub(a, 32)))
                mstore(add(out, 32), mload(sub(a, 48)))
                mstore(add(out, 48), mload(sub(a, 64)))
                mstore(add(out, 64), mload(sub(a, 80)))
                mstore(add(out, 80), mload(sub(a, 96)))
                mstore(add(out, 96), mload(sub(a, 112)))
                mstore(add(out, 112), mload(sub(a, 128)))
                out := add(out, 0x80)
                a := sub(a, 0x80)
            }
            for {} lt(out, end) { out := add(out, 16) } {
                a := sub(a, 16)
                mstore(out, mload(a))
            }
        }
    }
}
