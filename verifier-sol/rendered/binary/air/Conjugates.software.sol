// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// solhint-disable-next-line no-global-import
import "../field/Field.sol";
import {Gf} from "../field/Gf.sol";
import {Vector} from "../field/Vector.sol";

// An element has 2^7 conjugates: itself, squared 0 to 127 times.
uint256 constant LOG_CONJUGATES = 7;
uint256 constant CONJUGATES = 128;

/// @notice The one kernel of the ring switch.
library Conjugates {
    using Vector for uint256;

    /// @notice For each k below 128, the product of x_i^(2^k) + offsets_i over the `count` coordinates of `x`.
    function products(uint256 x, uint256 offsets, uint256 count) internal view returns (uint256 out) {
        out = Vector.allocate(CONJUGATES);
        // A word for each product, so that it can be multiplied in place.
        uint256 words = Vector.allocate(2 * CONJUGATES);
        _start(words, x.get(0), offsets.get(0));
        for (uint256 i = 1; i < count; ++i) {
            uint256 offset = offsets.get(i);
            _multiply(words, Gf.square(offset) ^ offset, x.get(i) ^ offset);
        }
        assembly ("memory-safe") {
            let cursor := out
            let end := add(out, shl(4, CONJUGATES))
            for { let word := words } lt(cursor, end) { word := add(word, 0x80) } {
                mstore(cursor, mload(add(word, 16)))
                mstore(add(cursor, 16), mload(add(word, 48)))
                mstore(add(cursor, 32), mload(add(word, 80)))
                mstore(add(cursor, 48), mload(add(word, 112)))
                cursor := add(cursor, 0x40)
            }
        }
        words.free();
    }

    function _start(uint256 word, uint256 x, uint256 offset) private view {
        unchecked {
            for (uint256 end = word + 32 * CONJUGATES; word < end; word += 32) {
                assembly ("memory-safe") {
                    mstore(word, xor(x, offset))
                }
                x = Gf.square(x);
            }
        }
    }

    /// @dev A factor u = x^(2^k) + c is followed by u^2 + c^2 + c, and `step` is c^2 + c.
    function _multiply(uint256 word, uint256 step, uint256 u) private pure {
        assembly ("memory-safe") {
            for { let end := add(word, shl(5, CONJUGATES)) } lt(word, end) {} {
                // The product and the square share the combs of u.
                let u0 := u
                let u1 := and(u0, COMB_1)
                let u2 := and(u0, COMB_2)
                let u3 := and(u0, COMB_3)
                let u4 := and(u0, COMB_4)
                u0 := and(u0, COMB_0)
                let z := mload(word)
                {
                    let b0 := z
                    let b1 := and(b0, COMB_1)
                    let b2 := and(b0, COMB_2)
                    let b3 := and(b0, COMB_3)
                    let b4 := and(b0, COMB_4)
                    b0 := and(b0, COMB_0)
                    z := or(
                        and(
                            WIDE_COMB_0,
                            xor(mul(u0, b0), xor(mul(u1, b4), xor(mul(u2, b3), xor(mul(u3, b2), mul(u4, b1)))))
                        ),
                        or(
                            and(
                                WIDE_COMB_1,
                                xor(mul(u0, b1), xor(mul(u1, b0), xor(mul(u2, b4), xor(mul(u3, b3), mul(u4, b2)))))
                            ),
                            or(
                                and(
                                    WIDE_COMB_2,
                                    xor(mul(u0, b2), xor(mul(u1, b1), xor(mul(u2, b0), xor(mul(u3, b4), mul(u4, b3)))))
                                ),
                                or(
                                    and(
                                        WIDE_COMB_3,
                                        xor(
                                            mul(u0, b3),
                                            xor(mul(u1, b2), xor(mul(u2, b1), xor(mul(u3, b0), mul(u4, b4))))
                                        )
                                    ),
                                    and(
                                        WIDE_COMB_4,
                                        xor(
                                            mul(u0, b4),
                                            xor(mul(u1, b3), xor(mul(u2, b2), xor(mul(u3, b1), mul(u4, b0))))
                                        )
                                    )
                                )
                            )
                        )
                    )
                }
                {
                    let high := xor(shr(128, z), xor(shr(249, z), shr(254, z)))
                    z := xor(xor(shl(7, high), shl(2, high)), xor(shl(1, high), xor(high, z)))
                }
                mstore(word, z)
                z := or(
                    and(WIDE_COMB_0, mul(u0, u0)),
                    or(
                        and(WIDE_COMB_2, mul(u1, u1)),
                        or(
                            and(WIDE_COMB_4, mul(u2, u2)),
                            or(and(WIDE_COMB_1, mul(u3, u3)), and(WIDE_COMB_3, mul(u4, u4)))
                        )
                    )
                )
                {
                    let high := xor(shr(128, z), xor(shr(249, z), shr(254, z)))
                    z := xor(xor(shl(7, high), shl(2, high)), xor(shl(1, high), xor(high, z)))
                }
                u := xor(z, step)
                word := add(word, 0x20)
            }
        }
    }
}
