// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "../field/Ext.sol";

/// @notice What a round added to the claim: evaluations of one oracle's polynomial, batched by a challenge.
/// @dev The powers of the challenge go to the claims that it starts from, then the samples, then the queries.
struct Constraint {
    uint256 variables;
    Ext challenge;
    // Out-of-domain samples z, each standing for the point (z^(2^(n-1)), .., z^2, z).
    Ext[] samples;
    // The points at which the oracle before was queried, in draw order.
    uint256[] queryPoints;
}
