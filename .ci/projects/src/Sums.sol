// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.24;

import {Steps} from "steps/Steps.sol";

library Sums {
    function sum(uint256 count) external pure returns (uint256 total) {
        for (uint256 i = 0; i < count; ++i) {
            total += Steps.mix(i);
        }
    }
}
