// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice The calldata is not the standard ABI encoding of its arguments.
error MalformedCalldata();

/// @notice Refuses the gaps, dirty padding and trailing bytes that Solidity's decoder lets through.
library Arguments {
    /// @notice Checks that `data` is encoded at the calldata address `from`, and returns the address after it.
    function checkBytes(uint256 from, bytes calldata data) internal pure returns (uint256 next) {
        bool ok;
        assembly ("memory-safe") {
            let padding := and(sub(0, data.length), 0x1f)
            let end := add(data.offset, data.length)
            next := add(end, padding)
            ok := and(eq(data.offset, add(from, 0x20)), iszero(shr(sub(256, shl(3, padding)), calldataload(end))))
        }
        if (!ok) revert MalformedCalldata();
    }

    /// @notice Checks that the calldata ends at the address `end`.
    function checkEnd(uint256 end) internal pure {
        if (msg.data.length != end) revert MalformedCalldata();
    }
}
