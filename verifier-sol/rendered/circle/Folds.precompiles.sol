// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {MAT_VEC} from "../Operations.sol";
import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {EACH_P, ELEMENT_MASK, P} from "../field/Field.sol";
import {Precompile} from "../field/Precompile.sol";
import {Transcript} from "../proof/Transcript.sol";
import {RECORD_BYTES, RECORD_HEADER, SLOT_BYTES} from "./Layers.sol";

/// @notice What the folds keep for each distinct query.
struct Queried {
    uint256[] leaves;
    // As in `QueryPoints`.
    uint256 inverses;
    // From `Layers.allocate`.
    uint256 records;
}

/// @notice One fold of circle FRI, at all queries.
/// @dev A value v at the coordinate c and its partner w at -c fold to (v + w + β(v - w) / c) / 2.
library Folds {
    /// @notice Reads each query's partner in layer `k`, records the hash of their pair, and replaces `values` by
    /// their folds. Reverts unless every partner is canonical.
    function fold(Transcript memory t, Ext[] memory values, Queried memory queried, uint256 k, Ext beta) internal view {
        unchecked {
            uint256 partners = t.cursor;
            t.cursor = partners + (values.length << 4);
            // A row is the pair and (v - w) / c, all three weighted by a half, and the last by β too.
            uint256 cursor = Precompile.begin(3, 0);
            assembly ("memory-safe") {
                mstore(cursor, shl(254, 1))
                mstore(add(cursor, 0x20), shl(254, 1))
                // Halving modulo 2^31 - 1 rotates the bits.
                let odd := and(beta, shl(128, 0x00000001000000010000000100000001))
                mstore(add(cursor, 0x40), or(shr(1, xor(beta, odd)), shl(30, odd)))
            }
            cursor = _pair(values, queried, k, partners, cursor + 0x60);
            Precompile.run(cursor, MAT_VEC, ExtArray.data(values), values.length);
        }
    }

    /// @dev Writes the rows from `row` on, and returns their end.
    function _pair(Ext[] memory values, Queried memory queried, uint256 k, uint256 partner, uint256 row)
        private
        pure
        returns (uint256 end)
    {
        assembly ("memory-safe") {
            let inverse := add(mload(add(queried, 0x20)), shl(5, k))
            let digest := add(add(mload(add(queried, 0x40)), RECORD_HEADER), mul(k, SLOT_BYTES))
            // From here on `queried` is the distance from a value to its leaf, so that one cursor serves both.
            queried := sub(mload(queried), values)
            for { end := add(row, mul(mload(values), 0x30)) } lt(row, end) { row := add(row, 0x30) } {
                values := add(values, 0x20)
                let v := mload(values)
                let w := and(calldataload(partner), ELEMENT_MASK)
                let scalar := and(shl(7, shr(k, mload(add(values, queried)))), 128)
                mstore(row, or(shr(scalar, v), shr(xor(scalar, 128), w)))
                mstore(digest, keccak256(row, 0x20))
                // `scalar` was the shift that orders the pair. To save a variable it now holds one over the coordinate.
                scalar := mload(inverse)
                // The value is used up, so `v` takes the difference.
                v := sub(add(v, EACH_P), w)
                mstore(
                    add(row, 0x20),
                    or(
                        mulmod(and(v, shl(224, 0xffffffff)), scalar, shl(224, P)),
                        or(
                            mulmod(and(v, shl(192, 0xffffffff)), scalar, shl(192, P)),
                            or(
                                mulmod(and(v, shl(160, 0xffffffff)), scalar, shl(160, P)),
                                mulmod(and(v, shl(128, 0xffffffff)), scalar, shl(128, P))
                            )
                        )
                    )
                )
                partner := add(partner, 0x10)
                digest := add(digest, RECORD_BYTES)
                inverse := add(inverse, 512)
            }
        }
    }
}
