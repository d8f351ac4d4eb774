// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ONE} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ExtPoly} from "../field/ExtPoly.sol";
import {ELEMENT_BYTES, ELEMENT_MASK} from "../field/Field.sol";
import {Constraint} from "./Constraint.sol";
import {ORACLES, VARIABLES} from "./Schedule.sol";
import {Selectors} from "./Selectors.sol";

/// @notice The weight polynomial that all rounds built together.
library Weights {
    using ExtArray for Ext[];

    /// @notice Its value at the sumchecks' challenges `r`. A constraint on n variables takes the last n of them.
    /// @param point The statement's point, already checked to be canonical.
    /// @custom:phase constraint weights of the rest
    function evaluate(Constraint[ORACLES] memory constraints, bytes calldata point, Ext[] memory r)
        internal
        view
        returns (Ext total)
    {
        Ext[] memory pairs = _eqPairs(r);
        total = _eq(pairs, point);
        Ext[ORACLES] memory queries = Selectors.sums(constraints, r);
        unchecked {
            for (uint256 i = 0; i < ORACLES; ++i) {
                Constraint memory constraint = constraints[i];
                uint256 samples = constraint.samples.length;
                Ext[] memory terms = ExtArray.allocate(samples + 2);
                terms.set(0, total);
                for (uint256 s = 0; s < samples; ++s) {
                    terms.set(1 + s, ExtPoly.tensorProduct(pairs, constraint.variables, constraint.samples.get(s)));
                }
                terms.set(1 + samples, queries[i]);
                total = ExtPoly.evaluate(terms, constraint.challenge);
            }
        }
    }

    /// @dev eq(r, x) = (1 - r) + (2r - 1) x. The pairs run from the last challenge back.
    function _eqPairs(Ext[] memory r) private pure returns (Ext[] memory pairs) {
        unchecked {
            pairs = ExtArray.allocate(2 * VARIABLES);
            for (uint256 j = 0; j < VARIABLES; ++j) {
                Ext challenge = r.get(VARIABLES - 1 - j);
                Ext complement = ONE.sub(challenge);
                pairs.set(2 * j, complement);
                pairs.set(2 * j + 1, challenge.sub(complement));
            }
        }
    }

    function _eq(Ext[] memory pairs, bytes calldata point) private view returns (Ext) {
        Ext[] memory terms = ExtArray.allocate(3 * VARIABLES);
        assembly ("memory-safe") {
            let term := add(terms, 0x20)
            pairs := add(pairs, 0x20)
            for { let from := add(point.offset, point.length) } gt(from, point.offset) { term := add(term, 0x60) } {
                from := sub(from, ELEMENT_BYTES)
                mcopy(term, pairs, 0x40)
                mstore(add(term, 0x40), and(calldataload(from), ELEMENT_MASK))
                pairs := add(pairs, 0x40)
            }
        }
        return ExtPoly.linearProduct(terms);
    }
}
