// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ONE, ZERO} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {EACH_BIAS, EACH_TOP, ELEMENT_BYTES, P} from "../field/Field.sol";
import {FREE_POINTER} from "../field/Memory.sol";
import {Columns} from "./Columns.sol";
import {Frame} from "./Frame.sol";
import {CHUNK_COLUMNS, COLUMNS, HALF, QUOTIENT_COLUMNS} from "./Parameters.sol";
import {QueryPoints} from "./Points.sol";
import {Vector} from "./Vector.sol";
import {Zeta} from "./Zeta.sol";

/// @notice The parts of the DEEP combination that all queries share.
struct Deep {
    Zeta zeta;
    // The weights of the trace's columns and of the quotient's.
    Ext[] powers;
    Ext[] quotientWeights;
    // The claimed values under those weights.
    Ext row;
    Ext nextRow;
    Ext quotient;
    // What multiplies each of a query's terms.
    Ext[] factors;
}

using DeepLib for Deep global;

/// @notice Combines all columns, each less its claim and divided by the claim's point, into FRI's input.
/// @dev At a query s on the projective line, Plonky3 gives w columns with a claim at t the quotient
/// (1 + α^w c) / 2 times the sum of α^j (column j - claim j), where c = t + (1 + t^2) / (s - t). Each such
/// quotient takes 2w powers of α. With A = α^COLUMNS and B = α^4, let X and X' be the trace's sums for ζ and
/// for the next row, and Y the quotient's, times A^3 B. Twice the combination is then
///     (1 + Ac) X + A^2 (1 + Ac') X' + (A / B)(1 + Bc) Y,
/// which is linear in X, Y, (X + Y) / (s - t), X' / (s - t') and 1.
library DeepLib {
    using ExtArray for Ext[];

    /// @dev Those five, and the vanishing polynomial that λ multiplies.
    uint256 private constant TERMS = 6;

    /// @custom:phase DEEP weights
    function prepare(Ext alpha, Zeta memory zeta, Frame memory frame) internal view returns (Deep memory deep) {
        unchecked {
            deep.zeta = zeta;
            Ext[] memory powers = deep.powers = Vector.powers(alpha, COLUMNS);
            Ext a = powers.get(COLUMNS - 1).mul(alpha);
            Ext b = powers.get(CHUNK_COLUMNS);
            Ext aSquared = a.square();
            Ext aCubed = aSquared.mul(a);

            // The second chunk's powers start at B^2.
            Ext[] memory scales = ExtArray.allocate(QUOTIENT_COLUMNS);
            Ext[] memory low = powers.slice(0, CHUNK_COLUMNS);
            Ext first = aCubed.mul(b);
            scales.paste(0, Vector.scale(low, first));
            scales.paste(CHUNK_COLUMNS, Vector.scale(low, first.mul(b.square())));
            deep.quotientWeights = scales;

            deep.row = Vector.combine(powers, frame.claims);
            deep.nextRow = Vector.combine(powers, frame.claims + COLUMNS * ELEMENT_BYTES);
            deep.quotient = Vector.weigh(scales, frame.quotientColumns()).get(0);
            deep.factors = _factors(deep, a, aSquared, aCubed);
        }
    }

    /// @notice The first layer's value at each query.
    /// @param trace The calldata address of the opened rows, and `quotient` likewise.
    /// @custom:phase DEEP quotients
    function values(Deep memory deep, uint256 trace, uint256 quotient, QueryPoints memory points, Ext lambda)
        internal
        view
        returns (Ext[] memory)
    {
        uint256 count = points.projected.length;
        Ext[] memory xs = Vector.less(Columns.weighTrace(deep.powers, trace, count), deep.row);
        Ext[] memory ys = Vector.less(Columns.weighQuotient(deep.quotientWeights, quotient, count), deep.quotient);
        deep.factors.set(TERMS - 1, ZERO.sub(lambda));
        return Vector.weigh(deep.factors, _terms(xs, ys, _fractions(deep, xs, ys, points.projected), points.vanishing));
    }

    function _factors(Deep memory deep, Ext a, Ext aSquared, Ext aCubed) private view returns (Ext[] memory factors) {
        (Ext t, Ext nextT) = (deep.zeta.t, deep.zeta.nextT);
        Ext aT = a.mul(t);
        Ext aCubedT = aCubed.mul(nextT);
        Ext next = aSquared.add(aCubedT);
        factors = ExtArray.allocate(TERMS);
        factors.set(0, ONE.add(aT).add(next));
        factors.set(1, deep.powers.get(COLUMNS - CHUNK_COLUMNS).add(aT));
        factors.set(2, aT.mulAdd(t, a));
        factors.set(3, aCubedT.mulAdd(nextT, aCubed));
        // X' is X plus the difference of the claims.
        factors.set(4, next.mul(deep.row.sub(deep.nextRow)));
        factors.set(5, ZERO);
        factors = Vector.scale(factors, Ext.wrap(HALF << 224));
    }

    /// @dev Each (X + Y) / (s - t), then each X' / (s - t'). Reverts if a query is at ζ or the row after it.
    function _fractions(Deep memory deep, Ext[] memory xs, Ext[] memory ys, Ext[] memory projected)
        private
        view
        returns (Ext[] memory)
    {
        uint256 count = xs.length;
        Ext[] memory numerators = ExtArray.allocate(count << 1);
        assembly ("memory-safe") {
            for { let offset := shl(5, count) } offset { offset := sub(offset, 0x20) } {
                let sum := add(mload(add(xs, offset)), mload(add(ys, offset)))
                mstore(add(numerators, offset), sub(sum, mul(shr(31, and(add(sum, EACH_BIAS), EACH_TOP)), P)))
            }
        }
        numerators.paste(count, Vector.less(xs, deep.nextRow.sub(deep.row)));
        Ext[] memory divisors = ExtArray.allocate(count << 1);
        divisors.paste(0, Vector.less(projected, deep.zeta.t));
        divisors.paste(count, Vector.less(projected, deep.zeta.nextT));
        return Vector.products(numerators, Vector.inverses(divisors));
    }

    /// @dev One packed row for each query.
    function _terms(Ext[] memory xs, Ext[] memory ys, Ext[] memory fractions, Ext[] memory vanishing)
        private
        pure
        returns (bytes memory rows)
    {
        assembly ("memory-safe") {
            let size := shl(5, mload(xs))
            rows := mload(FREE_POINTER)
            mstore(rows, mul(size, 3))
            let row := add(rows, 0x20)
            for { let offset := 0x20 } iszero(gt(offset, size)) { offset := add(offset, 0x20) } {
                let fraction := add(fractions, offset)
                mstore(row, or(mload(add(xs, offset)), shr(128, mload(add(ys, offset)))))
                mstore(add(row, 0x20), or(mload(fraction), shr(128, mload(add(fraction, size)))))
                mstore(add(row, 0x40), or(shl(224, 1), shr(128, mload(add(vanishing, offset)))))
                row := add(row, 0x60)
            }
            mstore(FREE_POINTER, row)
        }
    }
}
