// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {Transcript} from "../proof/Transcript.sol";
import {Inputs} from "./Inputs.sol";
import {Lookups} from "./Lookups.sol";
import {LOOKUP_LAYERS, ROUND_DEGREE, ROUNDS} from "./Statement.sol";
import {Sumcheck} from "./Sumcheck.sol";

/// @notice The zerocheck's sum is not the one that the lookups end in.
error WrongLookupSum();

/// @notice One sumcheck shows that every constraint is zero in every row, and that the lookups are the traces'.
library Zerocheck {
    /// @notice Returns what eq(tau, r) times the batched constraints must be, at the challenges r.
    /// @custom:phase zerocheck
    function run(Transcript memory t, Inputs memory inputs) internal view returns (Ext claim) {
        (Ext[] memory leafPoint, Ext leafSum) = Lookups.run(t, inputs);
        // Plonky3 has a separator here, which discards the unread lanes.
        t.observe(0, 0);
        // The challenges that batch a table's constraints, and the tables.
        inputs.put(t.drawElement());
        inputs.put(t.drawElement());
        claim = inputs.put(t.drawElement()).mul(leafSum);
        // The point tau weighs the rows, so that errors cannot cancel.
        for (uint256 i = LOOKUP_LAYERS; i < ROUNDS; ++i) {
            inputs.put(Sumcheck.drawNonzero(t));
        }
        inputs.putAll(leafPoint);
        if (!t.readElement().equals(claim)) revert WrongLookupSum();

        Ext[] memory r = ExtArray.allocate(ROUNDS);
        claim = Sumcheck.run(t, claim, ROUND_DEGREE, false, r, 0);
        inputs.putAll(r);
    }
}
