// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {HAS_LIN_PROD, HAS_MAC} from "../Operations.sol";
import {Ext, ONE, ZERO} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ExtPoly} from "../field/ExtPoly.sol";
import {Transcript} from "../proof/Transcript.sol";
import {Inputs} from "./Inputs.sol";
import {LOOKUP_LAYERS} from "./Statement.sol";
import {Sumcheck} from "./Sumcheck.sol";

/// @notice The sum of the lookups' fractions has a denominator of zero.
error ZeroDenominator();

/// @notice The lookups do not cancel, or a layer of their sum is not the sum of the one below.
error WrongLookups();

/// @notice A claim on the numerators and the denominators of one layer.
struct Fraction {
    Ext[] point;
    Ext numerator;
    Ext denominator;
}

/// @notice LogUp by GKR: the sum of count / fingerprint over all tuples is zero. It is added up in a tree, and a
/// sumcheck takes a claim on each layer to the one below.
library Lookups {
    using ExtArray for Ext[];

    /// @notice Returns the point on the leaves, and the sum that the zerocheck must find there in the traces.
    /// @custom:phase lookups
    function run(Transcript memory t, Inputs memory inputs) internal view returns (Ext[] memory, Ext) {
        // The two challenges of the fingerprints.
        inputs.put(t.drawElement());
        inputs.put(t.drawElement());
        // With a denominator of zero, any sum would have the numerator zero.
        Fraction memory claim = Fraction(ExtArray.allocate(0), ZERO, t.readElement());
        if (claim.denominator.equals(ZERO)) revert ZeroDenominator();
        for (uint256 layer = 0; layer < LOOKUP_LAYERS; ++layer) {
            _descend(t, claim);
        }
        // The padding is 0 / 1, so it drops out of this combination.
        return (claim.point, inputs.put(t.drawElement()).mulAdd(claim.denominator.sub(ONE), claim.numerator));
    }

    function _descend(Transcript memory t, Fraction memory claim) private view {
        Ext lambda = t.drawElement();
        Ext[] memory point = ExtArray.allocate(claim.point.length + 1);
        Ext end = Sumcheck.run(t, lambda.mulAdd(claim.denominator, claim.numerator), 3, true, point, 1);

        Ext n0 = t.readElement();
        Ext d0 = t.readElement();
        Ext n1 = t.readElement();
        Ext d1 = t.readElement();
        Ext sum = d0.mulAdd(lambda.mulAdd(d1, n1), d1.mul(n0));
        if (!end.equals(sum.mul(_equality(claim.point, point)))) revert WrongLookups();

        Ext branch = Sumcheck.drawNonzero(t);
        point.set(0, branch);
        claim.point = point;
        claim.numerator = branch.mulAdd(n1.sub(n0), n0);
        claim.denominator = branch.mulAdd(d1.sub(d0), d0);
    }

    /// @dev eq(a, b) for the items of b after the first: the product of (1 - a) + (2a - 1) b.
    function _equality(Ext[] memory a, Ext[] memory b) private view returns (Ext product) {
        unchecked {
            if (HAS_MAC && !HAS_LIN_PROD) {
                product = ONE;
                for (uint256 i = 0; i < a.length; ++i) {
                    Ext complement = ONE.sub(a.get(i));
                    product = product.mul(b.get(i + 1).mulAdd(a.get(i).sub(complement), complement));
                }
                return product;
            }
            Ext[] memory terms = ExtArray.allocate(3 * a.length);
            for (uint256 i = 0; i < a.length; ++i) {
                Ext complement = ONE.sub(a.get(i));
                terms.set(3 * i, complement);
                terms.set(3 * i + 1, a.get(i).sub(complement));
                terms.set(3 * i + 2, b.get(i + 1));
            }
            return ExtPoly.linearProduct(terms);
        }
    }
}
