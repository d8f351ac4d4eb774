// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "./Ext.sol";
import {P} from "./Field.sol";
import {LANE_BIAS, LANE_MODULUS, LANE_P, LOW_16, LOW_24, Lanes, P_TOP, RADIX} from "./Lanes.sol";

/// @notice The long runs of products behind `ExtVector` and `ExtPoly`, in software and in lane form.
library Chains {
    /// @dev Memory for the 2^19 items that could overflow a lane costs more gas than any block has.
    function dot(Ext[] memory a, Ext[] memory b) internal pure returns (Ext) {
        uint256 total;
        assembly ("memory-safe") {
            let modulus := LANE_MODULUS
            let bias := LANE_BIAS
            for { let offset := shl(5, mload(a)) } offset { offset := sub(offset, 0x20) } {
                let x := mload(add(a, offset))
                let y := mload(add(b, offset))
                x := or(
                    shr(224, x),
                    or(
                        and(shr(141, x), 0x00000000000000000000000000000000000000000007fffffff8000000000000),
                        or(
                            and(shr(58, x), 0x0000000000000000000000000000003fffffffc0000000000000000000000000),
                            or(
                                and(shl(25, x), 0x000000000000000001fffffffe00000000000000000000000000000000000000),
                                and(shl(108, x), 0x00000ffffffff000000000000000000000000000000000000000000000000000)
                            )
                        )
                    )
                )
                y := or(
                    shr(224, y),
                    or(
                        and(shr(141, y), 0x00000000000000000000000000000000000000000007fffffff8000000000000),
                        or(
                            and(shr(58, y), 0x0000000000000000000000000000003fffffffc0000000000000000000000000),
                            or(
                                and(shl(25, y), 0x000000000000000001fffffffe00000000000000000000000000000000000000),
                                and(shl(108, y), 0x00000ffffffff000000000000000000000000000000000000000000000000000)
                            )
                        )
                    )
                )
                {
                    let low := and(y, LOW_16)
                    let t := addmod(mulmod(x, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(x, shr(16, xor(y, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    x := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                total := add(total, x)
            }
        }
        return Lanes.gather(total, RADIX);
    }

    /// @dev Writes each a[i] times `factor` to c[i].
    function scale(Ext[] memory a, Ext factor, Ext[] memory c) internal pure {
        uint256 scaled = Lanes.spread(factor, RADIX);
        assembly ("memory-safe") {
            let modulus := LANE_MODULUS
            let bias := LANE_BIAS
            for { let offset := shl(5, mload(a)) } offset { offset := sub(offset, 0x20) } {
                let x := mload(add(a, offset))
                x := or(
                    shr(224, x),
                    or(
                        and(shr(141, x), 0x00000000000000000000000000000000000000000007fffffff8000000000000),
                        or(
                            and(shr(58, x), 0x0000000000000000000000000000003fffffffc0000000000000000000000000),
                            or(
                                and(shl(25, x), 0x000000000000000001fffffffe00000000000000000000000000000000000000),
                                and(shl(108, x), 0x00000ffffffff000000000000000000000000000000000000000000000000000)
                            )
                        )
                    )
                )
                {
                    let low := and(x, LOW_16)
                    let t := addmod(mulmod(scaled, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(scaled, shr(16, xor(x, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    x := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                mstore(
                    add(c, offset),
                    or(
                        shl(224, mod(and(x, 0x7ffffffffffff), P)),
                        or(
                            shl(192, mod(and(shr(51, x), 0x7ffffffffffff), P)),
                            or(
                                shl(160, mod(and(shr(102, x), 0x7ffffffffffff), P)),
                                or(
                                    shl(128, mod(and(shr(153, x), 0x7ffffffffffff), P)),
                                    shl(96, mod(and(shr(204, x), 0x7ffffffffffff), P))
                                )
                            )
                        )
                    )
                )
            }
        }
    }

    function horner(Ext[] memory coefficients, Ext x) internal pure returns (Ext) {
        uint256 scaled = Lanes.spread(x, RADIX);
        uint256 value;
        assembly ("memory-safe") {
            let modulus := LANE_MODULUS
            let bias := LANE_BIAS
            let item := add(coefficients, shl(5, mload(coefficients)))
            for {} gt(item, coefficients) { item := sub(item, 0x20) } {
                {
                    let low := and(value, LOW_16)
                    let t := addmod(mulmod(scaled, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(scaled, shr(16, xor(value, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    value := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                let c := mload(item)
                value := add(
                    value,
                    or(
                        shr(224, c),
                        or(
                            and(shr(141, c), 0x00000000000000000000000000000000000000000007fffffff8000000000000),
                            or(
                                and(shr(58, c), 0x0000000000000000000000000000003fffffffc0000000000000000000000000),
                                or(
                                    and(shl(25, c), 0x000000000000000001fffffffe00000000000000000000000000000000000000),
                                    and(shl(108, c), 0x00000ffffffff000000000000000000000000000000000000000000000000000)
                                )
                            )
                        )
                    )
                )
            }
        }
        return Lanes.gather(value, 1);
    }

    /// @dev Folds neighbours by each of at most 32 coordinates, the last first, in place. Lanes grow by one tight
    /// form a level, so a difference is made tight by a Montgomery step, for which the coordinate makes up.
    function fold(Ext[] memory values, Ext[] memory point) internal pure {
        assembly ("memory-safe") {
            for { let item := add(values, shl(5, mload(values))) } gt(item, values) { item := sub(item, 0x20) } {
                let a := mload(item)
                mstore(
                    item,
                    or(
                        shr(224, a),
                        or(
                            and(shr(141, a), 0x00000000000000000000000000000000000000000007fffffff8000000000000),
                            or(
                                and(shr(58, a), 0x0000000000000000000000000000003fffffffc0000000000000000000000000),
                                or(
                                    and(shl(25, a), 0x000000000000000001fffffffe00000000000000000000000000000000000000),
                                    and(shl(108, a), 0x00000ffffffff000000000000000000000000000000000000000000000000000)
                                )
                            )
                        )
                    )
                )
            }
        }
        for (uint256 j = point.length; j != 0; --j) {
            uint256 r = Lanes.spread(point[j - 1], RADIX << 24);
            assembly ("memory-safe") {
                let modulus := LANE_MODULUS
                let bias := LANE_BIAS
                mstore(values, shr(1, mload(values)))
                let from := values
                let end := add(values, shl(5, mload(values)))
                for { let to := values } lt(to, end) {} {
                    let a := mload(add(from, 0x20))
                    from := add(from, 0x40)
                    let d := sub(add(mload(from), shl(6, LANE_P)), a)
                    {
                        let low := and(d, LOW_24)
                        d := sub(add(shr(24, xor(d, low)), LANE_P), mul(low, P_TOP))
                    }
                    {
                        let low := and(d, LOW_16)
                        let t := addmod(mulmod(r, low, modulus), bias, modulus)
                        t := addmod(
                            mulmod(r, shr(16, xor(d, low)), modulus),
                            add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                            modulus
                        )
                        low := and(t, LOW_24)
                        d := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                    }
                    to := add(to, 0x20)
                    mstore(to, add(a, d))
                }
            }
        }
        for (uint256 i = 0; i < values.length; ++i) {
            values[i] = Lanes.gather(Ext.unwrap(values[i]), 1);
        }
    }

    /// @dev The product of (a + bx) over (a, b, x) in `terms`.
    function linearProduct(Ext[] memory terms) internal pure returns (Ext) {
        uint256 value = 1;
        uint256 factor = 1;
        assembly ("memory-safe") {
            let modulus := LANE_MODULUS
            let bias := LANE_BIAS
            for { let end := add(terms, shl(5, mload(terms))) } lt(terms, end) { terms := add(terms, 0x60) } {
                let x := mload(add(terms, 0x60))
                x := or(
                    mulmod(shr(224, x), RADIX, P),
                    or(
                        shl(51, mulmod(and(shr(192, x), 0xffffffff), RADIX, P)),
                        or(
                            shl(102, mulmod(and(shr(160, x), 0xffffffff), RADIX, P)),
                            or(
                                shl(153, mulmod(and(shr(128, x), 0xffffffff), RADIX, P)),
                                shl(204, mulmod(and(shr(96, x), 0xffffffff), RADIX, P))
                            )
                        )
                    )
                )
                let term := mload(add(terms, 0x40))
                term := or(
                    shr(224, term),
                    or(
                        and(shr(141, term), 0x00000000000000000000000000000000000000000007fffffff8000000000000),
                        or(
                            and(shr(58, term), 0x0000000000000000000000000000003fffffffc0000000000000000000000000),
                            or(
                                and(shl(25, term), 0x000000000000000001fffffffe00000000000000000000000000000000000000),
                                and(shl(108, term), 0x00000ffffffff000000000000000000000000000000000000000000000000000)
                            )
                        )
                    )
                )
                {
                    let low := and(term, LOW_16)
                    let t := addmod(mulmod(x, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(x, shr(16, xor(term, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    term := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                {
                    let a := mload(add(terms, 0x20))
                    term := add(
                        term,
                        or(
                            shr(224, a),
                            or(
                                and(shr(141, a), 0x00000000000000000000000000000000000000000007fffffff8000000000000),
                                or(
                                    and(shr(58, a), 0x0000000000000000000000000000003fffffffc0000000000000000000000000),
                                    or(
                                        and(
                                            shl(25, a),
                                            0x000000000000000001fffffffe00000000000000000000000000000000000000
                                        ),
                                        and(
                                            shl(108, a),
                                            0x00000ffffffff000000000000000000000000000000000000000000000000000
                                        )
                                    )
                                )
                            )
                        )
                    )
                }
                {
                    let low := and(term, LOW_16)
                    let t := addmod(mulmod(value, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(value, shr(16, xor(term, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    value := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                factor := mulmod(factor, RADIX, P)
            }
        }
        return Lanes.gather(value, factor);
    }

    /// @dev The product of (a + b x^(2^j)) over the first `n` pairs. The square of a scaled form is scaled.
    function tensorProduct(Ext[] memory pairs, uint256 n, Ext point) internal pure returns (Ext) {
        uint256 x = Lanes.spread(point, RADIX);
        uint256 value = 1;
        uint256 factor = 1;
        assembly ("memory-safe") {
            let modulus := LANE_MODULUS
            let bias := LANE_BIAS
            // From here on `n` is the end of the pairs, to leave the stack to the products.
            for { n := add(pairs, shl(6, n)) } lt(pairs, n) { pairs := add(pairs, 0x40) } {
                let term := mload(add(pairs, 0x40))
                term := or(
                    shr(224, term),
                    or(
                        and(shr(141, term), 0x00000000000000000000000000000000000000000007fffffff8000000000000),
                        or(
                            and(shr(58, term), 0x0000000000000000000000000000003fffffffc0000000000000000000000000),
                            or(
                                and(shl(25, term), 0x000000000000000001fffffffe00000000000000000000000000000000000000),
                                and(shl(108, term), 0x00000ffffffff000000000000000000000000000000000000000000000000000)
                            )
                        )
                    )
                )
                {
                    let low := and(term, LOW_16)
                    let t := addmod(mulmod(x, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(x, shr(16, xor(term, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    term := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                {
                    let a := mload(add(pairs, 0x20))
                    term := add(
                        term,
                        or(
                            shr(224, a),
                            or(
                                and(shr(141, a), 0x00000000000000000000000000000000000000000007fffffff8000000000000),
                                or(
                                    and(shr(58, a), 0x0000000000000000000000000000003fffffffc0000000000000000000000000),
                                    or(
                                        and(
                                            shl(25, a),
                                            0x000000000000000001fffffffe00000000000000000000000000000000000000
                                        ),
                                        and(
                                            shl(108, a),
                                            0x00000ffffffff000000000000000000000000000000000000000000000000000
                                        )
                                    )
                                )
                            )
                        )
                    )
                }
                {
                    let low := and(term, LOW_16)
                    let t := addmod(mulmod(value, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(value, shr(16, xor(term, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    value := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                factor := mulmod(factor, RADIX, P)
                {
                    let low := and(x, LOW_16)
                    let t := addmod(mulmod(x, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(x, shr(16, xor(x, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    x := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
            }
        }
        return Lanes.gather(value, factor);
    }
}
