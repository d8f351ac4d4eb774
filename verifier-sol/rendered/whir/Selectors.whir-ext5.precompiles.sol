// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {Constraint} from "./Constraint.sol";
import {ORACLES, VARIABLES} from "./Schedule.sol";
import {TENSOR_PROD} from "../Operations.sol";
import {ONE} from "../field/Ext.sol";
import {ExtPoly} from "../field/ExtPoly.sol";
import {Precompile} from "../field/Precompile.sol";

/// @notice The weights of the queries. At a point x it is the product of 1 + r (x^(2^j) - 1) over the
/// constraint's variables, where j counts the challenges r from the last one back.
/// @dev One call gives all weights of a constraint.
library Selectors {
    using ExtArray for Ext[];
    using Precompile for uint256;

    /// @notice For each constraint but the first, which has no queries, the sum of weight q times challenge^q.
    /// @custom:phase constraint weights of queries
    function sums(Constraint[ORACLES] memory constraints, Ext[] memory r)
        internal
        view
        returns (Ext[ORACLES] memory totals)
    {
        unchecked {
            Ext[] memory pairs = ExtArray.allocate(2 * 18);
            for (uint256 j = 0; j < 18; ++j) {
                Ext challenge = r.get(VARIABLES - 1 - j);
                pairs.set(2 * j, ONE.sub(challenge));
                pairs.set(2 * j + 1, challenge);
            }
            for (uint256 i = 1; i < ORACLES; ++i) {
                Constraint memory constraint = constraints[i];
                Ext[] memory weights = ExtArray.allocate(constraint.queryPoints.length);
                uint256 cursor =
                    Precompile.begin(constraint.variables, 1).putWords(pairs.data(), 2 * constraint.variables);
                cursor.putScalars(constraint.queryPoints).run(TENSOR_PROD, weights.data(), weights.length);
                totals[i] = ExtPoly.evaluate(weights, constraint.challenge);
            }
        }
    }
}
