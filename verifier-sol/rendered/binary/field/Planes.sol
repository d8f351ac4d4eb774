// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {LOW_HALF} from "./Field.sol";
import {Gf} from "./Gf.sol";
import {Vector} from "./Vector.sol";

// A block has 16 groups of 6 words, and a word has two coefficients.
uint256 constant BLOCK_WORDS = 96;
uint256 constant BLOCK = 192;
uint256 constant TABLE_BYTES = 0x800;
// The lowest bit of each of a word's eight lanes, and the number of each lane.
uint256 constant LANE_ONES = 0x0000000100000001000000010000000100000001000000010000000100000001;
uint256 constant LANE_NUMBERS = 0x0000000700000006000000050000000400000003000000020000000100000000;

/// @notice A long polynomial at one point in software, by lookups in place of most products.
/// @dev Word j of every block has the same weight, x^(2j). Bit k of these weights selects some of a block's words, and
/// their sum is plane k. The block's value is the sum of the planes, each shifted by k. A table for each group holds
/// all 64 sums of its words, so a plane takes 16 lookups, and serves even and odd coefficients at once.
library Planes {
    using Gf for uint256;
    using Vector for uint256;

    /// @notice The polynomial whose lowest coefficients are `blocks` blocks at `v`, and whose next one is `top`.
    function evaluate(uint256 v, uint256 blocks, uint256 top, uint256 x) internal view returns (uint256) {
        unchecked {
            uint256 tables = Vector.allocate(16 * TABLE_BYTES / 16);
            (uint256 places, uint256 step) = _places(tables, x.square());
            while (blocks != 0) {
                _fill(tables, v.from(--blocks * BLOCK));
                (uint256 even, uint256 odd) = _sum(places);
                top = top.mul(step) ^ even ^ odd.mul(x);
            }
            tables.free();
            return top;
        }
    }

    /// @return places For each plane from the highest down, two words with the addresses of its 16 lookups.
    /// @return power y^96.
    function _places(uint256 tables, uint256 y) private view returns (uint256 places, uint256 power) {
        places = Vector.allocate(4 * 128);
        uint256 weights = Vector.allocate(BLOCK_WORDS);
        power = 1;
        for (uint256 j = 0; j < BLOCK_WORDS; ++j) {
            weights.set(j, power);
            power = power.mul(y);
        }
        // Eight groups and 32 planes at a time. An address fits its lane, as no transaction can pay for 4 GiB.
        assembly ("memory-safe") {
            for { let part := 0 } lt(part, 8) { part := add(part, 1) } {
                let half := shr(2, part)
                // Four bytes of the first weight of the first group.
                let source := add(add(weights, mul(half, 768)), shl(2, and(part, 3)))
                let bits0 := 0
                let bits1 := 0
                let bits2 := 0
                let bits3 := 0
                let bits4 := 0
                let bits5 := 0
                for { let lane := 0 } lt(lane, 256) { lane := add(lane, 32) } {
                    bits0 := or(bits0, shl(lane, shr(224, mload(source))))
                    bits1 := or(bits1, shl(lane, shr(224, mload(add(source, 16)))))
                    bits2 := or(bits2, shl(lane, shr(224, mload(add(source, 32)))))
                    bits3 := or(bits3, shl(lane, shr(224, mload(add(source, 48)))))
                    bits4 := or(bits4, shl(lane, shr(224, mload(add(source, 64)))))
                    bits5 := or(bits5, shl(lane, shr(224, mload(add(source, 80)))))
                    source := add(source, 96)
                }
                // From here on `half` has the address of each group's table, and `source` is where the plane goes.
                source := add(places, add(shl(11, and(part, 3)), shl(5, half)))
                half := add(mul(LANE_ONES, add(tables, mul(half, mul(8, TABLE_BYTES)))), mul(LANE_NUMBERS, TABLE_BYTES))
                for { let bit := 31 } lt(bit, 32) { bit := sub(bit, 1) } {
                    let entries := and(shr(bit, bits5), LANE_ONES)
                    entries := or(shl(1, entries), and(shr(bit, bits4), LANE_ONES))
                    entries := or(shl(1, entries), and(shr(bit, bits3), LANE_ONES))
                    entries := or(shl(1, entries), and(shr(bit, bits2), LANE_ONES))
                    entries := or(shl(1, entries), and(shr(bit, bits1), LANE_ONES))
                    entries := or(shl(1, entries), and(shr(bit, bits0), LANE_ONES))
                    mstore(source, add(half, shl(5, entries)))
                    source := add(source, 0x40)
                }
            }
        }
    }

    function _fill(uint256 table, uint256 words) private pure {
        assembly ("memory-safe") {
            for { let end := add(words, shl(5, BLOCK_WORDS)) } lt(words, end) { words := add(words, 192) } {
                let bit0 := mload(words)
                let bit1 := mload(add(words, 32))
                let bit2 := mload(add(words, 64))
                let bit3 := mload(add(words, 96))
                let bit4 := mload(add(words, 128))
                let bit5 := mload(add(words, 160))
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
                table := add(table, TABLE_BYTES)
            }
        }
    }

    /// @dev The shifted planes' low halves run into their top halves, which are therefore summed once more alone.
    function _sum(uint256 places) private pure returns (uint256 even, uint256 odd) {
        assembly ("memory-safe") {
            for { let end := add(places, 0x2000) } lt(places, end) { places := add(places, 0x80) } {
                {
                    let first := mload(places)
                    let second := mload(add(places, 32))
                    let plane :=
                        xor(
                            mload(and(first, 0xffffffff)),
                            xor(
                                mload(and(shr(32, first), 0xffffffff)),
                                xor(
                                    mload(and(shr(64, first), 0xffffffff)),
                                    xor(
                                        mload(and(shr(96, first), 0xffffffff)),
                                        xor(
                                            mload(and(shr(128, first), 0xffffffff)),
                                            xor(
                                                mload(and(shr(160, first), 0xffffffff)),
                                                xor(
                                                    mload(and(shr(192, first), 0xffffffff)),
                                                    xor(
                                                        mload(shr(224, first)),
                                                        xor(
                                                            mload(and(second, 0xffffffff)),
                                                            xor(
                                                                mload(and(shr(32, second), 0xffffffff)),
                                                                xor(
                                                                    mload(and(shr(64, second), 0xffffffff)),
                                                                    xor(
                                                                        mload(and(shr(96, second), 0xffffffff)),
                                                                        xor(
                                                                            mload(and(shr(128, second), 0xffffffff)),
                                                                            xor(
                                                                                mload(
                                                                                    and(shr(160, second), 0xffffffff)
                                                                                ),
                                                                                xor(
                                                                                    mload(
                                                                                        and(shr(192, second), 0xffffffff)
                                                                                    ),
                                                                                    mload(shr(224, second))
                                                                                )
                                                                            )
                                                                        )
                                                                    )
                                                                )
                                                            )
                                                        )
                                                    )
                                                )
                                            )
                                        )
                                    )
                                )
                            )
                        )
                    odd := xor(shl(1, odd), plane)
                    even := xor(shl(1, even), shr(128, plane))
                }
                {
                    let first := mload(add(places, 64))
                    let second := mload(add(places, 96))
                    let plane :=
                        xor(
                            mload(and(first, 0xffffffff)),
                            xor(
                                mload(and(shr(32, first), 0xffffffff)),
                                xor(
                                    mload(and(shr(64, first), 0xffffffff)),
                                    xor(
                                        mload(and(shr(96, first), 0xffffffff)),
                                        xor(
                                            mload(and(shr(128, first), 0xffffffff)),
                                            xor(
                                                mload(and(shr(160, first), 0xffffffff)),
                                                xor(
                                                    mload(and(shr(192, first), 0xffffffff)),
                                                    xor(
                                                        mload(shr(224, first)),
                                                        xor(
                                                            mload(and(second, 0xffffffff)),
                                                            xor(
                                                                mload(and(shr(32, second), 0xffffffff)),
                                                                xor(
                                                                    mload(and(shr(64, second), 0xffffffff)),
                                                                    xor(
                                                                        mload(and(shr(96, second), 0xffffffff)),
                                                                        xor(
                                                                            mload(and(shr(128, second), 0xffffffff)),
                                                                            xor(
                                                                                mload(
                                                                                    and(shr(160, second), 0xffffffff)
                                                                                ),
                                                                                xor(
                                                                                    mload(
                                                                                        and(shr(192, second), 0xffffffff)
                                                                                    ),
                                                                                    mload(shr(224, second))
                                                                                )
                                                                            )
                                                                        )
                                                                    )
                                                                )
                                                            )
                                                        )
                                                    )
                                                )
                                            )
                                        )
                                    )
                                )
                            )
                        )
                    odd := xor(shl(1, odd), plane)
                    even := xor(shl(1, even), shr(128, plane))
                }
            }
            odd := xor(odd, shl(128, even))
            {
                let high := xor(shr(128, even), xor(shr(249, even), shr(254, even)))
                even := xor(xor(shl(7, high), shl(2, high)), xor(shl(1, high), xor(high, even)))
            }
            {
                let high := xor(shr(128, odd), xor(shr(249, odd), shr(254, odd)))
                odd := xor(xor(shl(7, high), shl(2, high)), xor(shl(1, high), xor(high, odd)))
            }
            even := and(even, LOW_HALF)
            odd := and(odd, LOW_HALF)
        }
    }
}
