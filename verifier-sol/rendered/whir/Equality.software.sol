// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Chains} from "../field/Chains.sol";
import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {P} from "../field/Field.sol";
import {LANE_BIAS, LANE_MODULUS, LANE_P, LOW_16, LOW_24, Lanes, P_TOP, RADIX} from "../field/Lanes.sol";
import {VARIABLES} from "./Schedule.sol";

/// @notice The weights of points and samples: the product of a + bx over a point's coordinates x.
library Equality {
    using ExtArray for Ext[];

    /// @notice The weight of the out-of-domain sample z in the last `n` variables. Its point is (.., z^4, z^2, z).
    /// @dev Through `ExtPoly`, a software build would carry a kernel that it never runs.
    function weight(Ext[] memory pairs, uint256 n, Ext z) internal pure returns (Ext) {
        return Chains.tensorProduct(pairs, n, z);
    }

    /// @notice The weight of each point.
    /// @param pairs Each a and b, from the last coordinate back.
    /// @param coordinates Those of each point in turn.
    function weights(Ext[] memory pairs, Ext[] memory coordinates) internal pure returns (Ext[] memory values) {
        unchecked {
            values = ExtArray.allocate(coordinates.length / VARIABLES);
            // All points share the lane forms. At these scales a + bx comes out scaled, and a product by it does not.
            Ext[] memory table = ExtArray.allocate(2 * VARIABLES);
            assembly ("memory-safe") {
                // `Lanes.spread`, without its call. Every b lies at an even word of the array.
                for { let offset := shl(6, VARIABLES) } offset { offset := sub(offset, 0x20) } {
                    let a := mload(add(pairs, offset))
                    let factor := shl(mul(40, iszero(and(offset, 0x20))), RADIX)
                    mstore(
                        add(table, offset),
                        or(
                            mulmod(shr(224, a), factor, P),
                            or(
                                shl(51, mulmod(and(shr(192, a), 0xffffffff), factor, P)),
                                or(
                                    shl(102, mulmod(and(shr(160, a), 0xffffffff), factor, P)),
                                    or(
                                        shl(153, mulmod(and(shr(128, a), 0xffffffff), factor, P)),
                                        shl(204, mulmod(and(shr(96, a), 0xffffffff), factor, P))
                                    )
                                )
                            )
                        )
                    )
                }
            }
            for (uint256 i = 0; i < values.length; ++i) {
                values.set(i, Lanes.gather(_product(table, coordinates.data() + 0x20 * VARIABLES * i), 1));
            }
        }
    }

    /// @dev For the point at the memory address `point`. The table's forms are tight, so a + bx is a sum of two.
    function _product(Ext[] memory table, uint256 point) private pure returns (uint256 value) {
        assembly ("memory-safe") {
            let modulus := LANE_MODULUS
            let bias := LANE_BIAS
            value := 1
            for { let pair := add(table, shl(6, VARIABLES)) } gt(pair, table) { pair := sub(pair, 0x40) } {
                let x := mload(point)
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
                let b := mload(pair)
                {
                    let low := and(x, LOW_16)
                    let t := addmod(mulmod(b, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(b, shr(16, xor(x, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    x := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                x := add(x, mload(sub(pair, 0x20)))
                {
                    let low := and(x, LOW_16)
                    let t := addmod(mulmod(value, low, modulus), bias, modulus)
                    t := addmod(
                        mulmod(value, shr(16, xor(x, low)), modulus),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), bias),
                        modulus
                    )
                    low := and(t, LOW_24)
                    value := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                point := add(point, 0x20)
            }
        }
    }
}
