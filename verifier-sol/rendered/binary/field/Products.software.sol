// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// solhint-disable-next-line no-global-import
import "./Field.sol";
import {Gf} from "./Gf.sol";
import {BLOCK, Planes} from "./Planes.sol";
import {Vector} from "./Vector.sol";

/// @notice A challenge is zero, which happens once in 2^128 draws. Make another proof.
error ZeroChallenge();

/// @notice Products over vectors, with the rules of `Vector`. Each is a call where the chain has its precompile.
library Products {
    using Vector for uint256;

    /// @notice out[i] = a[i] b[i].
    function each(uint256 out, uint256 a, uint256 b, uint256 count) internal view {
        assembly ("memory-safe") {
            let end := add(out, shl(4, count))
            for {} lt(out, end) {} {
                let z := mload(sub(b, 16))
                {
                    let a0 := mload(sub(a, 16))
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
                                        xor(
                                            mul(a0, b2),
                                            xor(mul(a1, b1), xor(mul(a2, b0), xor(mul(a3, b4), mul(a4, b3))))
                                        )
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
                mstore(out, shl(128, z))
                out := add(out, 16)
                a := add(a, 16)
                b := add(b, 16)
            }
        }
    }

    /// @notice out[i] = s a[i].
    function scale(uint256 out, uint256 a, uint256 s, uint256 count) internal view {
        assembly ("memory-safe") {
            let end := add(out, shl(4, count))
            let s0 := s
            let s1 := and(s0, COMB_1)
            let s2 := and(s0, COMB_2)
            let s3 := and(s0, COMB_3)
            let s4 := and(s0, COMB_4)
            s0 := and(s0, COMB_0)
            for {} lt(out, end) {} {
                let z := mload(sub(a, 16))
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
                            xor(mul(s0, b0), xor(mul(s1, b4), xor(mul(s2, b3), xor(mul(s3, b2), mul(s4, b1)))))
                        ),
                        or(
                            and(
                                WIDE_COMB_1,
                                xor(mul(s0, b1), xor(mul(s1, b0), xor(mul(s2, b4), xor(mul(s3, b3), mul(s4, b2)))))
                            ),
                            or(
                                and(
                                    WIDE_COMB_2,
                                    xor(mul(s0, b2), xor(mul(s1, b1), xor(mul(s2, b0), xor(mul(s3, b4), mul(s4, b3)))))
                                ),
                                or(
                                    and(
                                        WIDE_COMB_3,
                                        xor(
                                            mul(s0, b3),
                                            xor(mul(s1, b2), xor(mul(s2, b1), xor(mul(s3, b0), mul(s4, b4))))
                                        )
                                    ),
                                    and(
                                        WIDE_COMB_4,
                                        xor(
                                            mul(s0, b4),
                                            xor(mul(s1, b3), xor(mul(s2, b2), xor(mul(s3, b1), mul(s4, b0))))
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
                mstore(out, shl(128, z))
                out := add(out, 16)
                a := add(a, 16)
            }
        }
    }

    /// @notice The sum of v[i] x^i, for at least one term.
    function evaluate(uint256 v, uint256 count, uint256 x) internal view returns (uint256 value) {
        if (count >= 1152) {
            unchecked {
                uint256 blocks = (count - 1) / BLOCK;
                return Planes.evaluate(v, blocks, evaluate(v.from(blocks * BLOCK), count - blocks * BLOCK, x), x);
            }
        }
        assembly ("memory-safe") {
            // The low half of the word at `cursor` is the next coefficient.
            let cursor := add(v, sub(shl(4, count), 0x20))
            let x0 := x
            let x1 := and(x0, COMB_1)
            let x2 := and(x0, COMB_2)
            let x3 := and(x0, COMB_3)
            let x4 := and(x0, COMB_4)
            x0 := and(x0, COMB_0)
            let z := mload(cursor)
            for {} iszero(lt(cursor, v)) {} {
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
                            xor(mul(x0, b0), xor(mul(x1, b4), xor(mul(x2, b3), xor(mul(x3, b2), mul(x4, b1)))))
                        ),
                        or(
                            and(
                                WIDE_COMB_1,
                                xor(mul(x0, b1), xor(mul(x1, b0), xor(mul(x2, b4), xor(mul(x3, b3), mul(x4, b2)))))
                            ),
                            or(
                                and(
                                    WIDE_COMB_2,
                                    xor(mul(x0, b2), xor(mul(x1, b1), xor(mul(x2, b0), xor(mul(x3, b4), mul(x4, b3)))))
                                ),
                                or(
                                    and(
                                        WIDE_COMB_3,
                                        xor(
                                            mul(x0, b3),
                                            xor(mul(x1, b2), xor(mul(x2, b1), xor(mul(x3, b0), mul(x4, b4))))
                                        )
                                    ),
                                    and(
                                        WIDE_COMB_4,
                                        xor(
                                            mul(x0, b4),
                                            xor(mul(x1, b3), xor(mul(x2, b2), xor(mul(x3, b1), mul(x4, b0))))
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
                cursor := sub(cursor, 16)
                z := xor(z, mload(cursor))
            }
            value := and(z, LOW_HALF)
        }
    }

    /// @notice The same polynomial, of at most 1,024 terms, at each of at most 1,024 points.
    function evaluateEach(uint256 v, uint256 terms, uint256 points, uint256 count) internal view returns (uint256 out) {
        out = Vector.allocate(count);
        for (uint256 i = 0; i < count; ++i) {
            out.set(i, evaluate(v, terms, points.get(i)));
        }
    }

    /// @notice Takes each row of 2^`variables` elements for the values of a multilinear polynomial at the corners,
    /// and evaluates it at `point`, whose first coordinate is on the top bit.
    /// @param count The rows: at most 1,024, with at most 65,536 elements in all and 1,024 in one.
    function multilinear(uint256 rows, uint256 count, uint256 point, uint256 variables)
        internal
        view
        returns (uint256 out)
    {
        unchecked {
            // The last variable is on the lowest bit, so all rows are folded in one run.
            out = rows;
            while (variables != 0) {
                --variables;
                rows = out;
                _fold(out = Vector.allocate(count << variables), rows, point.get(variables), count << variables);
            }
        }
    }

    /// @notice The product of each of `count` rows of `width` elements. Neither is zero.
    function ofRows(uint256 rows, uint256 width, uint256 count) internal view returns (uint256 out) {
        unchecked {
            out = Vector.allocate(count);
            for (uint256 i = 0; i < count; ++i) {
                out.set(i, _product(rows.from(i * width), width));
            }
        }
    }

    /// @notice The inverse of each of at least one challenge, and of at most 1,024.
    function inverses(uint256 v, uint256 count) internal view returns (uint256 out) {
        out = Vector.allocate(count);
        unchecked {
            // One inversion, of the product of all. Meanwhile out[i] is the product of those before i.
            uint256 product = v.get(0);
            for (uint256 i = 1; i < count; ++i) {
                out.set(i, product);
                product = Gf.mul(product, v.get(i));
            }
            if (product == 0) revert ZeroChallenge();
            product = Gf.inverse(product);
            while (--count != 0) {
                out.set(count, Gf.mul(product, out.get(count)));
                product = Gf.mul(product, v.get(count));
            }
            out.set(0, product);
        }
    }

    /// @dev out[i] = a[2i] + r (a[2i] + a[2i + 1]).
    function _fold(uint256 out, uint256 a, uint256 r, uint256 count) private pure {
        assembly ("memory-safe") {
            let end := add(out, shl(4, count))
            let r0 := r
            let r1 := and(r0, COMB_1)
            let r2 := and(r0, COMB_2)
            let r3 := and(r0, COMB_3)
            let r4 := and(r0, COMB_4)
            r0 := and(r0, COMB_0)
            for {} lt(out, end) {} {
                let z := xor(mload(a), shr(128, mload(a)))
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
                            xor(mul(r0, b0), xor(mul(r1, b4), xor(mul(r2, b3), xor(mul(r3, b2), mul(r4, b1)))))
                        ),
                        or(
                            and(
                                WIDE_COMB_1,
                                xor(mul(r0, b1), xor(mul(r1, b0), xor(mul(r2, b4), xor(mul(r3, b3), mul(r4, b2)))))
                            ),
                            or(
                                and(
                                    WIDE_COMB_2,
                                    xor(mul(r0, b2), xor(mul(r1, b1), xor(mul(r2, b0), xor(mul(r3, b4), mul(r4, b3)))))
                                ),
                                or(
                                    and(
                                        WIDE_COMB_3,
                                        xor(
                                            mul(r0, b3),
                                            xor(mul(r1, b2), xor(mul(r2, b1), xor(mul(r3, b0), mul(r4, b4))))
                                        )
                                    ),
                                    and(
                                        WIDE_COMB_4,
                                        xor(
                                            mul(r0, b4),
                                            xor(mul(r1, b3), xor(mul(r2, b2), xor(mul(r3, b1), mul(r4, b0))))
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
                mstore(out, xor(mload(a), shl(128, z)))
                out := add(out, 16)
                a := add(a, 32)
            }
        }
    }

    function _product(uint256 v, uint256 count) private pure returns (uint256 product) {
        assembly ("memory-safe") {
            // The low half of the word at `v` is the element before the one at `v` + 16.
            let end := add(v, sub(shl(4, count), 16))
            let z := mload(sub(v, 16))
            for {} lt(v, end) {} {
                let a0 := mload(v)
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
                {
                    let high := xor(shr(128, z), xor(shr(249, z), shr(254, z)))
                    z := xor(xor(shl(7, high), shl(2, high)), xor(shl(1, high), xor(high, z)))
                }
                v := add(v, 16)
            }
            product := and(z, LOW_HALF)
        }
    }
}
