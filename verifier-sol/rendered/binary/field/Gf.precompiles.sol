// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// solhint-disable-next-line no-global-import
import "./Field.sol";
import {SCRATCH} from "./Memory.sol";
import {MUL_EACH, PrecompileFailed} from "./Precompile.sol";

/// @notice Products of single elements. Every argument and result has a zero top half.
/// @dev In software an operand is split into five combs, each of which keeps every fifth bit. An integer product of
/// two combs adds at most 26 ones in a place, so its carries stay in the four empty bits above, and a mask leaves the
/// parity. 25 such products make a carry-less one. Its top half h is worth h (x^7 + x^2 + x + 1).
library Gf {
    function mul(uint256 a, uint256 b) internal view returns (uint256 product) {
        bool ok;
        assembly ("memory-safe") {
            mstore(SCRATCH, or(shl(48, FIELD_ID), shl(32, 1)))
            mstore(add(SCRATCH, 0x20), or(shl(128, a), b))
            // The answer lands on `b`.
            ok := staticcall(gas(), MUL_EACH, add(SCRATCH, 24), 40, add(SCRATCH, 48), 16)
            ok := and(ok, eq(returndatasize(), 16))
            product := and(mload(add(SCRATCH, 0x20)), LOW_HALF)
        }
        if (!ok) revert PrecompileFailed();
    }

    function square(uint256 a) internal view returns (uint256 result) {
        return mul(a, a);
    }

    /// @notice `a` squared `times` times.
    function square(uint256 a, uint256 times) internal view returns (uint256) {
        unchecked {
            for (; times != 0; --times) {
                a = square(a);
            }
            return a;
        }
    }

    /// @notice a^(2^128 - 2): the inverse, or zero for zero.
    function inverse(uint256 a) internal view returns (uint256) {
        unchecked {
            // `power` is a^(2^ones - 1).
            uint256 power = a;
            for (uint256 ones = 1; ones < 127; ones = 2 * ones + 1) {
                power = mul(square(mul(square(power, ones), power)), a);
            }
            return square(power);
        }
    }
}
