// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Gf} from "../field/Gf.sol";
import {Products} from "../field/Products.sol";
import {Vector} from "../field/Vector.sol";
import {Transcript} from "../proof/Transcript.sol";
import {VARIABLES} from "../whir/Schedule.sol";
import {Whir} from "../whir/Whir.sol";
import {CONJUGATES, Conjugates, LOG_CONJUGATES} from "./Conjugates.sol";
import {
    ALPHA_SLOT,
    COLUMN_VALUES,
    GAMMA_SLOT,
    KAPPA,
    POINT_SLOT,
    ROUND_DEGREE,
    ROW_SLOT,
    ROW_VARIABLES,
    TAU_SLOT,
    VALUES_SLOT
} from "./Statement.sol";

// The variables of the trace as a table of bits. The last seven choose a bit within a committed element.
uint256 constant BIT_VARIABLES = VARIABLES + LOG_CONJUGATES;

/// @notice The steps from the constraints to claims about the committed polynomial. Each keeps what it draws and
/// reads in the program's slots.
library Reductions {
    using Gf for uint256;
    using Vector for uint256;

    /// @notice The sumcheck of eq(tau, row) times the batched constraints, over all rows, to zero.
    /// @return claim What that product must be at the row of its challenges.
    /// @custom:phase zerocheck
    function zerocheck(Transcript memory t, uint256 slots) internal view returns (uint256 claim) {
        slots.set(ALPHA_SLOT, t.drawElement());
        // Plonky3 draws a challenge that would batch several tables.
        t.drawElement();
        unchecked {
            for (uint256 i = 0; i < ROW_VARIABLES; ++i) {
                slots.set(TAU_SLOT + i, t.drawElement());
            }
            uint256 h = Vector.allocate(ROUND_DEGREE + 1);
            for (uint256 i = 0; i < ROW_VARIABLES; ++i) {
                // The prover sends every coefficient but the linear one, which h(0) + h(1) = claim gives.
                h.set(0, t.readElement());
                t.readElements(h.from(2), ROUND_DEGREE - 1);
                for (uint256 k = 2; k <= ROUND_DEGREE; ++k) {
                    claim ^= h.get(k);
                }
                h.set(1, claim);
                uint256 r = t.drawElement();
                slots.set(ROW_SLOT + i, r);
                claim = Products.evaluate(h, ROUND_DEGREE + 1, r);
            }
        }
    }

    /// @notice Reads the columns' values at that row. A sumcheck over all bits of the trace reduces their random
    /// combination to one point.
    /// @return claim What the trace times its weight must be at that point.
    /// @custom:phase column values
    function columns(Transcript memory t, uint256 slots) internal view returns (uint256 claim) {
        t.readElements(slots.from(VALUES_SLOT), COLUMN_VALUES);
        uint256 gamma = t.drawElement();
        slots.set(GAMMA_SLOT, gamma);
        claim = Products.evaluate(slots.from(VALUES_SLOT), COLUMN_VALUES, gamma);
        unchecked {
            // The lowest variable comes first.
            for (uint256 i = BIT_VARIABLES; i != 0;) {
                uint256 r;
                (claim, r) = Whir.sumcheckRound(t, claim, 0);
                slots.set(POINT_SLOT + --i, r);
            }
        }
    }

    /// @notice The trace at that point, if `values` are the committed polynomial at the conjugates of its first part.
    /// @dev A bit is a trace, that is, a sum of 128 conjugates. So this is the sum over k of the (128 - k)-fold square
    /// of values[k] times the product of rho_b^(2^k) + kappa_b, where rho_b is the coordinate of bit b of an index.
    /// @custom:phase ring switch
    function bitsAt(uint256 slots, uint256 values) internal view returns (uint256 sum) {
        uint256 rho = Vector.allocate(LOG_CONJUGATES);
        rho.reverse(slots.from(POINT_SLOT + VARIABLES), LOG_CONJUGATES);
        uint256 terms = Vector.allocate(CONJUGATES);
        Products.each(terms, values, Conjugates.products(rho, Vector.over(KAPPA), LOG_CONJUGATES), CONJUGATES);
        for (uint256 k = 0; k < CONJUGATES; ++k) {
            sum = (sum ^ terms.get(k)).square();
        }
        rho.free();
    }

    /// @notice The weight of those 128 values' points at WHIR's challenges `r`: the sum of alpha^k eq(p^(2^k), r).
    /// @custom:phase ring switch
    function weight(uint256 slots, uint256 alpha, uint256 r) internal view returns (uint256) {
        uint256 offsets = Vector.allocate(VARIABLES);
        offsets.shift(r, 1, VARIABLES);
        return Products.evaluate(Conjugates.products(slots.from(POINT_SLOT), offsets, VARIABLES), CONJUGATES, alpha);
    }
}
