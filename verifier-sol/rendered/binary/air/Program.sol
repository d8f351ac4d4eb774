// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {FREE_POINTER} from "../field/Memory.sol";

/// @notice An address does not hold its part of the program.
error WrongTable();

/// @notice The compiled constraints, for `Machine` to run. The steps are:
/// - SUM: 311 steps, of 7411 items in all
/// - EACH: 182 steps, of 1797 items in all
/// - REVERSE: 27 steps, of 3784 items in all
/// - SHIFT: 10 steps, of 1663 items in all
/// - SCALE: 1 steps, of 2 items in all
/// - EVALUATE: 6 steps, of 3784 items in all
abstract contract Program {
    address private immutable TABLE_0;

    constructor(address[1] memory tables) {
        // forgefmt: disable-next-line
        if (tables[0].codehash != 0x85b8750e99ba8a35f5c1484a1765dc52d795ccf3735f45bb0ac529dc54539f0e) revert WrongTable();
        TABLE_0 = tables[0];
    }

    /// @custom:phase constraints
    function _program() internal view returns (bytes memory program) {
        assembly ("memory-safe") {
            program := mload(FREE_POINTER)
            mstore(program, 3759)
            mstore(FREE_POINTER, add(program, 3808))
        }
        _copy(TABLE_0, program, 0, 3759);
    }

    /// @dev A table's code is a STOP, so that it cannot run, and then the bytes.
    function _copy(address table, bytes memory program, uint256 offset, uint256 size) private view {
        assembly ("memory-safe") {
            extcodecopy(table, add(add(program, 0x20), offset), 1, size)
        }
    }
}
