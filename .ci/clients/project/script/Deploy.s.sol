// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Squares} from "../src/Squares.sol";

interface IBroadcast {
    function startBroadcast() external;
}

contract Deploy {
    function run() external {
        IBroadcast(address(uint160(uint256(keccak256("hevm cheat code"))))).startBroadcast();
        new Squares().store(bytes4(uint32(3)));
        // A salt sends the deployment through the CREATE2 proxy.
        new Squares{salt: "salt"}().store(bytes4(uint32(5)));
    }
}
