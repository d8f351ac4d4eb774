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

    /// @dev The constraints within a row, which come first: row[i + 2] - row[i + 1]^2 - row[i]^2.
    uint256 private constant INNER = COLUMNS - 2;

    /// @notice The sum of constraint i times m^i. A constraint is zero on every row of a valid trace.
    /// @dev They are numbered in the reverse of Plonky3's order.
    function combine(Frame memory frame, Ext m) internal view returns (Ext) {
        Ext[] memory row = frame.row();
        Ext[] memory squares = Vector.squares(row);
        Ext[] memory terms = ExtArray.allocate(INNER + 5);
        terms.paste(0, row.slice(2, INNER));
        terms.paste(INNER, _edges(frame, row, squares.get(INNER), squares.get(INNER + 1)));

        // Each square counts in two neighbouring constraints, so one sum serves both. It takes one square too many.
        Ext shared = Vector.evaluate(squares.slice(1, INNER), m);
        terms.set(INNER, terms.get(INNER).add(squares.get(INNER)));
        return Vector.evaluate(terms, m).sub(shared.mulAdd(m, shared)).sub(squares.get(0));
    }

    /// @dev The constraints that join two rows, and those on the public values. `a` and `b` are the last two squares.
    function _edges(Frame memory frame, Ext[] memory row, Ext a, Ext b) private view returns (Ext[] memory edges) {
        Ext next = frame.next(0);
        edges = ExtArray.allocate(5);
        edges.set(0, next.sub(b).sub(a).mul(frame.transition));
        edges.set(1, frame.next(1).sub(next.square()).sub(b).mul(frame.transition));
        edges.set(2, row.get(0).sub(frame.publicValues[0]).mul(frame.first));
        edges.set(3, row.get(1).sub(frame.publicValues[1]).mul(frame.first));
        edges.set(4, row.get(COLUMNS - 1).sub(frame.publicValues[2]).mul(frame.last));
    }
}
