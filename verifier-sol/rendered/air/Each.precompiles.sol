// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {MUL_EACH, POLY_EVAL} from "../Operations.sol";
import {Ext, ONE} from "../field/Ext.sol";
import {EACH_BIAS, EACH_P, EACH_TOP, Field, P} from "../field/Field.sol";
import {Precompile} from "../field/Precompile.sol";

/// @notice The steps of a program that work item by item.
/// @dev All arguments are memory addresses. An item at `cursor` is two slots (2 bytes each), or a base-field constant (4)
/// and a slot. The results go from `out` up to `end`, where no operand lies.
library Each {
    using Precompile for uint256;

    /// @dev `ExtLib.add`, without its call.
    function add(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal pure {
        assembly ("memory-safe") {
            for {} lt(out, end) { out := add(out, 0x20) } {
                let item := mload(cursor)
                let c :=
                    add(
                        mload(add(slots, and(shr(235, item), 0x1fffe0))),
                        mload(add(slots, and(shr(219, item), 0x1fffe0)))
                    )
                mstore(out, sub(c, mul(shr(31, and(add(c, EACH_BIAS), EACH_TOP)), P)))
                cursor := add(cursor, 4)
            }
        }
    }

    /// @dev `ExtLib.sub`, without its call.
    function sub(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal pure {
        assembly ("memory-safe") {
            for {} lt(out, end) { out := add(out, 0x20) } {
                let item := mload(cursor)
                let c :=
                    sub(
                        add(mload(add(slots, and(shr(235, item), 0x1fffe0))), EACH_P),
                        mload(add(slots, and(shr(219, item), 0x1fffe0)))
                    )
                mstore(out, sub(c, mul(shr(31, and(add(c, EACH_BIAS), EACH_TOP)), P)))
                cursor := add(cursor, 4)
            }
        }
    }

    function mul(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal view {
        unchecked {
            // From here on `end` is the number of results, which saves a variable.
            end = (end - out) >> 5;
        }
        uint256 pair = Precompile.begin(end, 0);
        assembly ("memory-safe") {
            for { let last := add(cursor, shl(2, end)) } lt(cursor, last) { cursor := add(cursor, 4) } {
                let item := mload(cursor)
                mstore(pair, mload(add(slots, and(shr(235, item), 0x1fffe0))))
                mstore(add(pair, 0x20), mload(add(slots, and(shr(219, item), 0x1fffe0))))
                pair := add(pair, 0x40)
            }
        }
        pair.run(MUL_EACH, out, end);
    }

    /// @notice Each slot plus its constant.
    function shift(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal pure {
        assembly ("memory-safe") {
            for {} lt(out, end) { out := add(out, 0x20) } {
                let item := mload(cursor)
                // The constant coefficient is the top one, so this modulus leaves the others alone.
                mstore(
                    out,
                    addmod(
                        mload(add(slots, and(shr(203, item), 0x1fffe0))),
                        and(item, shl(224, 0xffffffff)),
                        shl(224, P)
                    )
                )
                cursor := add(cursor, 6)
            }
        }
    }

    /// @notice Each slot times its constant.
    function scale(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal pure {
        while (out < end) {
            uint256 a;
            uint256 factor;
            assembly ("memory-safe") {
                let item := mload(cursor)
                a := mload(add(slots, and(shr(203, item), 0x1fffe0)))
                factor := shr(224, item)
            }
            a = Field.mulBase(a, factor);
            assembly ("memory-safe") {
                mstore(out, a)
                out := add(out, 0x20)
                cursor := add(cursor, 6)
            }
        }
    }

    /// @notice The cube of each slot plus its constant.
    function cube(uint256 slots, uint256 cursor, uint256 out, uint256 end) internal view {
        unchecked {
            uint256 points = Precompile.begin(4, 0).putWord(0).putWord(0).putWord(0).putWord(Ext.unwrap(ONE));
            uint256 last = points + end - out;
            shift(slots, cursor, points, last);
            last.run(POLY_EVAL, out, (end - out) >> 5);
        }
    }
}
