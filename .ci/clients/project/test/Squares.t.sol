// SPDX-License-Identifier: MIT OR Apache-2.0
// solhint-disable one-contract-per-file
pragma solidity ^0.8.28;

import {Squares} from "../src/Squares.sol";
import {StandIns} from "./StandIn.sol";

error Mismatch();

interface IVm {
    function envAddress(string calldata name) external view returns (address);
    function envBytes(string calldata name) external view returns (bytes memory);
}

IVm constant VM = IVm(address(uint160(uint256(keccak256("hevm cheat code")))));

/// @notice Needs no node.
contract Etched {
    function setUp() external {
        StandIns.etch();
    }

    function testSquare() external {
        if (new Squares().square(bytes4(uint32(3))) != bytes4(uint32(9))) revert Mismatch();
    }

    /// @dev A node has answered the same calls.
    function testCalls() external view {
        (address[] memory targets, bytes[] memory inputs, bytes[] memory outputs) =
            abi.decode(VM.envBytes("CALLS"), (address[], bytes[], bytes[]));
        for (uint256 i; i < targets.length; ++i) {
            (bool ok, bytes memory output) = targets[i].staticcall(inputs[i]);
            if (!ok || keccak256(output) != keccak256(outputs[i])) revert Mismatch();
        }
    }
}

/// @notice Runs on a fork of a node that serves the stand-ins.
contract Forked {
    function testDeployed() external {
        Squares squares = Squares(VM.envAddress("SQUARES"));
        if (squares.last() != bytes4(uint32(49))) revert Mismatch();
        squares.store(squares.last());
        if (squares.last() != bytes4(uint32(2401))) revert Mismatch();
    }
}
