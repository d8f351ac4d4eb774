// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ELEMENT_BYTES} from "../field/Field.sol";
import {Transcript} from "../proof/Transcript.sol";
import {VARIABLES} from "../whir/Schedule.sol";
import {Inputs} from "./Inputs.sol";
import {Kernels} from "./Kernels.sol";

/// @notice The columns' values are true if the committed polynomial has `value` at `point`, and `holds` does.
struct Reduced {
    bytes point;
    Ext value;
    Ext claim;
}

using Reduction for Reduced global;

/// @notice Takes the values of many columns to one value of the polynomial that has all columns end to end.
library Reduction {
    using ExtArray for Ext[];

    /// @notice Reads `count` values, and a sumcheck of their random combination, lowest bit of the index first.
    /// @custom:phase column values
    function run(Transcript memory t, Inputs memory inputs, uint256 count)
        internal
        view
        returns (Reduced memory reduced)
    {
        Ext[] memory values = ExtArray.unpack(t.readElements(count), count);
        inputs.putAll(values);
        Ext claim = Kernels.evaluate(values, inputs.put(t.drawElement()));

        Ext[] memory point = ExtArray.allocate(VARIABLES);
        for (uint256 i = VARIABLES; i != 0;) {
            // The prover sends h(0) and the leading coefficient. h(0) + h(1) = claim gives the linear one.
            Ext atZero = t.readElement();
            Ext leading = t.readElement();
            Ext r = t.drawElement();
            unchecked {
                point.set(--i, r);
            }
            claim = r.mulAdd(r.mulAdd(leading, claim.sub(atZero.add(atZero).add(leading))), atZero);
        }
        inputs.putAll(point);
        return Reduced(_pack(point), t.readElement(), claim);
    }

    /// @notice Whether the sumcheck ends as it must, given the combination's weight at the point.
    function holds(Reduced memory reduced, Ext weight) internal view returns (bool) {
        return reduced.claim.equals(weight.mul(reduced.value));
    }

    /// @dev Packs the elements where they lie, which destroys the array.
    function _pack(Ext[] memory elements) private pure returns (bytes memory packed) {
        assembly ("memory-safe") {
            packed := elements
            for { let i := 0 } lt(i, VARIABLES) { i := add(i, 1) } {
                mstore(add(add(packed, 0x20), mul(i, ELEMENT_BYTES)), mload(add(add(elements, 0x20), shl(5, i))))
            }
            mstore(packed, mul(VARIABLES, ELEMENT_BYTES))
        }
    }
}
