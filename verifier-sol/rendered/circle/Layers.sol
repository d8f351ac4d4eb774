// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {FREE_POINTER} from "../field/Memory.sol";
import {WrongRoot} from "../proof/Merkle.sol";
import {DIGEST_BYTES, DIGEST_MASK} from "../proof/Protocol.sol";
import {Transcript} from "../proof/Transcript.sol";
import {DEPTH, LOG_ROWS} from "./Parameters.sol";

/// @notice Two queries that have folded into the same pair give it different values.
error ConflictingPairs();

// A query's record: while it is parked, the level and address of the one parked before; then a slot for each layer.
uint256 constant RECORD_HEADER = 64;
uint256 constant SLOT_BYTES = 57;
uint256 constant RECORD_BYTES = 976;

/// @notice Checks the trees of all FRI layers in one climb.
/// @dev Layer k's leaves lie at level k + 1 of the trace's tree, and from there its paths are the trace's.
/// So one choice of side serves a step in every tree. The order is `Merkle`'s: a query climbs until its
/// sibling holds the next query, and is parked for that one to take.
library Layers {
    /// @dev The first layer's running digest. It lies in `LAYER_DIGESTS`, as do all numbered addresses here.
    uint256 private constant RUNNING = 160;

    /// @notice Memory for `count` records, whose slots the caller must fill with the hashes of the pairs.
    function allocate(uint256 count) internal pure returns (uint256 records) {
        assembly ("memory-safe") {
            records := mload(FREE_POINTER)
            mstore(FREE_POINTER, add(records, and(add(mul(count, RECORD_BYTES), 0x1f), not(0x1f))))
        }
    }

    /// @notice Reads the siblings, and reverts unless each layer holds every query's pair under its root.
    /// @param leaves The distinct queries, ascending, with one of the `records` each.
    /// @custom:phase merkle
    function check(Transcript memory t, bytes32[LOG_ROWS] memory roots, uint256[] memory leaves, uint256 records)
        internal
        pure
    {
        (uint256 end, uint256 conflicts) = _climb(leaves, records, t.cursor);
        if (conflicts != 0) revert ConflictingPairs();
        t.cursor = end;
        uint256 faults;
        assembly {
            for { let k := 0 } lt(k, LOG_ROWS) { k := add(k, 1) } {
                faults := or(faults, xor(mload(add(RUNNING, mul(k, SLOT_BYTES))), mload(add(roots, shl(5, k)))))
            }
        }
        if (faults & DIGEST_MASK != 0) revert WrongRoot();
    }

    /// @dev Leaves the roots in the running slots.
    function _climb(uint256[] memory leaves, uint256 record, uint256 cursor)
        private
        pure
        returns (uint256, uint256 conflicts)
    {
        assembly {
            let parked := 0
            let parkedLevel := 0
            for { let last := add(leaves, shl(5, mload(leaves))) } lt(leaves, last) {
                record := add(record, RECORD_BYTES)
            } {
                leaves := add(leaves, 0x20)
                let apart := shl(DEPTH, 1)
                if lt(leaves, last) { apart := xor(mload(leaves), mload(add(leaves, 0x20))) }
                mcopy(RUNNING, add(record, RECORD_HEADER), 912)

                // No layer reaches down to level 0.
                let level := gt(apart, 1)
                for {} shr(level, shr(1, apart)) { level := add(level, 1) } {
                    if iszero(and(shr(level, mload(leaves)), 1)) {
                        mstore(185, calldataload(cursor))
                        mstore(160, keccak256(160, 50))
                        cursor := add(cursor, 25)
                        switch gt(level, 8)
                        case 0 {
                            switch gt(level, 4)
                            case 0 {
                                switch gt(level, 2)
                                case 0 {
                                    if gt(level, 1) {
                                        mstore(242, calldataload(cursor))
                                        mstore(217, keccak256(217, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                                default {
                                    mstore(242, calldataload(cursor))
                                    mstore(217, keccak256(217, 50))
                                    mstore(299, calldataload(add(cursor, 25)))
                                    mstore(274, keccak256(274, 50))
                                    cursor := add(cursor, 50)
                                    if gt(level, 3) {
                                        mstore(356, calldataload(cursor))
                                        mstore(331, keccak256(331, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                            }
                            default {
                                mstore(242, calldataload(cursor))
                                mstore(217, keccak256(217, 50))
                                mstore(299, calldataload(add(cursor, 25)))
                                mstore(274, keccak256(274, 50))
                                mstore(356, calldataload(add(cursor, 50)))
                                mstore(331, keccak256(331, 50))
                                mstore(413, calldataload(add(cursor, 75)))
                                mstore(388, keccak256(388, 50))
                                cursor := add(cursor, 100)
                                switch gt(level, 6)
                                case 0 {
                                    if gt(level, 5) {
                                        mstore(470, calldataload(cursor))
                                        mstore(445, keccak256(445, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                                default {
                                    mstore(470, calldataload(cursor))
                                    mstore(445, keccak256(445, 50))
                                    mstore(527, calldataload(add(cursor, 25)))
                                    mstore(502, keccak256(502, 50))
                                    cursor := add(cursor, 50)
                                    if gt(level, 7) {
                                        mstore(584, calldataload(cursor))
                                        mstore(559, keccak256(559, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                            }
                        }
                        default {
                            mstore(242, calldataload(cursor))
                            mstore(217, keccak256(217, 50))
                            mstore(299, calldataload(add(cursor, 25)))
                            mstore(274, keccak256(274, 50))
                            mstore(356, calldataload(add(cursor, 50)))
                            mstore(331, keccak256(331, 50))
                            mstore(413, calldataload(add(cursor, 75)))
                            mstore(388, keccak256(388, 50))
                            mstore(470, calldataload(add(cursor, 100)))
                            mstore(445, keccak256(445, 50))
                            mstore(527, calldataload(add(cursor, 125)))
                            mstore(502, keccak256(502, 50))
                            mstore(584, calldataload(add(cursor, 150)))
                            mstore(559, keccak256(559, 50))
                            mstore(641, calldataload(add(cursor, 175)))
                            mstore(616, keccak256(616, 50))
                            cursor := add(cursor, 200)
                            switch gt(level, 12)
                            case 0 {
                                switch gt(level, 10)
                                case 0 {
                                    if gt(level, 9) {
                                        mstore(698, calldataload(cursor))
                                        mstore(673, keccak256(673, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                                default {
                                    mstore(698, calldataload(cursor))
                                    mstore(673, keccak256(673, 50))
                                    mstore(755, calldataload(add(cursor, 25)))
                                    mstore(730, keccak256(730, 50))
                                    cursor := add(cursor, 50)
                                    if gt(level, 11) {
                                        mstore(812, calldataload(cursor))
                                        mstore(787, keccak256(787, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                            }
                            default {
                                mstore(698, calldataload(cursor))
                                mstore(673, keccak256(673, 50))
                                mstore(755, calldataload(add(cursor, 25)))
                                mstore(730, keccak256(730, 50))
                                mstore(812, calldataload(add(cursor, 50)))
                                mstore(787, keccak256(787, 50))
                                mstore(869, calldataload(add(cursor, 75)))
                                mstore(844, keccak256(844, 50))
                                cursor := add(cursor, 100)
                                switch gt(level, 14)
                                case 0 {
                                    if gt(level, 13) {
                                        mstore(926, calldataload(cursor))
                                        mstore(901, keccak256(901, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                                default {
                                    mstore(926, calldataload(cursor))
                                    mstore(901, keccak256(901, 50))
                                    mstore(983, calldataload(add(cursor, 25)))
                                    mstore(958, keccak256(958, 50))
                                    cursor := add(cursor, 50)
                                    if gt(level, 15) {
                                        mstore(1040, calldataload(cursor))
                                        mstore(1015, keccak256(1015, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                            }
                        }
                        continue
                    }
                    if sub(level, parkedLevel) {
                        mstore(128, calldataload(sub(cursor, 7)))
                        mstore(160, keccak256(135, 50))
                        cursor := add(cursor, 25)
                        switch gt(level, 8)
                        case 0 {
                            switch gt(level, 4)
                            case 0 {
                                switch gt(level, 2)
                                case 0 {
                                    if gt(level, 1) {
                                        mstore(185, calldataload(sub(cursor, 7)))
                                        mstore(217, keccak256(192, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                                default {
                                    mstore(185, calldataload(sub(cursor, 7)))
                                    mstore(217, keccak256(192, 50))
                                    mstore(242, calldataload(add(cursor, 18)))
                                    mstore(274, keccak256(249, 50))
                                    cursor := add(cursor, 50)
                                    if gt(level, 3) {
                                        mstore(299, calldataload(sub(cursor, 7)))
                                        mstore(331, keccak256(306, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                            }
                            default {
                                mstore(185, calldataload(sub(cursor, 7)))
                                mstore(217, keccak256(192, 50))
                                mstore(242, calldataload(add(cursor, 18)))
                                mstore(274, keccak256(249, 50))
                                mstore(299, calldataload(add(cursor, 43)))
                                mstore(331, keccak256(306, 50))
                                mstore(356, calldataload(add(cursor, 68)))
                                mstore(388, keccak256(363, 50))
                                cursor := add(cursor, 100)
                                switch gt(level, 6)
                                case 0 {
                                    if gt(level, 5) {
                                        mstore(413, calldataload(sub(cursor, 7)))
                                        mstore(445, keccak256(420, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                                default {
                                    mstore(413, calldataload(sub(cursor, 7)))
                                    mstore(445, keccak256(420, 50))
                                    mstore(470, calldataload(add(cursor, 18)))
                                    mstore(502, keccak256(477, 50))
                                    cursor := add(cursor, 50)
                                    if gt(level, 7) {
                                        mstore(527, calldataload(sub(cursor, 7)))
                                        mstore(559, keccak256(534, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                            }
                        }
                        default {
                            mstore(185, calldataload(sub(cursor, 7)))
                            mstore(217, keccak256(192, 50))
                            mstore(242, calldataload(add(cursor, 18)))
                            mstore(274, keccak256(249, 50))
                            mstore(299, calldataload(add(cursor, 43)))
                            mstore(331, keccak256(306, 50))
                            mstore(356, calldataload(add(cursor, 68)))
                            mstore(388, keccak256(363, 50))
                            mstore(413, calldataload(add(cursor, 93)))
                            mstore(445, keccak256(420, 50))
                            mstore(470, calldataload(add(cursor, 118)))
                            mstore(502, keccak256(477, 50))
                            mstore(527, calldataload(add(cursor, 143)))
                            mstore(559, keccak256(534, 50))
                            mstore(584, calldataload(add(cursor, 168)))
                            mstore(616, keccak256(591, 50))
                            cursor := add(cursor, 200)
                            switch gt(level, 12)
                            case 0 {
                                switch gt(level, 10)
                                case 0 {
                                    if gt(level, 9) {
                                        mstore(641, calldataload(sub(cursor, 7)))
                                        mstore(673, keccak256(648, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                                default {
                                    mstore(641, calldataload(sub(cursor, 7)))
                                    mstore(673, keccak256(648, 50))
                                    mstore(698, calldataload(add(cursor, 18)))
                                    mstore(730, keccak256(705, 50))
                                    cursor := add(cursor, 50)
                                    if gt(level, 11) {
                                        mstore(755, calldataload(sub(cursor, 7)))
                                        mstore(787, keccak256(762, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                            }
                            default {
                                mstore(641, calldataload(sub(cursor, 7)))
                                mstore(673, keccak256(648, 50))
                                mstore(698, calldataload(add(cursor, 18)))
                                mstore(730, keccak256(705, 50))
                                mstore(755, calldataload(add(cursor, 43)))
                                mstore(787, keccak256(762, 50))
                                mstore(812, calldataload(add(cursor, 68)))
                                mstore(844, keccak256(819, 50))
                                cursor := add(cursor, 100)
                                switch gt(level, 14)
                                case 0 {
                                    if gt(level, 13) {
                                        mstore(869, calldataload(sub(cursor, 7)))
                                        mstore(901, keccak256(876, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                                default {
                                    mstore(869, calldataload(sub(cursor, 7)))
                                    mstore(901, keccak256(876, 50))
                                    mstore(926, calldataload(add(cursor, 18)))
                                    mstore(958, keccak256(933, 50))
                                    cursor := add(cursor, 50)
                                    if gt(level, 15) {
                                        mstore(983, calldataload(sub(cursor, 7)))
                                        mstore(1015, keccak256(990, 50))
                                        cursor := add(cursor, 25)
                                    }
                                }
                            }
                        }
                        continue
                    }
                    // Each read ends with the parked digest, so that it lands just before the running one.
                    switch lt(level, LOG_ROWS)
                    case 0 {
                        mstore(128, mload(add(parked, 57)))
                        mstore(160, keccak256(135, 50))
                        mstore(185, mload(add(parked, 114)))
                        mstore(217, keccak256(192, 50))
                        mstore(242, mload(add(parked, 171)))
                        mstore(274, keccak256(249, 50))
                        mstore(299, mload(add(parked, 228)))
                        mstore(331, keccak256(306, 50))
                        mstore(356, mload(add(parked, 285)))
                        mstore(388, keccak256(363, 50))
                        mstore(413, mload(add(parked, 342)))
                        mstore(445, keccak256(420, 50))
                        mstore(470, mload(add(parked, 399)))
                        mstore(502, keccak256(477, 50))
                        mstore(527, mload(add(parked, 456)))
                        mstore(559, keccak256(534, 50))
                        mstore(584, mload(add(parked, 513)))
                        mstore(616, keccak256(591, 50))
                        mstore(641, mload(add(parked, 570)))
                        mstore(673, keccak256(648, 50))
                        mstore(698, mload(add(parked, 627)))
                        mstore(730, keccak256(705, 50))
                        mstore(755, mload(add(parked, 684)))
                        mstore(787, keccak256(762, 50))
                        mstore(812, mload(add(parked, 741)))
                        mstore(844, keccak256(819, 50))
                        mstore(869, mload(add(parked, 798)))
                        mstore(901, keccak256(876, 50))
                        mstore(926, mload(add(parked, 855)))
                        mstore(958, keccak256(933, 50))
                        mstore(983, mload(add(parked, 912)))
                        mstore(1015, keccak256(990, 50))
                    }
                    default {
                        for { let offset := mul(level, SLOT_BYTES) } offset {} {
                            offset := sub(offset, SLOT_BYTES)
                            mstore(add(offset, 128), mload(add(add(parked, offset), 57)))
                            mstore(add(offset, RUNNING), keccak256(add(offset, 135), 50))
                        }
                    }
                    parkedLevel := mload(parked)
                    parked := mload(add(parked, 0x20))
                }

                // In the layers that start higher up, the next query has the same leaf, and answers for both.
                for { let k := level } lt(k, LOG_ROWS) { k := add(k, 1) } {
                    let own := add(add(record, RECORD_HEADER), mul(k, SLOT_BYTES))
                    conflicts := or(conflicts, xor(mload(own), mload(add(own, RECORD_BYTES))))
                }
                if level {
                    mstore(record, parkedLevel)
                    mstore(add(record, 0x20), parked)
                    mcopy(add(record, RECORD_HEADER), RUNNING, 912)
                    parked := record
                    parkedLevel := level
                }
            }
        }
        return (cursor, conflicts);
    }
}
