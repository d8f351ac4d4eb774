// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice Squares elements of KoalaBear's quintic extension, and remembers the last result.
contract Squares {
    address private constant EXT5_SQUARE = address(0x0502);

    bytes32 public last;

    event Squared(address indexed sender, bytes32 indexed element, bytes32 result);

    error Refused(bytes32 element);

    function square(bytes32 element) public view returns (bytes32) {
        (bool ok, bytes memory output) = EXT5_SQUARE.staticcall{gas: 1_000_000}(abi.encode(element));
        // Where there is no precompile, the call succeeds and returns nothing.
        if (!ok || output.length != 32) revert Refused(element);
        return bytes32(output);
    }

    function store(bytes32 element) external {
        last = square(element);
        emit Squared(msg.sender, element, last);
    }
}
