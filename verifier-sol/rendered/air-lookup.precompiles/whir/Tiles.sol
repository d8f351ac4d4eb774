// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {MAC} from "../Operations.sol";
import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {FIELD_ID} from "../field/Field.sol";
import {MAC_INPUT} from "../field/Memory.sol";
import {PrecompileFailed} from "../field/Precompile.sol";

/// @notice Inner products of short runs of calldata with one vector of weights.
library Tiles {
    using ExtArray for Ext[];

    /// @notice For each of `count` tiles, `stride` bytes apart from the calldata address `from` on, the sum of entry times weight.
    /// @dev One MAC for each tile, which refuses an entry that is not canonical. The weights and the
    /// padding stay in place, and only the entries are copied. The numbered addresses lie in `MAC_INPUT`.
    function weigh(uint256 from, uint256 stride, uint256 count, uint256 entryDegree, Ext[] memory weights)
        internal
        view
        returns (Ext[] memory sums)
    {
        sums = ExtArray.allocate(count);
        bool ok = true;
        assembly {
            let n := mload(weights)
            mstore(MAC_INPUT, or(shl(240, FIELD_ID), shl(224, n)))
            for { let i := 0 } lt(i, n) { i := add(i, 1) } {
                mstore(add(136, shl(6, i)), 0)
                mstore(add(168, shl(6, i)), mload(add(add(weights, 0x20), shl(5, i))))
            }
            let end := add(sums, shl(5, add(count, 1)))
            switch or(shl(8, n), entryDegree)
            case 2053 {
                for { let item := add(sums, 0x20) } lt(item, end) { item := add(item, 0x20) } {
                    calldatacopy(136, from, 20)
                    calldatacopy(200, add(from, 20), 20)
                    calldatacopy(264, add(from, 40), 20)
                    calldatacopy(328, add(from, 60), 20)
                    calldatacopy(392, add(from, 80), 20)
                    calldatacopy(456, add(from, 100), 20)
                    calldatacopy(520, add(from, 120), 20)
                    calldatacopy(584, add(from, 140), 20)
                    from := add(from, stride)
                    ok := and(staticcall(gas(), MAC, MAC_INPUT, 520, item, 0x20), ok)
                    ok := and(eq(returndatasize(), 0x20), ok)
                    if iszero(ok) { break }
                }
            }
            case 4097 {
                for { let item := add(sums, 0x20) } lt(item, end) { item := add(item, 0x20) } {
                    calldatacopy(136, from, 4)
                    calldatacopy(200, add(from, 4), 4)
                    calldatacopy(264, add(from, 8), 4)
                    calldatacopy(328, add(from, 12), 4)
                    calldatacopy(392, add(from, 16), 4)
                    calldatacopy(456, add(from, 20), 4)
                    calldatacopy(520, add(from, 24), 4)
                    calldatacopy(584, add(from, 28), 4)
                    calldatacopy(648, add(from, 32), 4)
                    calldatacopy(712, add(from, 36), 4)
                    calldatacopy(776, add(from, 40), 4)
                    calldatacopy(840, add(from, 44), 4)
                    calldatacopy(904, add(from, 48), 4)
                    calldatacopy(968, add(from, 52), 4)
                    calldatacopy(1032, add(from, 56), 4)
                    calldatacopy(1096, add(from, 60), 4)
                    from := add(from, stride)
                    ok := and(staticcall(gas(), MAC, MAC_INPUT, 1032, item, 0x20), ok)
                    ok := and(eq(returndatasize(), 0x20), ok)
                    if iszero(ok) { break }
                }
            }
            case 4101 {
                for { let item := add(sums, 0x20) } lt(item, end) { item := add(item, 0x20) } {
                    calldatacopy(136, from, 20)
                    calldatacopy(200, add(from, 20), 20)
                    calldatacopy(264, add(from, 40), 20)
                    calldatacopy(328, add(from, 60), 20)
                    calldatacopy(392, add(from, 80), 20)
                    calldatacopy(456, add(from, 100), 20)
                    calldatacopy(520, add(from, 120), 20)
                    calldatacopy(584, add(from, 140), 20)
                    calldatacopy(648, add(from, 160), 20)
                    calldatacopy(712, add(from, 180), 20)
                    calldatacopy(776, add(from, 200), 20)
                    calldatacopy(840, add(from, 220), 20)
                    calldatacopy(904, add(from, 240), 20)
                    calldatacopy(968, add(from, 260), 20)
                    calldatacopy(1032, add(from, 280), 20)
                    calldatacopy(1096, add(from, 300), 20)
                    from := add(from, stride)
                    ok := and(staticcall(gas(), MAC, MAC_INPUT, 1032, item, 0x20), ok)
                    ok := and(eq(returndatasize(), 0x20), ok)
                    if iszero(ok) { break }
                }
            }
            default { ok := 0 }
        }
        if (!ok) revert PrecompileFailed();
    }
}
