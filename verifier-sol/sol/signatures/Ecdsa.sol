// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice Checks a committee's ECDSA signatures as cheaply as we know how, for the report to compare with.
contract Ecdsa {
    /// @notice Whether `threshold` members signed `message`.
    /// @param committee The hash of the members' addresses, one word each, so that none is read from storage.
    /// They must be distinct, and none may be zero.
    /// @param members For each in turn, a signature of 64 bytes (EIP-2098), or else a zero word and the address.
    function verify(bytes32 message, bytes32 committee, uint256 threshold, bytes32[2][] calldata members)
        external
        view
        returns (bool)
    {
        assembly {
            // The input of ecrecover is at 0, and the addresses follow. One that is not recovered stays zero.
            mstore(0, message)
            let absent := 0
            let out := 0x80
            let end := add(members.offset, shl(6, members.length))
            for { let entry := members.offset } lt(entry, end) { entry := add(entry, 0x40) } {
                let second := calldataload(add(entry, 0x20))
                switch calldataload(entry)
                case 0 {
                    mstore(out, second)
                    absent := add(absent, 1)
                }
                default {
                    mstore(0x20, add(27, shr(255, second)))
                    mstore(0x40, calldataload(entry))
                    mstore(0x60, shr(1, shl(1, second)))
                    pop(staticcall(gas(), 1, 0, 0x80, out, 0x20))
                }
                out := add(out, 0x20)
            }
            let same := eq(keccak256(0x80, sub(out, 0x80)), committee)
            mstore(0, and(same, iszero(lt(sub(members.length, absent), threshold))))
            return(0, 0x20)
        }
    }
}
