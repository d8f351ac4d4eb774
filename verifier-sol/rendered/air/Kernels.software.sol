// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ExtPoly} from "../field/ExtPoly.sol";
import {P} from "../field/Field.sol";
import {MAX_ITEMS} from "../field/Precompile.sol";
import {Workspace} from "../whir/Workspace.sol";

/// @notice The steps of a program that take a whole vector. `constants` is the memory address of base-field values,
/// four bytes each.
library Kernels {
    using ExtArray for Ext[];

    /// @dev The low 31 bits of each 64-bit lane.
    uint256 private constant LOW_31 = 0x000000007fffffff000000007fffffff000000007fffffff000000007fffffff;

    /// @notice The memory address of the first byte.
    function start(bytes memory data) internal pure returns (uint256 pointer) {
        assembly ("memory-safe") {
            pointer := add(data, 0x20)
        }
    }

    /// @notice The inner product of `a` with each row of constants, written from the address `out` up to `end`.
    /// @dev A lane sums four products of values below 2^31, so it stays below 2^64. What follows a row meets only
    /// the table's zeros. The numbered addresses lie in `TABLE`, which has room for 40 items.
    function multiply(Ext[] memory a, uint256 constants, uint256 out, uint256 end) internal pure {
        Workspace.tabulate(a);
        assembly {
            // The vector is in the table now, so `a` becomes the bytes of a row, which leaves the stack to the sums.
            a := shl(2, mload(a))
            for {} lt(out, end) { constants := add(constants, a) } {
                // `odd` holds the whole word until the even values are out of it.
                let odd := mload(constants)
                let even := and(shr(32, odd), LOW_31)
                odd := and(odd, LOW_31)
                let c0 := add(shr(192, mul(even, mload(128))), shr(192, mul(odd, mload(288))))
                let c1 := add(shr(192, mul(even, mload(160))), shr(192, mul(odd, mload(320))))
                let c2 := add(shr(192, mul(even, mload(192))), shr(192, mul(odd, mload(352))))
                let c3 := add(shr(192, mul(even, mload(224))), shr(192, mul(odd, mload(384))))
                let c4 := add(shr(192, mul(even, mload(256))), shr(192, mul(odd, mload(416))))
                if gt(a, 32) {
                    odd := mload(add(constants, 32))
                    even := and(shr(32, odd), LOW_31)
                    odd := and(odd, LOW_31)
                    c0 := add(add(shr(192, mul(even, mload(448))), shr(192, mul(odd, mload(608)))), c0)
                    c1 := add(add(shr(192, mul(even, mload(480))), shr(192, mul(odd, mload(640)))), c1)
                    c2 := add(add(shr(192, mul(even, mload(512))), shr(192, mul(odd, mload(672)))), c2)
                    c3 := add(add(shr(192, mul(even, mload(544))), shr(192, mul(odd, mload(704)))), c3)
                    c4 := add(add(shr(192, mul(even, mload(576))), shr(192, mul(odd, mload(736)))), c4)
                    if gt(a, 64) {
                        odd := mload(add(constants, 64))
                        even := and(shr(32, odd), LOW_31)
                        odd := and(odd, LOW_31)
                        c0 := add(add(shr(192, mul(even, mload(768))), shr(192, mul(odd, mload(928)))), c0)
                        c1 := add(add(shr(192, mul(even, mload(800))), shr(192, mul(odd, mload(960)))), c1)
                        c2 := add(add(shr(192, mul(even, mload(832))), shr(192, mul(odd, mload(992)))), c2)
                        c3 := add(add(shr(192, mul(even, mload(864))), shr(192, mul(odd, mload(1024)))), c3)
                        c4 := add(add(shr(192, mul(even, mload(896))), shr(192, mul(odd, mload(1056)))), c4)
                        if gt(a, 96) {
                            odd := mload(add(constants, 96))
                            even := and(shr(32, odd), LOW_31)
                            odd := and(odd, LOW_31)
                            c0 := add(add(shr(192, mul(even, mload(1088))), shr(192, mul(odd, mload(1248)))), c0)
                            c1 := add(add(shr(192, mul(even, mload(1120))), shr(192, mul(odd, mload(1280)))), c1)
                            c2 := add(add(shr(192, mul(even, mload(1152))), shr(192, mul(odd, mload(1312)))), c2)
                            c3 := add(add(shr(192, mul(even, mload(1184))), shr(192, mul(odd, mload(1344)))), c3)
                            c4 := add(add(shr(192, mul(even, mload(1216))), shr(192, mul(odd, mload(1376)))), c4)
                            if gt(a, 128) {
                                odd := mload(add(constants, 128))
                                even := and(shr(32, odd), LOW_31)
                                odd := and(odd, LOW_31)
                                c0 := add(add(shr(192, mul(even, mload(1408))), shr(192, mul(odd, mload(1568)))), c0)
                                c1 := add(add(shr(192, mul(even, mload(1440))), shr(192, mul(odd, mload(1600)))), c1)
                                c2 := add(add(shr(192, mul(even, mload(1472))), shr(192, mul(odd, mload(1632)))), c2)
                                c3 := add(add(shr(192, mul(even, mload(1504))), shr(192, mul(odd, mload(1664)))), c3)
                                c4 := add(add(shr(192, mul(even, mload(1536))), shr(192, mul(odd, mload(1696)))), c4)
                            }
                        }
                    }
                }
                mstore(
                    out,
                    or(
                        shl(224, mod(c0, P)),
                        or(
                            shl(192, mod(c1, P)),
                            or(shl(160, mod(c2, P)), or(shl(128, mod(c3, P)), shl(96, mod(c4, P))))
                        )
                    )
                )
                out := add(out, 0x20)
            }
        }
    }

    /// @notice The polynomial with these coefficients, in ascending degree, at x. It may overwrite them.
    function evaluate(Ext[] memory coefficients, Ext x) internal view returns (Ext) {
        unchecked {
            // A precompile takes only so many, so the highest ones are replaced by their value.
            for (uint256 length = coefficients.length; length > MAX_ITEMS;) {
                length -= MAX_ITEMS;
                // Fresh memory is dear by now, so the item before them serves as their length for a moment.
                Ext[] memory piece;
                assembly ("memory-safe") {
                    piece := add(coefficients, shl(5, length))
                }
                uint256 item = piece.length;
                shorten(piece, MAX_ITEMS);
                coefficients.set(length, ExtPoly.evaluate(piece, x));
                shorten(piece, item);
                shorten(coefficients, ++length);
            }
            return ExtPoly.evaluate(coefficients, x);
        }
    }

    /// @notice Drops the items after the first `length`.
    function shorten(Ext[] memory items, uint256 length) internal pure {
        assembly ("memory-safe") {
            mstore(items, length)
        }
    }
}
