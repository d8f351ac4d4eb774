// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.24;

import {Sums} from "./Sums.sol";

contract Worker {
    function work(uint256 count) external pure returns (uint256) {
        return Sums.sum(count);
    }
}

contract App {
    Worker public immutable WORKER;
    uint256 public count;

    error NotSet();

    constructor(Worker worker) {
        WORKER = worker;
    }

    function set(uint256 wanted) external payable {
        count = wanted + msg.value;
    }

    function run() external returns (uint256 total) {
        if (count == 0) revert NotSet();
        total = WORKER.work(count);
        for (uint256 i = 0; i < 4; ++i) {
            total = _twice(total);
        }
        count = total;
    }

    function _twice(uint256 value) private pure returns (uint256) {
        unchecked {
            return value + value;
        }
    }
}
