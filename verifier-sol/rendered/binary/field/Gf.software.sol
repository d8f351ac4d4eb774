// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// solhint-disable-next-line no-global-import
import "./Field.sol";

/// @notice Products of single elements. Every argument and result has a zero top half.
/// @dev In software an operand is split into five combs, each of which keeps every fifth bit. An integer product of
/// two combs adds at most 26 ones in a place, so its carries stay in the four empty bits above, and a mask leaves the
/// parity. 25 such products make a carry-less one. Its top half h is worth h (x^7 + x^2 + x + 1).
library Gf {
    function mul(uint256 a, uint256 b) internal view returns (uint256 product) {
        assembly ("memory-safe") {
            let z := b
            {
                let a0 := a
                let a1 := and(a0, COMB_1)
                let a2 := and(a0, COMB_2)
                let a3 := and(a0, COMB_3)
                let a4 := and(a0, COMB_4)
                a0 := and(a0, COMB_0)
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
                            xor(mul(a0, b0), xor(mul(a1, b4), xor(mul(a2, b3), xor(mul(a3, b2), mul(a4, b1)))))
                        ),
                        or(
                            and(
                                WIDE_COMB_1,
                                xor(mul(a0, b1), xor(mul(a1, b0), xor(mul(a2, b4), xor(mul(a3, b3), mul(a4, b2)))))
                            ),
                            or(
                                and(
                                    WIDE_COMB_2,
                                    xor(mul(a0, b2), xor(mul(a1, b1), xor(mul(a2, b0), xor(mul(a3, b4), mul(a4, b3)))))
                                ),
                                or(
                                    and(
                                        WIDE_COMB_3,
                                        xor(
                                            mul(a0, b3),
                                            xor(mul(a1, b2), xor(mul(a2, b1), xor(mul(a3, b0), mul(a4, b4))))
                                        )
                                    ),
                                    and(
                                        WIDE_COMB_4,
                                        xor(
                                            mul(a0, b4),
                                            xor(mul(a1, b3), xor(mul(a2, b2), xor(mul(a3, b1), mul(a4, b0))))
                                        )
                                    )
                                )
                            )
                        )
                    )
                }
            }
            {
                let high := xor(shr(128, z), xor(shr(249, z), shr(254, z)))
                z := xor(xor(shl(7, high), shl(2, high)), xor(shl(1, high), xor(high, z)))
            }
            product := and(z, LOW_HALF)
        }
    }

    function square(uint256 a) internal view returns (uint256 result) {
        // The products of two different combs come twice, and cancel.
        assembly ("memory-safe") {
            let a0 := a
            let a1 := and(a0, COMB_1)
            let a2 := and(a0, COMB_2)
            let a3 := and(a0, COMB_3)
            let a4 := and(a0, COMB_4)
            a0 := and(a0, COMB_0)
            let z :=
                or(
                    and(WIDE_COMB_0, mul(a0, a0)),
                    or(
                        and(WIDE_COMB_2, mul(a1, a1)),
                        or(
                            and(WIDE_COMB_4, mul(a2, a2)),
                            or(and(WIDE_COMB_1, mul(a3, a3)), and(WIDE_COMB_3, mul(a4, a4)))
                        )
                    )
                )
            {
                let high := xor(shr(128, z), xor(shr(249, z), shr(254, z)))
                z := xor(xor(shl(7, high), shl(2, high)), xor(shl(1, high), xor(high, z)))
            }
            result := and(z, LOW_HALF)
        }
    }

    /// @notice `a` squared `times` times.
    function square(uint256 a, uint256 times) internal view returns (uint256) {
        unchecked {
            for (; times != 0; --times) {
                a = square(a);
            }
            return a;
        }
    }

    /// @notice a^(2^128 - 2): the inverse, or zero for zero.
    function inverse(uint256 a) internal view returns (uint256) {
        unchecked {
            // `power` is a^(2^ones - 1).
            uint256 power = a;
            for (uint256 ones = 1; ones < 127; ones = 2 * ones + 1) {
                power = mul(square(mul(square(power, ones), power)), a);
            }
            return square(power);
        }
    }
}
