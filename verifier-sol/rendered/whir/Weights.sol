// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ONE} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ExtPoly} from "../field/ExtPoly.sol";
import {Constraint} from "./Constraint.sol";
import {Equality} from "./Equality.sol";
import {ORACLES, VARIABLES} from "./Schedule.sol";
import {Selectors} from "./Selectors.sol";

/// @notice The weight polynomial that all rounds built together.
library Weights {
    using ExtArray for Ext[];

    /// @notice Its value at the sumchecks' challenges `r`. A constraint on n variables takes the last n of them.
    /// @param coordinates Those of each opened point in turn, already checked to be canonical.
    /// @custom:phase constraint weights of the rest
    function evaluate(Constraint[ORACLES] memory constraints, Ext[] memory coordinates, Ext[] memory r)
        internal
        view
        returns (Ext)
    {
        Ext[] memory pairs = _eqPairs(r);
        // The weights of the claims that a round starts from: the points', and later the one standing claim's.
        Ext[] memory standing = Equality.weights(pairs, coordinates);
        Ext[ORACLES] memory queries = Selectors.sums(constraints, r);
        unchecked {
            for (uint256 i = 0; i < ORACLES; ++i) {
                Constraint memory constraint = constraints[i];
                uint256 term = standing.length;
                Ext[] memory terms = ExtArray.allocate(term + constraint.samples.length + 1);
                terms.paste(0, standing);
                for (uint256 s = 0; s < constraint.samples.length; ++s) {
                    terms.set(term++, Equality.weight(pairs, constraint.variables, constraint.samples.get(s)));
                }
                terms.set(term, queries[i]);
                standing = ExtArray.allocate(1);
                standing.set(0, ExtPoly.evaluate(terms, constraint.challenge));
            }
        }
        return standing.get(0);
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
}
