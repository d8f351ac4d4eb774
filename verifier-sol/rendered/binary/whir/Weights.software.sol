// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Gf} from "../field/Gf.sol";
import {Products} from "../field/Products.sol";
import {Vector} from "../field/Vector.sol";
import {Domain} from "./Domain.sol";
import {ORACLES, Oracle} from "./Schedule.sol";

/// @notice What was added to the claim when an oracle came.
struct Constraint {
    Oracle oracle;
    // The challenge whose powers weigh the oracle's samples, and then the queries of the oracle before.
    uint256 challenge;
    uint256 samples;
    uint256[] indices;
}

/// @notice The weight under which the sumchecks summed, at their challenges.
/// @dev `r` has the challenges last first, so that r[j] meets x^(2^j) and W_j(x), for an oracle of any size.
library Weights {
    using Gf for uint256;
    using Vector for uint256;

    /// @notice The share of the first oracle's samples, with the powers of its challenge from 1 on.
    /// @custom:phase weights
    function ofCommitment(Constraint memory constraint, uint256 r) internal view returns (uint256) {
        uint256 samples = constraint.oracle.samples;
        if (samples == 0) return 0;
        uint256 terms = Vector.allocate(samples);
        _ofSamples(terms, constraint, r);
        return Products.evaluate(terms, samples, constraint.challenge);
    }

    /// @notice The share of all later oracles.
    /// @dev A query weighs the product of 1 + r_j (1 + W_j), which is r_j (1 + 1 / r_j + W_j). So one inversion leaves
    /// one product for each factor, and not two.
    /// @custom:phase weights
    function ofRounds(Constraint[ORACLES] memory constraints, uint256 r, uint256 domain)
        internal
        view
        returns (uint256 weight)
    {
        unchecked {
            uint256 offsets;
            for (uint256 i = 1; i < ORACLES; ++i) {
                Constraint memory constraint = constraints[i];
                if (i == 1) {
                    uint256 most = constraint.oracle.variables;
                    (offsets = Vector.allocate(most)).shift(Products.inverses(r, most), 1, most);
                }
                weight ^= _ofRound(constraint, r, domain, offsets);
            }
        }
    }

    function _ofRound(Constraint memory constraint, uint256 r, uint256 domain, uint256 offsets)
        private
        view
        returns (uint256 weight)
    {
        unchecked {
            (uint256 variables, uint256 samples) = (constraint.oracle.variables, constraint.oracle.samples);
            // The queries come after the samples, so their sum is the highest coefficient.
            uint256 terms = Vector.allocate(samples + 1);
            _ofSamples(terms, constraint, r);
            uint256 queries = constraint.indices.length;
            uint256 each = Domain.products(domain, constraint.indices, offsets, variables);
            weight = Products.evaluate(each, queries, constraint.challenge);
            terms.set(samples, weight.mul(Products.ofRows(r, variables, 1).get(0)));
            weight = Products.evaluate(terms, samples + 1, constraint.challenge).mul(constraint.challenge);
            terms.free();
        }
    }

    /// @dev A sample z weighs the product of 1 + r_j + z^(2^j).
    function _ofSamples(uint256 out, Constraint memory constraint, uint256 r) private view {
        (uint256 variables, uint256 samples) = (constraint.oracle.variables, constraint.oracle.samples);
        for (uint256 s = 0; s < samples; ++s) {
            uint256 z = constraint.samples.get(s);
            uint256 product = 1 ^ r.get(0) ^ z;
            for (uint256 j = 1; j < variables; ++j) {
                z = z.square();
                product = product.mul(1 ^ r.get(j) ^ z);
            }
            out.set(s, product);
        }
    }
}
