// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {MUL_EACH} from "../Operations.sol";
import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ExtPoly} from "../field/ExtPoly.sol";
import {Precompile} from "../field/Precompile.sol";
import {VARIABLES} from "./Schedule.sol";

/// @notice The weights of points and samples: the product of a + bx over a point's coordinates x.
library Equality {
    using ExtArray for Ext[];
    using Precompile for uint256;

    /// @notice The weight of the out-of-domain sample z in the last `n` variables. Its point is (.., z^4, z^2, z).
    /// @dev Through `ExtPoly`, a software build would carry a kernel that it never runs.
    function weight(Ext[] memory pairs, uint256 n, Ext z) internal view returns (Ext) {
        return ExtPoly.tensorProduct(pairs, n, z);
    }

    /// @notice The weight of each point.
    /// @param pairs Each a and b, from the last coordinate back.
    /// @param coordinates Those of each point in turn.
    function weights(Ext[] memory pairs, Ext[] memory coordinates) internal view returns (Ext[] memory values) {
        unchecked {
            values = ExtArray.allocate(coordinates.length / VARIABLES);
            Ext[] memory factors = ExtArray.allocate(VARIABLES);
            for (uint256 i = 0; i < values.length; ++i) {
                uint256 cursor = Precompile.begin(VARIABLES, 0);
                assembly ("memory-safe") {
                    for { let pair := add(pairs, shl(6, VARIABLES)) } gt(pair, pairs) { pair := sub(pair, 0x40) } {
                        coordinates := add(coordinates, 0x20)
                        mstore(cursor, mload(pair))
                        mstore(add(cursor, 0x20), mload(coordinates))
                        cursor := add(cursor, 0x40)
                    }
                }
                cursor.run(MUL_EACH, factors.data(), VARIABLES);
                for (uint256 j = 0; j < VARIABLES; ++j) {
                    factors.set(j, factors.get(j).add(pairs.get(2 * (VARIABLES - 1 - j))));
                }
                // Each call multiplies neighbours, and leaves an odd first factor where it is.
                for (uint256 n = VARIABLES; n > 1; n -= n >> 1) {
                    uint256 first = factors.data() + ((n & 1) << 5);
                    Precompile.begin(n >> 1, 0).putWords(first, n & ~uint256(1)).run(MUL_EACH, first, n >> 1);
                }
                values.set(i, factors.get(0));
            }
        }
    }
}
