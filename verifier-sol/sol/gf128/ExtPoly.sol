// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ONE} from "./Ext.sol";
import {data, ExtVector, LengthMismatch} from "./ExtVector.sol";
import {HAS_LIN_PROD, HAS_POLY_EVAL, HAS_TENSOR_PROD, LIN_PROD, POLY_EVAL, TENSOR_PROD} from "./Field.sol";
import {MAX_ITEMS, Precompile} from "./Precompile.sol";

/// @notice Polynomials over GF(2^128), with the same results with or without precompiles.
library ExtPoly {
    using Precompile for uint256;

    uint256 private constant MAX_TENSOR_PAIRS = 64;
    uint256 private constant MAX_EQ_VARIABLES = 32;

    /// @notice The polynomial with these coefficients, in ascending degree, at x.
    function evaluate(Ext[] memory coefficients, Ext x) internal view returns (Ext value) {
        uint256 n = coefficients.length;
        if (HAS_POLY_EVAL && n <= MAX_ITEMS) {
            return Ext.wrap(Precompile.begin(n).putAll(data(coefficients), n).put(Ext.unwrap(x)).run(POLY_EVAL));
        }
        while (n != 0) {
            value = value.mulAdd(x, coefficients[--n]);
        }
    }

    /// @notice The product of (a + bx) over `terms`, which lists a, b and x for each factor.
    function linearProduct(Ext[] memory terms) internal view returns (Ext product) {
        if (terms.length % 3 != 0) revert LengthMismatch();
        if (HAS_LIN_PROD && terms.length <= 3 * MAX_ITEMS) {
            return Ext.wrap(Precompile.begin(terms.length / 3).putAll(data(terms), terms.length).run(LIN_PROD));
        }
        product = ONE;
        for (uint256 i = 0; i < terms.length; i += 3) {
            product = product.mul(terms[i + 1].mulAdd(terms[i + 2], terms[i]));
        }
    }

    /// @notice The product of (a_j + b_j x^(2^j)) over the first `n` pairs (a_j, b_j) of `pairs`.
    function tensorProduct(Ext[] memory pairs, uint256 n, Ext x) internal view returns (Ext product) {
        if (n > pairs.length >> 1) revert LengthMismatch();
        if (HAS_TENSOR_PROD && n <= MAX_TENSOR_PAIRS) {
            return Ext.wrap(Precompile.begin(n).putAll(data(pairs), n << 1).put(Ext.unwrap(x)).run(TENSOR_PROD));
        }
        product = ONE;
        for (uint256 j = 0; j < n; ++j) {
            if (j != 0) x = x.square();
            product = product.mul(pairs[2 * j + 1].mulAdd(x, pairs[2 * j]));
        }
    }

    /// @notice eq(point, i) for each corner i of the cube. The first coordinate is i's highest bit.
    function eqWeights(Ext[] memory point) internal view returns (Ext[] memory weights) {
        if (point.length > MAX_EQ_VARIABLES) revert LengthMismatch();
        weights = new Ext[](1);
        weights[0] = ONE;
        for (uint256 j = 0; j < point.length; ++j) {
            Ext[] memory odd = ExtVector.scale(weights, point[j]);
            Ext[] memory next = new Ext[](2 * odd.length);
            for (uint256 i = 0; i < odd.length; ++i) {
                (next[2 * i], next[2 * i + 1]) = (weights[i].sub(odd[i]), odd[i]);
            }
            weights = next;
        }
    }
}
