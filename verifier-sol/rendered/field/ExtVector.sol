// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {
    HAS_INV_BATCH,
    HAS_MAC,
    HAS_MUL_BATCH,
    HAS_MUL_EACH,
    INV_BATCH,
    MAC,
    MUL_BATCH,
    MUL_EACH
} from "../Operations.sol";
import {Chains} from "./Chains.sol";
import {DivisionByZero, Ext, ONE} from "./Ext.sol";
import {ExtArray} from "./ExtArray.sol";
import {SCRATCH} from "./Memory.sol";
import {MAX_ITEMS, Precompile} from "./Precompile.sol";

/// @notice The lengths of the arguments do not fit each other.
error LengthMismatch();

/// @notice Arithmetic on vectors, with the same results with or without precompiles.
library ExtVector {
    using ExtArray for Ext[];
    using Precompile for uint256;

    /// @notice The sum of a[i] b[i].
    function dot(Ext[] memory a, Ext[] memory b) internal view returns (Ext) {
        uint256 n = a.length;
        if (n != b.length) revert LengthMismatch();
        if (HAS_MAC && n <= MAX_ITEMS) {
            return Ext.wrap(Precompile.begin(n, 0).putPairs(a.data(), b.data(), 0x20, n).run(MAC));
        }
        return Chains.dot(a, b);
    }

    /// @notice Each a[i] b[i].
    function mulEach(Ext[] memory a, Ext[] memory b) internal view returns (Ext[] memory c) {
        if (a.length != b.length) revert LengthMismatch();
        c = ExtArray.allocate(a.length);
        if (_multiplyByCall(a, b.data(), 0x20, c)) return c;
        for (uint256 i = 0; i < a.length; ++i) {
            c.set(i, a.get(i).mul(b.get(i)));
        }
    }

    /// @notice Each a[i] times `factor`.
    function scale(Ext[] memory a, Ext factor) internal view returns (Ext[] memory c) {
        c = ExtArray.allocate(a.length);
        ExtArray.store(SCRATCH, factor);
        if (!_multiplyByCall(a, SCRATCH, 0, c)) Chains.scale(a, factor, c);
    }

    /// @notice Each 1 / a[i], by Montgomery's trick. Reverts if one is zero.
    function inverses(Ext[] memory a) internal view returns (Ext[] memory c) {
        uint256 n = a.length;
        c = ExtArray.allocate(n);
        if (HAS_INV_BATCH && n <= MAX_ITEMS) {
            // The precompile would burn the gas, and give no reason.
            for (uint256 i = 0; i < n; ++i) {
                if (Ext.unwrap(a.get(i)) == 0) revert DivisionByZero();
            }
            Precompile.begin(n, 0).putWords(a.data(), n).run(INV_BATCH, c.data(), n);
            return c;
        }
        Ext running = ONE;
        for (uint256 i = 0; i < n; ++i) {
            c.set(i, running);
            running = running.mul(a.get(i));
        }
        running = running.inverse();
        while (n != 0) {
            --n;
            c.set(n, c.get(n).mul(running));
            running = running.mul(a.get(n));
        }
    }

    /// @dev Multiplies by the elements at the address `b`, `step` bytes apart, if one call can do that.
    function _multiplyByCall(Ext[] memory a, uint256 b, uint256 step, Ext[] memory c) private view returns (bool) {
        uint256 n = a.length;
        if (!HAS_MUL_BATCH && !(HAS_MUL_EACH && n <= MAX_ITEMS)) return false;
        uint256 cursor = HAS_MUL_BATCH ? Precompile.begin() : Precompile.begin(n, 0);
        cursor.putPairs(a.data(), b, step, n).run(HAS_MUL_BATCH ? MUL_BATCH : MUL_EACH, c.data(), n);
        return true;
    }
}
