// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {DivisionByZero, Ext, ONE, ZERO} from "./Ext.sol";
import {HAS_INV_BATCH, HAS_MAT_VEC, HAS_MUL_EACH, INV_BATCH, MAT_VEC, MUL_EACH} from "./Field.sol";
import {MAX_ITEMS, Precompile} from "./Precompile.sol";
import {Software} from "./Software.sol";

/// @notice The lengths of the arguments do not fit each other.
error LengthMismatch();

/// @notice The memory address of an array's first item.
function data(Ext[] memory values) pure returns (uint256 pointer) {
    assembly ("memory-safe") {
        pointer := add(values, 0x20)
    }
}

/// @notice Arithmetic on vectors, with the same results with or without precompiles.
library ExtVector {
    using Precompile for uint256;

    /// @notice The sum of a[i] b[i].
    function dot(Ext[] memory a, Ext[] memory b) internal view returns (Ext) {
        uint256 n = a.length;
        if (n != b.length) revert LengthMismatch();
        if (HAS_MAT_VEC && n != 0 && n <= MAX_ITEMS) {
            return Ext.wrap(Precompile.begin(n).putAll(data(a), n).putAll(data(b), n).run(MAT_VEC));
        }
        uint256 sum;
        for (uint256 i = 0; i < n; ++i) {
            sum ^= Software.unreduced(Ext.unwrap(a[i]), Ext.unwrap(b[i]));
        }
        return Ext.wrap(Software.reduce(sum));
    }

    /// @notice Each a[i] b[i].
    function mulEach(Ext[] memory a, Ext[] memory b) internal view returns (Ext[] memory) {
        if (a.length != b.length) revert LengthMismatch();
        return _products(a, b, 1);
    }

    /// @notice Each a[i] times `factor`.
    function scale(Ext[] memory a, Ext factor) internal view returns (Ext[] memory) {
        Ext[] memory b = new Ext[](1);
        b[0] = factor;
        return _products(a, b, 0);
    }

    /// @notice Each 1 / a[i], by Montgomery's trick. Reverts if one is zero.
    function inverses(Ext[] memory a) internal view returns (Ext[] memory c) {
        uint256 n = a.length;
        c = new Ext[](n);
        if (HAS_INV_BATCH && n <= MAX_ITEMS) {
            // The precompile would burn the gas, and give no reason.
            for (uint256 i = 0; i < n; ++i) {
                if (a[i].equals(ZERO)) revert DivisionByZero();
            }
            Precompile.begin(n).putAll(data(a), n).run(INV_BATCH, data(c), n);
            return c;
        }
        Ext running = ONE;
        for (uint256 i = 0; i < n; ++i) {
            (c[i], running) = (running, running.mul(a[i]));
        }
        running = running.inverse();
        while (n != 0) {
            --n;
            (c[n], running) = (c[n].mul(running), running.mul(a[n]));
        }
    }

    /// @dev Each a[i] b[i * step].
    function _products(Ext[] memory a, Ext[] memory b, uint256 step) private view returns (Ext[] memory c) {
        uint256 n = a.length;
        c = new Ext[](n);
        if (HAS_MUL_EACH && n <= MAX_ITEMS) {
            Precompile.begin(n).putPairs(data(a), data(b), step << 5, n).run(MUL_EACH, data(c), n);
            return c;
        }
        for (uint256 i = 0; i < n; ++i) {
            c[i] = a[i].mul(b[i * step]);
        }
    }
}
