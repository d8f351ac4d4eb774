// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {FREE_POINTER} from "../field/Memory.sol";
import {Kernels} from "./Kernels.sol";
import {ADD, CUBE, HORNER, MATRIX, MUL, RESULT, SCALE, SHIFT} from "./Statement.sol";

/// @notice Runs a compiled program: steps on vectors, without branches. The program is fixed at deployment.
/// @dev A step has 10 bytes: its kind (1), the length of an operand (2), the first slot of its result (2), the rows
/// of a matrix (2), and the place of its constants in the program (3). Each operand follows as runs of slots, with
/// the first slot (2) and the length (2).
library Machine {
    using ExtArray for Ext[];

    /// @notice Returns the operand of the last step.
    /// @custom:phase constraints
    function run(Ext[] memory slots, bytes memory program) internal view returns (Ext[] memory a) {
        unchecked {
            uint256 free;
            assembly ("memory-safe") {
                free := mload(FREE_POINTER)
            }
            for (uint256 cursor = Kernels.start(program);;) {
                uint256 step;
                assembly ("memory-safe") {
                    step := shr(176, mload(cursor))
                    // Each step's result is in the slots, so its arrays can go.
                    mstore(FREE_POINTER, free)
                }
                (a, cursor) = _gather(slots, cursor + 10, uint16(step >> 56));
                uint256 kind = step >> 72;
                if (kind <= MUL) {
                    Ext[] memory b;
                    (b, cursor) = _gather(slots, cursor, a.length);
                    a = kind == MUL ? Kernels.mul(a, b) : kind == ADD ? Kernels.add(a, b) : Kernels.sub(a, b);
                } else if (kind == RESULT) {
                    return a;
                } else {
                    a = _apply(kind, a, Kernels.start(program) + uint24(step), uint16(step >> 24));
                }
                slots.paste(uint16(step >> 40), a);
            }
        }
    }

    function _apply(uint256 kind, Ext[] memory a, uint256 constants, uint256 rows) private view returns (Ext[] memory) {
        if (kind == MATRIX) return Kernels.multiply(a, constants, rows);
        if (kind == SHIFT) return Kernels.shift(a, constants);
        if (kind == SCALE) return Kernels.scale(a, constants);
        if (kind == CUBE) return Kernels.cube(a);
        assert(kind == HORNER);
        return Kernels.horner(a);
    }

    function _gather(Ext[] memory slots, uint256 cursor, uint256 length)
        private
        pure
        returns (Ext[] memory operand, uint256)
    {
        operand = ExtArray.allocate(length);
        assembly ("memory-safe") {
            slots := add(slots, 0x20)
            let item := add(operand, 0x20)
            for { let end := add(item, shl(5, length)) } lt(item, end) { cursor := add(cursor, 4) } {
                let word := mload(cursor)
                let size := and(shr(219, word), 0x1fffe0)
                mcopy(item, add(slots, shl(5, shr(240, word))), size)
                item := add(item, size)
            }
        }
        return (operand, cursor);
    }
}
