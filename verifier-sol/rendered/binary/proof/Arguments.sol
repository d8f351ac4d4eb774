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

    /// @notice The same for an array of words.
    function checkWords(uint256 from, bytes32[] calldata words) internal pure returns (uint256 next) {
        bool ok;
        assembly ("memory-safe") {
            ok := eq(words.offset, add(from, 0x20))
            next := add(words.offset, shl(5, words.length))
        }
        if (!ok) revert MalformedCalldata();
    }

    /// @notice Item `i` of an array, which the caller keeps in bounds.
    function word(bytes32[] calldata words, uint256 i) internal pure returns (bytes32 item) {
        assembly ("memory-safe") {
            item := calldataload(add(words.offset, shl(5, i)))
        }
    }

    /// @notice The calldata address of the first byte.
    function start(bytes calldata data) internal pure returns (uint256 from) {
        assembly ("memory-safe") {
            from := data.offset
        }
    }

    /// @notice Checks that the calldata ends at the address `end`.
    function checkEnd(uint256 end) internal pure {
        if (msg.data.length != end) revert MalformedCalldata();
    }
}
