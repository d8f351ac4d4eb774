// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "./Ext.sol";
import {P} from "./Field.sol";

// `Lanes.product` divides by RADIX, which is 2^40 mod p. An element times RADIX is "scaled".
uint256 constant RADIX = 0x3fffdfc;

uint256 constant LANE_MODULUS = 0x800000000000000000000000000000000000003fffffffffffffffffffffffff;
// In each lane, a multiple of p that outweighs the negative terms and the first reduction.
uint256 constant LANE_BIAS = 0x19bc47b033e054544cf208ba0eae221dc15f0243f800000800010d627d021f03;
uint256 constant LANE_P = 0x000007f00000100000fe00000200001fc00000400003f800000800007f000001;
// (p - 1) / 2^24
uint256 constant P_TOP = 127;
uint256 constant LOW_16 = 0x000000000ffff000000001fffe000000003fffc000000007fff800000000ffff;
uint256 constant LOW_24 = 0x0000000ffffff0000001fffffe0000003fffffc0000007fffff8000000ffffff;

/// @notice A second form of an element, in which a product costs a third as much.
/// @dev The word is the element's polynomial at X = 2^51, so `mulmod` by the defining polynomial at that
/// point multiplies and reduces at once. The second factor goes in two halves, each followed by a Montgomery
/// step on all lanes, which is cheap because p = 1 mod 2^24.
///
/// A form is "tight" if each lane is below p + 2^27. The first factor must be tight, the second may be the
/// sum of two tight forms, and the product is tight. A lane then reaches at most 2^50.60.
library Lanes {
    /// @notice The tight form of `a` times the base-field `factor`.
    function spread(Ext a, uint256 factor) internal pure returns (uint256 c) {
        assembly ("memory-safe") {
            c := or(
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
        }
    }

    /// @notice The element `a` times the base-field `factor`. The lanes of `a` may be full.
    function gather(uint256 a, uint256 factor) internal pure returns (Ext c) {
        assembly ("memory-safe") {
            c := or(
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
        }
    }
}
