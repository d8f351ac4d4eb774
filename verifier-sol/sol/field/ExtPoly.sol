// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {
    HAS_LIN_PROD, HAS_POLY_EVAL, HAS_TENSOR_PROD, LIN_PROD, POLY_EVAL, TENSOR_PROD
} from "../Operations.sol";
import {Ext, ONE} from "./Ext.sol";
import {ExtArray} from "./ExtArray.sol";
import {ExtVector, LengthMismatch} from "./ExtVector.sol";
import {P} from "./Field.sol";
import {Lanes, RADIX} from "./Lanes.sol";
import {MAX_ITEMS, Precompile} from "./Precompile.sol";

/// @notice Polynomials over the extension field, with the same results with or without precompiles.
library ExtPoly {
    using ExtArray for Ext[];
    using Precompile for uint256;

    uint256 private constant MAX_TENSOR_PAIRS = 64;

    /// @notice The polynomial with these coefficients, in ascending degree, at x.
    function evaluate(Ext[] memory coefficients, Ext x) internal view returns (Ext) {
        uint256 n = coefficients.length;
        if (HAS_POLY_EVAL && n <= MAX_ITEMS) {
            return Ext.wrap(Precompile.begin(n, 0).putWords(coefficients.data(), n).putWord(Ext.unwrap(x)).run(POLY_EVAL));
        }
        uint256 scaled = Lanes.spreadScaled(x);
        uint256 value = 0;
        unchecked {
            uint256 first = coefficients.data();
            for (uint256 item = first + (n << 5); item != first;) {
                item -= 0x20;
                value = Lanes.sum(Lanes.product(scaled, value), Lanes.spread(ExtArray.load(item)));
            }
        }
        return Lanes.gather(value, 1);
    }

    /// @notice The product of (a + bx) over `terms`, which lists a, b and x for each factor.
    function linearProduct(Ext[] memory terms) internal view returns (Ext) {
        if (terms.length % 3 != 0) revert LengthMismatch();
        if (HAS_LIN_PROD && terms.length <= 3 * MAX_ITEMS) {
            return Ext.wrap(Precompile.begin(terms.length / 3, 0).putWords(terms.data(), terms.length).run(LIN_PROD));
        }
        uint256 value = Lanes.spread(ONE);
        uint256 factor = 1;
        unchecked {
            for (uint256 i = 0; i < terms.length; i += 3) {
                value = _timesLinear(value, terms.data() + (i << 5), Lanes.spreadScaled(terms.get(i + 2)));
                factor = mulmod(factor, RADIX, P);
            }
        }
        return Lanes.gather(value, factor);
    }

    /// @notice The product of (a_j + b_j x^(2^j)) over the first `n` pairs (a_j, b_j) of `pairs`.
    function tensorProduct(Ext[] memory pairs, uint256 n, Ext x) internal view returns (Ext) {
        if (n > pairs.length >> 1) revert LengthMismatch();
        if (HAS_TENSOR_PROD && n <= MAX_TENSOR_PAIRS) {
            return Ext.wrap(Precompile.begin(n, 0).putWords(pairs.data(), n << 1).putWord(Ext.unwrap(x)).run(TENSOR_PROD));
        }
        unchecked {
            if (HAS_LIN_PROD) {
                Ext[] memory terms = ExtArray.allocate(3 * n);
                for (uint256 j = 0; j < n; ++j) {
                    assembly ("memory-safe") {
                        let term := add(terms, mul(j, 0x60))
                        mcopy(add(term, 0x20), add(add(pairs, 0x20), shl(6, j)), 0x40)
                        mstore(add(term, 0x60), x)
                    }
                    x = x.square();
                }
                return linearProduct(terms);
            }
            uint256 power = Lanes.spreadScaled(x);
            uint256 value = Lanes.spread(ONE);
            uint256 factor = 1;
            for (uint256 j = 0; j < n; ++j) {
                value = _timesLinear(value, pairs.data() + (j << 6), power);
                power = Lanes.product(power, power);
                factor = mulmod(factor, RADIX, P);
            }
            return Lanes.gather(value, factor);
        }
    }

    /// @notice eq(point, i) for each corner i of the cube. The first coordinate is i's highest bit.
    function eqWeights(Ext[] memory point) internal view returns (Ext[] memory weights) {
        weights = ExtArray.allocate(1);
        weights.set(0, ONE);
        unchecked {
            for (uint256 j = point.length; j != 0;) {
                --j;
                uint256 half = weights.length;
                Ext[] memory high = half == 1 ? point.slice(j, 1) : ExtVector.scale(weights, point.get(j));
                Ext[] memory doubled = ExtArray.allocate(half << 1);
                for (uint256 i = 0; i < half; ++i) {
                    doubled.set(i, weights.get(i).sub(high.get(i)));
                }
                doubled.paste(half, high);
                weights = doubled;
            }
        }
    }

    /// @dev value (a + bx) / RADIX, with a and b at the address `pair`, and x in scaled form.
    function _timesLinear(uint256 value, uint256 pair, uint256 x) private view returns (uint256) {
        unchecked {
            uint256 slope = Lanes.product(x, Lanes.spread(ExtArray.load(pair + 0x20)));
            return Lanes.product(value, Lanes.sum(slope, Lanes.spread(ExtArray.load(pair))));
        }
    }
}
