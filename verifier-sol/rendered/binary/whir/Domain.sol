// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Products} from "../field/Products.sol";
import {Vector} from "../field/Vector.sol";
import {Schedule} from "./Schedule.sol";

// An index is looked up six bits at a time.
uint256 constant WINDOW_BYTES = 0x800;
uint256 constant WINDOWS = 4;

/// @notice The additive domain. The point of an index q is the sum of the basis elements that its bits select. The
/// subspace polynomial W_j, where W_0(x) = x and W_(j+1) = W_j^2 + W_j, takes it to the point of q >> j.
library Domain {
    using Vector for uint256;

    /// @notice For each window of an index, and each value q of it: a word with the points of q and of q >> 1.
    /// @custom:phase domain
    function tables() internal pure returns (uint256 first) {
        uint256 basis = Vector.over(Schedule.basis());
        first = Vector.allocate(WINDOWS * WINDOW_BYTES / 16);
        assembly ("memory-safe") {
            let end := add(first, mul(WINDOWS, WINDOW_BYTES))
            for { let table := first } lt(table, end) { table := add(table, WINDOW_BYTES) } {
                let bit0 := mload(basis)
                bit0 := or(shl(128, bit0), shr(128, bit0))
                let bit1 := mload(add(basis, 16))
                bit1 := or(shl(128, bit1), shr(128, bit1))
                let bit2 := mload(add(basis, 32))
                bit2 := or(shl(128, bit2), shr(128, bit2))
                let bit3 := mload(add(basis, 48))
                bit3 := or(shl(128, bit3), shr(128, bit3))
                let bit4 := mload(add(basis, 64))
                bit4 := or(shl(128, bit4), shr(128, bit4))
                let bit5 := mload(add(basis, 80))
                bit5 := or(shl(128, bit5), shr(128, bit5))
                basis := add(basis, 96)
                // In the order of the Gray code, each entry differs from the one before in one bit.
                let entry := 0
                mstore(table, 0)
                entry := xor(entry, bit0)
                mstore(add(table, 32), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 96), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 64), entry)
                entry := xor(entry, bit2)
                mstore(add(table, 192), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 224), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 160), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 128), entry)
                entry := xor(entry, bit3)
                mstore(add(table, 384), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 416), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 480), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 448), entry)
                entry := xor(entry, bit2)
                mstore(add(table, 320), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 352), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 288), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 256), entry)
                entry := xor(entry, bit4)
                mstore(add(table, 768), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 800), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 864), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 832), entry)
                entry := xor(entry, bit2)
                mstore(add(table, 960), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 992), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 928), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 896), entry)
                entry := xor(entry, bit3)
                mstore(add(table, 640), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 672), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 736), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 704), entry)
                entry := xor(entry, bit2)
                mstore(add(table, 576), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 608), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 544), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 512), entry)
                entry := xor(entry, bit5)
                mstore(add(table, 1536), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1568), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 1632), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1600), entry)
                entry := xor(entry, bit2)
                mstore(add(table, 1728), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1760), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 1696), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1664), entry)
                entry := xor(entry, bit3)
                mstore(add(table, 1920), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1952), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 2016), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1984), entry)
                entry := xor(entry, bit2)
                mstore(add(table, 1856), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1888), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 1824), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1792), entry)
                entry := xor(entry, bit4)
                mstore(add(table, 1280), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1312), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 1376), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1344), entry)
                entry := xor(entry, bit2)
                mstore(add(table, 1472), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1504), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 1440), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1408), entry)
                entry := xor(entry, bit3)
                mstore(add(table, 1152), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1184), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 1248), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1216), entry)
                entry := xor(entry, bit2)
                mstore(add(table, 1088), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1120), entry)
                entry := xor(entry, bit1)
                mstore(add(table, 1056), entry)
                entry := xor(entry, bit0)
                mstore(add(table, 1024), entry)
            }
        }
    }

    /// @notice The point of each index.
    /// @custom:phase domain
    function points(uint256 table, uint256[] memory indices) internal pure returns (uint256 out) {
        out = Vector.allocate(indices.length);
        assembly ("memory-safe") {
            let last := add(indices, shl(5, mload(indices)))
            for { let item := out } lt(indices, last) { item := add(item, 16) } {
                indices := add(indices, 0x20)
                let q := shl(5, mload(indices))
                mstore(
                    item,
                    xor(
                        mload(add(table, and(q, 0x7e0))),
                        xor(
                            mload(add(add(table, 2048), and(shr(6, q), 0x7e0))),
                            xor(
                                mload(add(add(table, 4096), and(shr(12, q), 0x7e0))),
                                mload(add(add(table, 6144), and(shr(18, q), 0x7e0)))
                            )
                        )
                    )
                )
            }
        }
    }

    /// @notice For each index, the product of W_j(its point) + offsets[j] over each j below `width`.
    /// @custom:phase weights
    function products(uint256 table, uint256[] memory indices, uint256 offsets, uint256 width)
        internal
        view
        returns (uint256 out)
    {
        return Products.ofRows(_rows(table, indices, offsets, width), width, indices.length);
    }

    /// @dev A row of those factors for each index, four factors at a time.
    /// @custom:phase domain
    function _rows(uint256 table, uint256[] memory indices, uint256 offsets, uint256 width)
        private
        pure
        returns (uint256 out)
    {
        unchecked {
            // A row spoils up to three elements of the next.
            out = Vector.allocate(indices.length * width + 2);
        }
        assembly ("memory-safe") {
            let last := add(indices, shl(5, mload(indices)))
            width := shl(4, width)
            for { let row := out } lt(indices, last) { row := add(row, width) } {
                indices := add(indices, 0x20)
                let q := shl(5, mload(indices))
                for { let place := 0 } lt(place, width) { place := add(place, 0x40) } {
                    mstore(
                        add(row, place),
                        xor(
                            mload(add(table, and(q, 0x7e0))),
                            xor(
                                mload(add(add(table, 2048), and(shr(6, q), 0x7e0))),
                                xor(
                                    mload(add(add(table, 4096), and(shr(12, q), 0x7e0))),
                                    xor(
                                        mload(add(add(table, 6144), and(shr(18, q), 0x7e0))),
                                        mload(add(offsets, place))
                                    )
                                )
                            )
                        )
                    )
                    mstore(
                        add(add(row, place), 32),
                        xor(
                            mload(add(table, and(shr(2, q), 0x7e0))),
                            xor(
                                mload(add(add(table, 2048), and(shr(8, q), 0x7e0))),
                                xor(
                                    mload(add(add(table, 4096), and(shr(14, q), 0x7e0))),
                                    xor(
                                        mload(add(add(table, 6144), and(shr(20, q), 0x7e0))),
                                        mload(add(add(offsets, place), 32))
                                    )
                                )
                            )
                        )
                    )
                    q := shr(4, q)
                }
            }
        }
    }

    /// @notice Rewrites a polynomial, in place, from the products of the W_j that an index selects to powers of x.
    /// @dev W_j is the sum of x^(2^i) over the i whose bits j has too, so this takes sums only.
    function toPowers(uint256 v, uint256 variables) internal pure {
        unchecked {
            for (uint256 j = 1; j < variables; ++j) {
                for (uint256 top = 1 << j; top < 1 << variables; top += 2 << j) {
                    for (uint256 term = top; term < top + (1 << j); ++term) {
                        // Each proper subset of the bits of j, down to none.
                        for (uint256 i = j; i != 0;) {
                            i = (i - 1) & j;
                            uint256 lower = term - (1 << j) + (1 << i);
                            v.set(lower, v.get(lower) ^ v.get(term));
                        }
                    }
                }
            }
        }
    }
}
