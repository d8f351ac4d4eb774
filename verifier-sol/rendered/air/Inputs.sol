// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ONE} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {SLOTS} from "./Statement.sol";

/// @notice The program's memory. Its first slots take the values and challenges, in the protocol's order.
struct Inputs {
    Ext[] slots;
    uint256 count;
}

using InputsLib for Inputs global;

library InputsLib {
    using ExtArray for Ext[];

    /// @notice The first slot holds 1.
    function start() internal pure returns (Inputs memory inputs) {
        inputs.slots = ExtArray.allocate(SLOTS);
        put(inputs, ONE);
    }

    /// @notice Appends a value, and returns it.
    function put(Inputs memory inputs, Ext value) internal pure returns (Ext) {
        unchecked {
            inputs.slots.set(inputs.count++, value);
        }
        return value;
    }

    function putAll(Inputs memory inputs, Ext[] memory values) internal pure {
        inputs.slots.paste(inputs.count, values);
        unchecked {
            inputs.count += values.length;
        }
    }
}
