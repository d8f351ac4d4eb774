// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {FREE_POINTER} from "../field/Memory.sol";
import {Each} from "./Each.sol";
import {Kernels} from "./Kernels.sol";
import {STEP_ADD, STEP_CUBE, STEP_MATRIX, STEP_MUL, STEP_RESULT, STEP_SHIFT, STEP_SUB} from "./Statement.sol";

/// @notice Runs a compiled program: steps on vectors, without branches. The program is fixed at deployment.
/// @dev A step starts with 7 bytes: its kind (1), the first slot of its results (2), their number (2), and the length
/// of the rest (2). The rest is the items of `Each`, or else a vector: its length (2), the place of a matrix in the
/// program (3), and runs of slots, each with its first slot (2) and its length (2).
library Machine {
    using ExtArray for Ext[];

    /// @notice Returns the vector of the last step.
    /// @custom:phase constraints
    function run(Ext[] memory array, bytes memory program) internal view returns (Ext[] memory) {
        unchecked {
            uint256 slots = array.data();
            uint256 free;
            assembly ("memory-safe") {
                free := mload(FREE_POINTER)
            }
            for (uint256 cursor = Kernels.start(program);;) {
                uint256 step;
                assembly ("memory-safe") {
                    step := shr(200, mload(cursor))
                    // Each step's results are in the slots, so its arrays can go.
                    mstore(FREE_POINTER, free)
                }
                cursor += 7;
                uint256 kind = step >> 48;
                uint256 out = slots + ((step >> 27) & 0x1fffe0);
                uint256 end = out + ((step >> 11) & 0x1fffe0);
                if (kind < STEP_MATRIX) {
                    if (kind == STEP_MUL) Each.mul(slots, cursor, out, end);
                    else if (kind == STEP_SUB) Each.sub(slots, cursor, out, end);
                    else if (kind == STEP_SHIFT) Each.shift(slots, cursor, out, end);
                    else if (kind == STEP_ADD) Each.add(slots, cursor, out, end);
                    else if (kind == STEP_CUBE) Each.cube(slots, cursor, out, end);
                    else Each.scale(slots, cursor, out, end);
                } else {
                    (Ext[] memory vector, uint256 place) = _gather(slots, cursor);
                    if (kind == STEP_RESULT) return vector;
                    if (kind == STEP_MATRIX) Kernels.multiply(vector, Kernels.start(program) + place, out, end);
                    else ExtArray.store(out, _horner(vector));
                }
                cursor += step & 0xffff;
            }
        }
    }

    /// @dev The polynomial whose coefficients are all items but the last, at the last item.
    function _horner(Ext[] memory vector) private view returns (Ext) {
        uint256 length = vector.length - 1;
        Kernels.shorten(vector, length);
        return Kernels.evaluate(vector, vector.get(length));
    }

    function _gather(uint256 slots, uint256 cursor) private pure returns (Ext[] memory vector, uint256 place) {
        assembly ("memory-safe") {
            let word := mload(cursor)
            place := and(shr(216, word), 0xffffff)
            vector := mload(FREE_POINTER)
            mstore(vector, shr(240, word))
            let item := add(vector, 0x20)
            let end := add(item, shl(5, shr(240, word)))
            mstore(FREE_POINTER, end)
            for { cursor := add(cursor, 5) } lt(item, end) { cursor := add(cursor, 4) } {
                word := mload(cursor)
                let size := and(shr(219, word), 0x1fffe0)
                mcopy(item, add(slots, shl(5, shr(240, word))), size)
                item := add(item, size)
            }
        }
    }
}
