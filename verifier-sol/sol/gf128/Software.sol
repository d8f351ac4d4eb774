// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {IS_GHASH} from "./Field.sol";

// Every fifth bit of a word, from bit 0, 1, 2, 3 and 4 on.
uint256 constant COMB_0 = 0x8421084210842108421084210842108421084210842108421084210842108421;
uint256 constant COMB_1 = 0x0842108421084210842108421084210842108421084210842108421084210842;
uint256 constant COMB_2 = 0x1084210842108421084210842108421084210842108421084210842108421084;
uint256 constant COMB_3 = 0x2108421084210842108421084210842108421084210842108421084210842108;
uint256 constant COMB_4 = 0x4210842108421084210842108421084210842108421084210842108421084210;

uint256 constant LOW_64 = type(uint64).max;
uint256 constant LOW_128 = type(uint128).max;
// The low 64 bits of each half of a word.
uint256 constant LANES = LOW_64 << 128 | LOW_64;

/// @notice Products in GF(2^128) from the EVM's integer ones. Elements are below 2^128.
library Software {
    function mul(uint256 a, uint256 b) internal pure returns (uint256) {
        return reduce(unreduced(a, b));
    }

    /// @notice A product that `reduce` completes. An XOR of many needs only one reduction.
    function unreduced(uint256 a, uint256 b) internal pure returns (uint256) {
        if (IS_GHASH) return _carryless(a, b);
        // For a0 + a1 X, each half of a word now holds one of the two, and then its product.
        a = (a | a << 64) & LANES;
        uint256 byX = _carryless(a, b >> 64);
        // Times X the halves change places, and X^2 = YX + 1 adds Y times the upper one to the top.
        return _carryless(a, b & LOW_64) ^ byX << 128 ^ byX >> 128 ^ (byX >> 128) << 129;
    }

    /// @dev The few bits that folding `high` down would push out again are added to it first.
    function reduce(uint256 c) internal pure returns (uint256) {
        uint256 high;
        if (IS_GHASH) {
            // x^128 = x^7 + x^2 + x + 1
            high = c >> 128;
            high ^= high >> 127 ^ high >> 126 ^ high >> 121;
            return (c ^ high ^ high << 1 ^ high << 2 ^ high << 7) & LOW_128;
        }
        // Y^64 = Y^4 + Y^3 + Y + 1, in both halves at once.
        high = c >> 64 & LANES;
        high ^= (high >> 63 ^ high >> 61 ^ high >> 60) & LANES;
        c = (c ^ high ^ high << 1 ^ high << 3 ^ high << 4) & LANES;
        return (c | c >> 64) & LOW_128;
    }

    /// @dev In the integer product of two combs a column sums at most 26 terms, as b < 2^128. So its
    /// carries stay in the four bits above it, and its lowest bit is the sum modulo 2. The operands
    /// must have at most 256 bits together.
    function _carryless(uint256 a, uint256 b) private pure returns (uint256 c) {
        assembly ("memory-safe") {
            let a0 := and(a, COMB_0)
            let a1 := and(a, COMB_1)
            let a2 := and(a, COMB_2)
            let a3 := and(a, COMB_3)
            let b0 := and(b, COMB_0)
            let b1 := and(b, COMB_1)
            let b2 := and(b, COMB_2)
            let b3 := and(b, COMB_3)
            // The stack has no room for two more, so the fifth combs replace the operands.
            a := and(a, COMB_4)
            b := and(b, COMB_4)
            c := and(COMB_0, xor(mul(a0, b0), xor(mul(a1, b), xor(mul(a2, b3), xor(mul(a3, b2), mul(a, b1))))))
            c := or(c, and(COMB_1, xor(mul(a0, b1), xor(mul(a1, b0), xor(mul(a2, b), xor(mul(a3, b3), mul(a, b2)))))))
            c := or(c, and(COMB_2, xor(mul(a0, b2), xor(mul(a1, b1), xor(mul(a2, b0), xor(mul(a3, b), mul(a, b3)))))))
            c := or(c, and(COMB_3, xor(mul(a0, b3), xor(mul(a1, b2), xor(mul(a2, b1), xor(mul(a3, b0), mul(a, b)))))))
            c := or(c, and(COMB_4, xor(mul(a0, b), xor(mul(a1, b3), xor(mul(a2, b2), xor(mul(a3, b1), mul(a, b0)))))))
        }
    }
}
