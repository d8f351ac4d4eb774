// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.24;

import {App, Worker} from "../src/App.sol";

interface IBroadcast {
    function startBroadcast() external;
}

contract Run {
    function run() external {
        IBroadcast(address(uint160(uint256(keccak256("hevm cheat code"))))).startBroadcast();
        App app = new App(new Worker());
        app.set{value: 3}(7);
        app.run();
    }
}
