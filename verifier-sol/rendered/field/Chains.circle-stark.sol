// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ONE} from "./Ext.sol";
import {ExtArray} from "./ExtArray.sol";

/// @notice The long runs of products behind `ExtVector` and `ExtPoly`, an element at a time.
/// @dev qm31 has no lane form: its coefficients are too many, or its prime is not 1 mod 2^24.
library Chains {
    using ExtArray for Ext[];

    function dot(Ext[] memory a, Ext[] memory b) internal view returns (Ext total) {
        for (uint256 i = 0; i < a.length; ++i) {
            total = a.get(i).mulAdd(b.get(i), total);
        }
    }

    /// @dev Writes each a[i] times `factor` to c[i].
    function scale(Ext[] memory a, Ext factor, Ext[] memory c) internal view {
        for (uint256 i = 0; i < a.length; ++i) {
            c.set(i, a.get(i).mul(factor));
        }
    }

    function horner(Ext[] memory coefficients, Ext x) internal view returns (Ext value) {
        uint256 i = coefficients.length;
        if (i == 0) return value;
        unchecked {
            for (value = coefficients.get(--i); i != 0;) {
                value = value.mulAdd(x, coefficients.get(--i));
            }
        }
    }

    /// @dev Folds neighbours by each coordinate of `point`, the last first, in place.
    function fold(Ext[] memory values, Ext[] memory point) internal view {
        unchecked {
            for (uint256 j = point.length; j != 0; --j) {
                uint256 half = values.length >> 1;
                for (uint256 i = 0; i < half; ++i) {
                    Ext low = values.get(2 * i);
                    values.set(i, point.get(j - 1).mulAdd(values.get(2 * i + 1).sub(low), low));
                }
                assembly ("memory-safe") {
                    mstore(values, half)
                }
            }
        }
    }

    /// @dev The product of (a + bx) over (a, b, x) in `terms`.
    function linearProduct(Ext[] memory terms) internal view returns (Ext value) {
        value = ONE;
        unchecked {
            for (uint256 i = 0; i < terms.length; i += 3) {
                value = value.mul(terms.get(i + 1).mulAdd(terms.get(i + 2), terms.get(i)));
            }
        }
    }

    /// @dev The product of (a + b x^(2^j)) over the first `n` pairs.
    function tensorProduct(Ext[] memory pairs, uint256 n, Ext x) internal view returns (Ext value) {
        value = ONE;
        unchecked {
            for (uint256 i = 0; i < 2 * n; i += 2) {
                if (i != 0) x = x.square();
                value = value.mul(pairs.get(i + 1).mulAdd(x, pairs.get(i)));
            }
        }
    }
}
