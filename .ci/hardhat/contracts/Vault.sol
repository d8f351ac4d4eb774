// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// solhint-disable no-console
import {console} from "hardhat/console.sol";

/// @notice Holds ether until a date.
contract Vault {
    address payable public owner;
    uint256 public opens;

    event Withdrawn(uint256 indexed amount);

    error Locked(uint256 until);

    constructor(uint256 opens_) payable {
        (owner, opens) = (payable(msg.sender), opens_);
    }

    function withdraw() external {
        console.log("%s asks for %d wei", msg.sender, address(this).balance);
        // solhint-disable-next-line gas-custom-errors
        require(msg.sender == owner, "not the owner");
        if (block.timestamp < opens) revert Locked(opens);
        emit Withdrawn(address(this).balance);
        // solhint-disable-next-line avoid-low-level-calls
        (bool sent,) = owner.call{value: address(this).balance}("");
        assert(sent);
    }

    function share(uint256 parts) external view returns (uint256) {
        console.log("parts:", parts);
        return address(this).balance / parts;
    }
}
