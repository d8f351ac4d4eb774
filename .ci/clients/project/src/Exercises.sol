// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice Each function takes a path on which nodes can disagree about gas or results.
contract Exercises {
    mapping(uint256 key => uint256 value) public slots;

    event Written(uint256 indexed key, uint256 indexed value, bytes padding);

    error Custom(uint256 value);

    receive() external payable {}

    /// @dev Writing zero earns a refund.
    function write(uint256 key, uint256 value) public returns (uint256 old) {
        (old, slots[key]) = (slots[key], value);
        emit Written(key, value, new bytes(key));
    }

    /// @dev Each level holds back a 64th of its gas.
    function nest(uint256 depth, uint256 value) external returns (uint256) {
        return depth == 0 ? write(0, value) : this.nest(depth - 1, value);
    }

    function fail(uint256 how, uint256 value) external returns (uint256) {
        write(how, value);
        // solhint-disable-next-line gas-custom-errors
        if (how % 3 == 0) revert("as asked");
        if (how % 3 == 1) revert Custom(value);
        return value / (how - how);
    }

    function recover(uint256 how, uint256 value) external returns (bytes memory reason) {
        try this.fail(how, value) {
            reason = "";
        } catch (bytes memory caught) {
            reason = caught;
        }
    }

    /// @dev The child destroys itself in its constructor, and leaves its value to the sender.
    function spawn(uint256 salt, uint256 value) external payable returns (address child) {
        bytes32 initcode = hex"33ff";
        assembly ("memory-safe") {
            mstore(0, initcode)
            child := create2(callvalue(), 0, 2, add(salt, value))
        }
    }

    function digest(uint256 length, uint256 value) external view returns (bytes32) {
        bool linked = blockhash(block.number - 1) != 0;
        return sha256(abi.encode(new bytes(length * 100), value, linked, block.chainid));
    }
}
