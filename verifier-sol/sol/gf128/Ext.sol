// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {HAS_INV_BATCH, HAS_MUL_EACH, INV_BATCH, MUL_EACH} from "./Field.sol";
import {Precompile} from "./Precompile.sol";
import {Software} from "./Software.sol";

/// @notice An element of GF(2^128), in the low half of a word. Make one from outside data with `ExtLib.from`.
type Ext is uint256;

using ExtLib for Ext global;

Ext constant ZERO = Ext.wrap(0);
Ext constant ONE = Ext.wrap(1);

/// @notice The top half of the word is not zero.
error NonCanonical();

/// @notice Zero has no inverse.
error DivisionByZero();

/// @notice Arithmetic on single elements, with the same results with or without precompiles.
library ExtLib {
    using Precompile for uint256;

    /// @notice The element that a word encodes. Reverts unless it is below 2^128.
    function from(bytes32 word) internal pure returns (Ext) {
        if (word >> 128 != 0) revert NonCanonical();
        return Ext.wrap(uint256(word));
    }

    function equals(Ext a, Ext b) internal pure returns (bool) {
        return Ext.unwrap(a) == Ext.unwrap(b);
    }

    function add(Ext a, Ext b) internal pure returns (Ext) {
        return Ext.wrap(Ext.unwrap(a) ^ Ext.unwrap(b));
    }

    function sub(Ext a, Ext b) internal pure returns (Ext) {
        return add(a, b);
    }

    function mul(Ext a, Ext b) internal view returns (Ext) {
        if (!HAS_MUL_EACH) return Ext.wrap(Software.mul(Ext.unwrap(a), Ext.unwrap(b)));
        return Ext.wrap(Precompile.begin(1).put(Ext.unwrap(a)).put(Ext.unwrap(b)).run(MUL_EACH));
    }

    /// @notice ab + c.
    function mulAdd(Ext a, Ext b, Ext c) internal view returns (Ext) {
        return add(mul(a, b), c);
    }

    function square(Ext a) internal view returns (Ext) {
        return mul(a, a);
    }

    /// @notice 1 / a. Reverts if a is zero.
    function inverse(Ext a) internal view returns (Ext) {
        if (equals(a, ZERO)) revert DivisionByZero();
        if (HAS_INV_BATCH) return Ext.wrap(Precompile.begin(1).put(Ext.unwrap(a)).run(INV_BATCH));
        // It is a^(2^128 - 2), and `power` is a^(2^ones - 1).
        Ext power = a;
        for (uint256 ones = 1; ones < 127; ones = 2 * ones + 1) {
            Ext shifted = power;
            for (uint256 i = 0; i < ones; ++i) {
                shifted = square(shifted);
            }
            power = mul(square(mul(shifted, power)), a);
        }
        return square(power);
    }
}
