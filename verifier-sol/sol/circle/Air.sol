// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {Frame} from "./Frame.sol";
import {COLUMNS} from "./Parameters.sol";
import {Vector} from "./Vector.sol";

/// @notice The computation: each term is the sum of the squares of the two before it, row after row.
/// @dev Nothing else in the verifier knows it. A constraint's degree, with its selector, is at most three.
library Air {
    using ExtArray for Ext[];

    /// @dev Opens the transcript, so that a proof is for these constraints only.
    bytes32 internal constant ID = keccak256("wide Fibonacci, version 1");

    /// @dev The public values are the first two terms, then the last one. There are at most eight outputs.
    uint256 internal constant INPUTS = 2;
    uint256 internal constant OUTPUTS = 1;

    /// @notice The values that are zero on every row of a valid trace, in the reverse of Plonky3's order.
    function constraints(Frame memory frame) internal view returns (Ext[] memory values) {
        Ext[] memory row = frame.row();
        Ext[] memory squares = Vector.products(row, row);
        uint256 inner = COLUMNS - 2;
        values = ExtArray.allocate(inner + 5);
        values.paste(0, Vector.minus(Vector.minus(row.slice(2, inner), squares.slice(1, inner)), squares));

        Ext next = frame.next(0);
        Ext lastSquare = squares[COLUMNS - 1];
        values[inner] = frame.transition.mul(next.sub(lastSquare).sub(squares[COLUMNS - 2]));
        values[inner + 1] = frame.transition.mul(frame.next(1).sub(next.square()).sub(lastSquare));
        values[inner + 2] = frame.first.mul(row[0].sub(frame.publicValues[0]));
        values[inner + 3] = frame.first.mul(row[1].sub(frame.publicValues[1]));
        values[inner + 4] = frame.last.mul(row[COLUMNS - 1].sub(frame.publicValues[2]));
    }
}
