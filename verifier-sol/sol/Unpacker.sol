// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice Stands before a verifier, and takes its calldata with 31 bytes for each eight 31-bit values.
/// @dev The calldata is segments. Each has a count of plain bytes and a count of packed words, in two bytes each,
/// then those bytes, then those words. A packed word lacks its last byte, whose bit i is the top bit of the lane
/// that is i lanes from the right. The verifier checks the unpacked call as it checks any other.
contract Unpacker {
    address private immutable VERIFIER;

    uint256 private constant ONES = 0x0000000100000001000000010000000100000001000000010000000100000001;
    uint256 private constant VALUES = 0x7fffffff7fffffff7fffffff7fffffff7fffffff7fffffff7fffffff7fffff00;
    // The sum of 2^(248 - 31 i). A product with it has lane i's lowest bit at 248 + i, and no two terms meet.
    uint256 private constant GATHER = 0x0100000002000000040000000800000010000000200000004000000080000000;

    error NoVerifier();
    error MalformedCalldata();

    constructor(address verifier) {
        if (verifier.code.length == 0) revert NoVerifier();
        VERIFIER = verifier;
    }

    /// @notice Returns or reverts as the verifier does.
    // solhint-disable-next-line no-complex-fallback, payable-fallback
    fallback() external {
        (address verifier, bytes4 malformed) = (VERIFIER, MalformedCalldata.selector);
        // Not memory-safe: it takes all of memory, and never goes back to Solidity.
        assembly {
            let to := 0
            for { let from := 0 } lt(from, calldatasize()) {} {
                let plain := shr(240, calldataload(from))
                let words := and(shr(224, calldataload(from)), 0xffff)
                from := add(from, 4)
                let end := add(add(from, plain), mul(words, 31))
                if gt(end, calldatasize()) {
                    mstore(to, malformed)
                    revert(to, 4)
                }
                calldatacopy(to, from, plain)
                to := add(to, plain)
                for { from := add(from, plain) } lt(from, end) { from := add(from, 31) } {
                    let word := calldataload(from)
                    mstore(to, or(and(word, VALUES), shr(248, mul(and(shr(31, word), ONES), GATHER))))
                    to := add(to, 32)
                }
            }
            let success := staticcall(gas(), verifier, 0, to, 0, 0)
            returndatacopy(0, 0, returndatasize())
            if iszero(success) { revert(0, returndatasize()) }
            return(0, returndatasize())
        }
    }
}
