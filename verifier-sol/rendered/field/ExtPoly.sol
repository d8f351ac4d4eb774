// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {HAS_LIN_PROD, HAS_POLY_EVAL, HAS_TENSOR_PROD, LIN_PROD, POLY_EVAL, TENSOR_PROD} from "../Operations.sol";
import {Chains} from "./Chains.sol";
import {Ext, ONE} from "./Ext.sol";
import {ExtArray} from "./ExtArray.sol";
import {ExtVector, LengthMismatch} from "./ExtVector.sol";
import {EACH_BIAS, EACH_P, EACH_TOP, P} from "./Field.sol";
import {MAX_ITEMS, Precompile} from "./Precompile.sol";

/// @notice Polynomials over the extension field, with the same results with or without precompiles.
library ExtPoly {
    using ExtArray for Ext[];
    using Precompile for uint256;

    uint256 private constant MAX_TENSOR_PAIRS = 64;
    uint256 private constant MAX_EQ_VARIABLES = 32;

    /// @notice The polynomial with these coefficients, in ascending degree, at x.
    function evaluate(Ext[] memory coefficients, Ext x) internal view returns (Ext) {
        uint256 n = coefficients.length;
        if (HAS_POLY_EVAL && n <= MAX_ITEMS) {
            return
                Ext.wrap(Precompile.begin(n, 0).putWords(coefficients.data(), n).putWord(Ext.unwrap(x)).run(POLY_EVAL));
        }
        return Chains.horner(coefficients, x);
    }

    /// @notice The product of (a + bx) over `terms`, which lists a, b and x for each factor.
    function linearProduct(Ext[] memory terms) internal view returns (Ext) {
        if (terms.length % 3 != 0) revert LengthMismatch();
        if (HAS_LIN_PROD && terms.length <= 3 * MAX_ITEMS) {
            return Ext.wrap(Precompile.begin(terms.length / 3, 0).putWords(terms.data(), terms.length).run(LIN_PROD));
        }
        return Chains.linearProduct(terms);
    }

    /// @notice The product of (a_j + b_j x^(2^j)) over the first `n` pairs (a_j, b_j) of `pairs`.
    function tensorProduct(Ext[] memory pairs, uint256 n, Ext x) internal view returns (Ext) {
        if (n > pairs.length >> 1) revert LengthMismatch();
        if (HAS_TENSOR_PROD && n <= MAX_TENSOR_PAIRS) {
            return
                Ext.wrap(Precompile.begin(n, 0).putWords(pairs.data(), n << 1).putWord(Ext.unwrap(x)).run(TENSOR_PROD));
        }
        if (!HAS_LIN_PROD) return Chains.tensorProduct(pairs, n, x);
        Ext[] memory terms = ExtArray.allocate(3 * n);
        for (uint256 j = 0; j < n; ++j) {
            if (j != 0) x = x.square();
            assembly ("memory-safe") {
                let term := add(terms, mul(j, 0x60))
                mcopy(add(term, 0x20), add(add(pairs, 0x20), shl(6, j)), 0x40)
                mstore(add(term, 0x60), x)
            }
        }
        return linearProduct(terms);
    }

    /// @notice eq(point, i) for each corner i of the cube. The first coordinate is i's highest bit.
    function eqWeights(Ext[] memory point) internal view returns (Ext[] memory weights) {
        if (point.length > MAX_EQ_VARIABLES) revert LengthMismatch();
        weights = ExtArray.allocate(1 << point.length);
        weights.set(0, ONE);
        unchecked {
            for (uint256 done = 0; done < point.length; ++done) {
                uint256 half = 1 << done;
                uint256 j = point.length - 1 - done;
                Ext[] memory high =
                    done == 0 ? point.slice(j, 1) : ExtVector.scale(weights.slice(0, half), point.get(j));
                weights.paste(half, high);
                assembly ("memory-safe") {
                    // `ExtLib.sub`, without its call.
                    for { let offset := shl(5, half) } offset { offset := sub(offset, 0x20) } {
                        let low := sub(add(mload(add(weights, offset)), EACH_P), mload(add(high, offset)))
                        mstore(add(weights, offset), sub(low, mul(shr(31, and(add(low, EACH_BIAS), EACH_TOP)), P)))
                    }
                }
            }
        }
    }
}
