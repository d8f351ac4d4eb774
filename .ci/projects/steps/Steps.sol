// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.24;

library Steps {
    function mix(uint256 value) internal pure returns (uint256) {
        for (uint256 i = 0; i < 3; ++i) {
            value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        }
        return value;
    }
}
