// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {FREE_POINTER} from "../field/Memory.sol";

/// @notice Puts drawn indices in the order in which a proof sends their rows.
library Queries {
    /// @notice Sorts fewer than 2^16 indices of `depth` bits.
    /// @return leaves The distinct indices, ascending.
    /// @return slots For each draw, the place of its index in `leaves`.
    /// @dev The indices are uniform, so each lands near its sorted place in a table half as large again.
    /// A collision pushes the larger index on. Keys are inverted so that an empty cell sorts last.
    /// @custom:phase sorting
    function sort(uint256[] memory indices, uint256 depth)
        internal
        pure
        returns (uint256[] memory leaves, uint256[] memory slots)
    {
        assembly ("memory-safe") {
            let size := shl(5, mload(indices))
            slots := mload(FREE_POINTER)
            mstore(slots, mload(indices))
            leaves := add(add(slots, 0x20), size)
            let table := add(add(leaves, 0x20), size)
            mstore(FREE_POINTER, table)

            let cells := add(size, shr(1, size))
            calldatacopy(table, calldatasize(), add(cells, size))
            for { let draw := size } draw { draw := sub(draw, 0x20) } {
                let key := mload(add(indices, draw))
                let cell := add(table, and(shr(depth, mul(key, cells)), not(0x1f)))
                // From here on `key` is the entry in hand: the index above its draw, inverted.
                for { key := not(or(shl(32, key), draw)) } mload(cell) { cell := add(cell, 0x20) } {
                    let held := mload(cell)
                    if lt(held, key) {
                        mstore(cell, key)
                        key := held
                    }
                }
                mstore(cell, key)
            }

            // The length word stands for the leaf before the first, and equals no index.
            mstore(leaves, not(0))
            let last := leaves
            for {} size { size := sub(size, 0x20) } {
                for {} iszero(mload(table)) {} { table := add(table, 0x20) }
                let key := not(mload(table))
                last := add(last, shl(5, iszero(eq(mload(last), shr(32, key)))))
                mstore(last, shr(32, key))
                mstore(add(slots, and(key, 0xffffffff)), sub(shr(5, sub(last, leaves)), 1))
                table := add(table, 0x20)
            }
            mstore(leaves, shr(5, sub(last, leaves)))
        }
    }
}
