// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {DivisionByZero, Ext, ExtLib, ONE, ZERO} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {P} from "../field/Field.sol";
import {Frame} from "./Frame.sol";
import {
    CHUNK_COLUMNS,
    CHUNK_OFFSET,
    FIRST_ROW,
    HALF,
    LAST_ROW_SCALE,
    LOG_ROWS,
    ROW_STEP,
    ROW_STEP_X,
    ROW_STEP_Y
} from "./Parameters.sol";
import {Vector} from "./Vector.sol";

/// @notice The out-of-domain point ζ, and the point one row after it.
struct Zeta {
    // On the projective line.
    Ext t;
    Ext nextT;
    // As x and y, packed.
    bytes32 point;
    bytes32 nextPoint;
    // The trace's vanishing polynomial at ζ.
    Ext vanishing;
}

using ZetaLib for Zeta global;

/// @notice The geometry of the out-of-domain point.
/// @dev t is the tangent of half the angle, so the sum of two points is (t + s) / (1 - ts).
library ZetaLib {
    using ExtArray for Ext[];

    /// @notice Puts `t` on the circle and fills in the frame's selectors. Like Plonky3, reverts at a pole.
    /// @custom:phase out-of-domain point
    function place(Ext t, Frame memory frame) internal view returns (Zeta memory zeta) {
        Ext tFirst = t.mulBase(FIRST_ROW);
        Ext[] memory divisors = ExtArray.allocate(4);
        divisors.set(0, t.mulAdd(t, ONE));
        divisors.set(1, ONE.sub(t.mulBase(ROW_STEP)));
        divisors.set(2, t.sub(ExtLib.fromBase(FIRST_ROW)));
        divisors.set(3, t.add(ExtLib.fromBase(FIRST_ROW)));
        Ext[] memory inverses = Vector.inverses(divisors);

        Ext onePlusX = inverses.get(0).add(inverses.get(0));
        (Ext x, Ext y) = (onePlusX.sub(ONE), onePlusX.mul(t));
        zeta.t = t;
        zeta.nextT = t.add(ExtLib.fromBase(ROW_STEP)).mul(inverses.get(1));
        zeta.point = _pack(x, y);
        zeta.nextPoint =
            _pack(x.mulBase(ROW_STEP_X).sub(y.mulBase(ROW_STEP_Y)), x.mulBase(ROW_STEP_Y).add(y.mulBase(ROW_STEP_X)));
        zeta.vanishing = _vanishing(x);

        // A selector is the vanishing polynomial over the tangent of half the angle from its row.
        frame.first = zeta.vanishing.mul(ONE.add(tFirst)).mul(inverses.get(2));
        frame.last = zeta.vanishing.mul(ONE.sub(tFirst)).mul(inverses.get(3));
        frame.transition = ONE.sub(frame.last.mulBase(LAST_ROW_SCALE));
    }

    /// @notice The quotient at ζ, from the claimed values of its columns.
    /// @dev Each chunk is weighted by the other's vanishing polynomial, scaled to one on its own domain.
    function quotient(Zeta memory zeta, bytes memory columns) internal view returns (Ext) {
        Ext[] memory basis = ExtArray.allocate(CHUNK_COLUMNS);
        for (uint256 i = 0; i < CHUNK_COLUMNS; ++i) {
            basis.set(i, Ext.wrap(Ext.unwrap(ONE) >> (32 * i)));
        }
        Ext[] memory chunks = Vector.weigh(basis, columns);
        (Ext a, Ext b) = (chunks.get(0), chunks.get(1));
        return zeta.vanishing.mulBase(CHUNK_OFFSET).mulAdd(a.sub(b), a.add(b).mulBase(HALF));
    }

    /// @dev The x of 2^(LOG_ROWS - 1) ζ. Doubling a point takes 2x to its square less two.
    function _vanishing(Ext x) private view returns (Ext) {
        (Ext twice, Ext minusTwo) = (x.add(x), ExtLib.fromBase(P - 2));
        for (uint256 i = 1; i < LOG_ROWS; ++i) {
            twice = twice.mulAdd(twice, minusTwo);
        }
        if (twice.equals(ZERO)) revert DivisionByZero();
        return twice.mulBase(HALF);
    }

    function _pack(Ext x, Ext y) private pure returns (bytes32) {
        return bytes32(Ext.unwrap(x) | (Ext.unwrap(y) >> 128));
    }
}
