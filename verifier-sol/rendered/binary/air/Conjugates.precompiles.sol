// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {MUL_EACH, Precompile, PrecompileFailed} from "../field/Precompile.sol";
import {Products} from "../field/Products.sol";
import {Vector} from "../field/Vector.sol";

// An element has 2^7 conjugates: itself, squared 0 to 127 times.
uint256 constant LOG_CONJUGATES = 7;
uint256 constant CONJUGATES = 128;

/// @notice The one kernel of the ring switch.
library Conjugates {
    using Vector for uint256;

    /// @notice For each k below 128, the product of x_i^(2^k) + offsets_i over the `count` coordinates of `x`.
    function products(uint256 x, uint256 offsets, uint256 count) internal view returns (uint256 out) {
        unchecked {
            out = Vector.allocate(CONJUGATES);
            uint256 rows = Vector.allocate(CONJUGATES * count);
            _factors(rows, x, offsets, count);
            out.copy(Products.ofRows(rows, count, CONJUGATES), CONJUGATES);
            rows.free();
        }
    }

    /// @dev Fills a row for each k. One call squares all coordinates, and its answer is the next one's operands.
    function _factors(uint256 row, uint256 x, uint256 offsets, uint256 count) private view {
        uint256 squares = Vector.allocate(count);
        squares.copy(x, count);
        uint256 pairs = Precompile.begin(count, 0);
        bool ok = true;
        assembly ("memory-safe") {
            let size := shl(4, count)
            for { let last := add(row, mul(size, sub(CONJUGATES, 1))) } 1 { row := add(row, size) } {
                for { let place := 0 } lt(place, size) { place := add(place, 0x20) } {
                    // Three overlapping copies of the elements a, b leave the pairs a, a and b, b.
                    let word := mload(add(squares, place))
                    let pair := add(pairs, shl(1, place))
                    mstore(pair, word)
                    mstore(add(pair, 0x20), word)
                    mstore(add(pair, 0x10), word)
                    mstore(add(row, place), xor(word, mload(add(offsets, place))))
                }
                if eq(row, last) { break }
                ok := and(ok, staticcall(gas(), MUL_EACH, sub(pairs, 8), add(shl(1, size), 8), squares, size))
                ok := and(ok, eq(returndatasize(), size))
            }
        }
        if (!ok) revert PrecompileFailed();
    }
}
