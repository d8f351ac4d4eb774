// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {EACH_BIAS, EACH_P, EACH_TOP, Field, P} from "../field/Field.sol";
import {LANE_BIAS, LANE_MODULUS, LANE_P, LOW_16, LOW_24, P_TOP, RADIX} from "../field/Lanes.sol";

/// @notice The steps of a program that work item by item.
/// @dev All arguments are memory addresses. An item at `cursor` is two slots (2 bytes each), or a base-field constant (4)
/// and a slot. The results go from `out` up to `end`, where no operand lies.
library Each {
    /// @dev `ExtLib.add`, without its call.
    function add(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal pure {
        assembly ("memory-safe") {
            for {} lt(out, end) { out := add(out, 0x20) } {
                let item := mload(cursor)
                let c :=
                    add(
                        mload(add(slots, and(shr(235, item), 0x1fffe0))),
                        mload(add(slots, and(shr(219, item), 0x1fffe0)))
                    )
                mstore(out, sub(c, mul(shr(31, and(add(c, EACH_BIAS), EACH_TOP)), P)))
                cursor := add(cursor, 4)
            }
        }
    }

    /// @dev `ExtLib.sub`, without its call.
    function sub(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal pure {
        assembly ("memory-safe") {
            for {} lt(out, end) { out := add(out, 0x20) } {
                let item := mload(cursor)
                let c :=
                    sub(
                        add(mload(add(slots, and(shr(235, item), 0x1fffe0))), EACH_P),
                        mload(add(slots, and(shr(219, item), 0x1fffe0)))
                    )
                mstore(out, sub(c, mul(shr(31, and(add(c, EACH_BIAS), EACH_TOP)), P)))
                cursor := add(cursor, 4)
            }
        }
    }

    /// @dev `Field.mul`, without its call.
    function mul(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal pure {
        assembly ("memory-safe") {
            for {} lt(out, end) { out := add(out, 0x20) } {
                let a
                {
                    // The stack has no slot for the item or the product, so the item is read twice and `a` takes the product.
                    a := mload(add(slots, and(shr(235, mload(cursor)), 0x1fffe0)))
                    let b := mload(add(slots, and(shr(219, mload(cursor)), 0x1fffe0)))
                    let a0 := and(shr(96, a), 0x000000000000000000000000ffffffff00000000ffffffff00000000ffffffff)
                    let a1 := and(shr(128, a), 0xffffffff00000000ffffffff)
                    let b0 := and(shr(96, b), 0x000000000000000000000000ffffffff00000000ffffffff00000000ffffffff)
                    let b1 := and(shr(128, b), 0xffffffff00000000ffffffff)
                    let evens := mul(a0, b0)
                    a := sub(mulmod(a0, b0, not(0)), evens)
                    let mixed := add(mul(a0, b1), mul(a1, b0))
                    let odds := mul(a1, b1)
                    a := or(
                        shl(
                            224,
                            mod(
                                sub(
                                    add(
                                        and(a, 0xffffffffffffffff),
                                        add(and(shr(64, mixed), 0xffffffffffffffff), 0x7f000001000000000000000000)
                                    ),
                                    and(evens, 0xffffffffffffffff)
                                ),
                                P
                            )
                        ),
                        or(
                            shl(
                                192,
                                mod(
                                    add(
                                        and(shr(64, evens), 0xffffffffffffffff),
                                        add(shr(192, mixed), and(odds, 0xffffffffffffffff))
                                    ),
                                    P
                                )
                            ),
                            or(
                                shl(
                                    160,
                                    mod(
                                        sub(
                                            add(
                                                shr(192, evens),
                                                add(
                                                    and(evens, 0xffffffffffffffff),
                                                    add(
                                                        and(mixed, 0xffffffffffffffff),
                                                        add(
                                                            and(shr(128, odds), 0xffffffffffffffff),
                                                            0x7f000001000000000000000000
                                                        )
                                                    )
                                                )
                                            ),
                                            and(shr(64, mixed), 0xffffffffffffffff)
                                        ),
                                        P
                                    )
                                ),
                                or(
                                    shl(
                                        128,
                                        mod(
                                            sub(
                                                add(
                                                    and(evens, 0xffffffffffffffff),
                                                    add(
                                                        and(shr(128, mixed), 0xffffffffffffffff),
                                                        0x7f000001000000000000000000
                                                    )
                                                ),
                                                add(
                                                    and(shr(64, evens), 0xffffffffffffffff),
                                                    and(odds, 0xffffffffffffffff)
                                                )
                                            ),
                                            P
                                        )
                                    ),
                                    shl(
                                        96,
                                        mod(
                                            sub(
                                                add(
                                                    and(shr(128, evens), 0xffffffffffffffff),
                                                    add(
                                                        and(shr(64, odds), 0xffffffffffffffff),
                                                        0x7f000001000000000000000000
                                                    )
                                                ),
                                                and(mixed, 0xffffffffffffffff)
                                            ),
                                            P
                                        )
                                    )
                                )
                            )
                        )
                    )
                }
                mstore(out, a)
                cursor := add(cursor, 4)
            }
        }
    }

    /// @notice Each slot plus its constant.
    function shift(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal pure {
        assembly ("memory-safe") {
            for {} lt(out, end) { out := add(out, 0x20) } {
                let item := mload(cursor)
                // The constant coefficient is the top one, so this modulus leaves the others alone.
                mstore(
                    out,
                    addmod(
                        mload(add(slots, and(shr(203, item), 0x1fffe0))),
                        and(item, shl(224, 0xffffffff)),
                        shl(224, P)
                    )
                )
                cursor := add(cursor, 6)
            }
        }
    }

    /// @notice Each slot times its constant.
    function scale(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal pure {
        while (out < end) {
            uint256 a;
            uint256 factor;
            assembly ("memory-safe") {
                let item := mload(cursor)
                a := mload(add(slots, and(shr(203, item), 0x1fffe0)))
                factor := shr(224, item)
            }
            a = Field.mulBase(a, factor);
            assembly ("memory-safe") {
                mstore(out, a)
                out := add(out, 0x20)
                cursor := add(cursor, 6)
            }
        }
    }

    /// @notice The cube of each slot plus its constant.
    /// @dev In lane form, where each of the two products divides by `RADIX`.
    function cube(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal pure {
        assembly ("memory-safe") {
            let modulus := LANE_MODULUS
            let bias := LANE_BIAS
            let factor := mulmod(RADIX, RADIX, P)
            for {} lt(out, end) { out := add(out, 0x20) } {
                let x
                {
                    let item := mload(cursor)
                    x := mload(add(slots, and(shr(203, item), 0x1fffe0)))
                    // The item is used up, so its variable takes the new constant coefficient.
                    item := addmod(shr(224, x), shr(224, item), P)
                    x := or(
                        item,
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
                }
                let a
                {
                    let low := and(x, LOW_16)
                    let t := addmod(mulmod(x, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(x, shr(16, xor(x, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    a := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                {
                    let low := and(x, LOW_16)
                    let t := addmod(mulmod(a, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(a, shr(16, xor(x, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    a := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                mstore(
                    out,
                    or(
                        shl(224, mulmod(and(a, 0x7ffffffffffff), factor, P)),
                        or(
                            shl(192, mulmod(and(shr(51, a), 0x7ffffffffffff), factor, P)),
                            or(
                                shl(160, mulmod(and(shr(102, a), 0x7ffffffffffff), factor, P)),
                                or(
                                    shl(128, mulmod(and(shr(153, a), 0x7ffffffffffff), factor, P)),
                                    shl(96, mulmod(and(shr(204, a), 0x7ffffffffffff), factor, P))
                                )
                            )
                        )
                    )
                )
                cursor := add(cursor, 6)
            }
        }
    }
}
