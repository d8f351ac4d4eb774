// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {MAT_VEC} from "../Operations.sol";
import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ExtPoly} from "../field/ExtPoly.sol";
import {MAX_ITEMS, Precompile} from "../field/Precompile.sol";

/// @notice The steps of a program that take a whole vector. `constants` is the memory address of base-field values,
/// four bytes each.
library Kernels {
    using ExtArray for Ext[];
    using Precompile for uint256;

    /// @notice The memory address of the first byte.
    function start(bytes memory data) internal pure returns (uint256 pointer) {
        assembly ("memory-safe") {
            pointer := add(data, 0x20)
        }
    }

    /// @notice The inner product of `a` with each row of constants, written from the address `out` up to `end`.
    function multiply(Ext[] memory a, uint256 constants, uint256 out, uint256 end) internal view {
        uint256 count = (end - out) >> 5;
        uint256 cursor = Precompile.begin(a.length, 1).putWords(a.data(), a.length);
        assembly ("memory-safe") {
            let size := shl(2, mul(mload(a), count))
            mcopy(cursor, constants, size)
            cursor := add(cursor, size)
        }
        cursor.run(MAT_VEC, out, count);
    }

    /// @notice The polynomial with these coefficients, in ascending degree, at x. It may overwrite them.
    function evaluate(Ext[] memory coefficients, Ext x) internal view returns (Ext) {
        unchecked {
            // A precompile takes only so many, so the highest ones are replaced by their value.
            for (uint256 length = coefficients.length; length > MAX_ITEMS;) {
                length -= MAX_ITEMS;
                // Fresh memory is dear by now, so the item before them serves as their length for a moment.
                Ext[] memory piece;
                assembly ("memory-safe") {
                    piece := add(coefficients, shl(5, length))
                }
                uint256 item = piece.length;
                shorten(piece, MAX_ITEMS);
                coefficients.set(length, ExtPoly.evaluate(piece, x));
                shorten(piece, item);
                shorten(coefficients, ++length);
            }
            return ExtPoly.evaluate(coefficients, x);
        }
    }

    /// @notice Drops the items after the first `length`.
    function shorten(Ext[] memory items, uint256 length) internal pure {
        assembly ("memory-safe") {
            mstore(items, length)
        }
    }
}
