// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Products} from "../field/Products.sol";
import {Vector} from "../field/Vector.sol";
import {STEP_EACH, STEP_REVERSE, STEP_SCALE, STEP_SHIFT, STEP_SUM} from "./Statement.sol";

uint256 constant STEP_BYTES = 7;

/// @notice Runs a compiled program: steps on vectors, without branches. The program is fixed at deployment.
/// @dev A step is its kind (1 byte), a count (2), and the slots of two operands (2 each). Its results go to the
/// slots after those of the step before, so it reads only lower slots, and spoils only unused ones.
library Machine {
    using Vector for uint256;

    /// @param out The first slot after the inputs.
    /// @custom:phase constraints
    function run(uint256 slots, uint256 out, bytes memory program) internal view {
        uint256 cursor = Vector.over(program);
        unchecked {
            for (uint256 end = cursor + program.length; cursor < end; cursor += STEP_BYTES) {
                uint256 kind;
                uint256 count;
                uint256 a;
                uint256 b;
                assembly ("memory-safe") {
                    let step := mload(cursor)
                    kind := byte(0, step)
                    count := and(shr(232, step), 0xffff)
                    a := add(slots, and(shr(212, step), 0xffff0))
                    b := add(slots, and(shr(196, step), 0xffff0))
                }
                if (kind == STEP_SUM) {
                    out.sum(a, b, count);
                } else if (kind == STEP_EACH) {
                    Products.each(out, a, b, count);
                } else if (kind == STEP_REVERSE) {
                    out.reverse(a, count);
                } else if (kind == STEP_SHIFT) {
                    out.shift(a, b.get(0), count);
                } else if (kind == STEP_SCALE) {
                    Products.scale(out, a, b.get(0), count);
                } else {
                    // A polynomial's coefficients are the latest results, and its value takes their place.
                    out = a;
                    out.set(0, Products.evaluate(a, count, b.get(0)));
                    count = 1;
                }
                out += count << 4;
            }
        }
    }
}
