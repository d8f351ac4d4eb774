// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {HAS_MUL, HAS_MUL_BASE, MUL, MUL_BASE, POLY_EVAL} from "../Operations.sol";
import {DEGREE, EACH_BIAS, EACH_P, EACH_TOP, ELEMENT_MASK, Field, P} from "./Field.sol";
import {Precompile} from "./Precompile.sol";

/// @notice A canonical element of the extension field. Make one from outside data with `ExtLib.from`.
type Ext is uint256;

using ExtLib for Ext global;

Ext constant ZERO = Ext.wrap(0);
Ext constant ONE = Ext.wrap(1 << 224);

/// @notice A coefficient is p or more, or the padding is not zero.
error NonCanonical();

/// @notice Zero has no inverse.
error DivisionByZero();

/// @notice Arithmetic on single elements, with the same results with or without precompiles.
/// @dev Sums stay in software, where they cost less than the 100 gas of any call.
library ExtLib {
    /// @notice The element that a word encodes. Reverts unless it is canonical.
    function from(bytes32 word) internal pure returns (Ext a) {
        uint256 faults;
        assembly ("memory-safe") {
            a := word
            // A sum carries into its neighbour only if the top bit was set before.
            faults := or(and(or(word, add(word, EACH_BIAS)), EACH_TOP), and(word, not(ELEMENT_MASK)))
        }
        if (faults != 0) revert NonCanonical();
    }

    /// @notice The element for a base-field value, which is reduced first.
    function fromBase(uint256 scalar) internal pure returns (Ext) {
        return Ext.wrap((scalar % P) << 224);
    }

    function equals(Ext a, Ext b) internal pure returns (bool) {
        return Ext.unwrap(a) == Ext.unwrap(b);
    }

    /// @dev A coefficient and its bias stay below p + 2^31 < 2^32.
    function add(Ext a, Ext b) internal pure returns (Ext c) {
        assembly ("memory-safe") {
            c := add(a, b)
            c := sub(c, mul(shr(31, and(add(c, EACH_BIAS), EACH_TOP)), P))
        }
    }

    /// @dev The same bound as `add`.
    function sub(Ext a, Ext b) internal pure returns (Ext c) {
        assembly ("memory-safe") {
            c := sub(add(a, EACH_P), b)
            c := sub(c, mul(shr(31, and(add(c, EACH_BIAS), EACH_TOP)), P))
        }
    }

    function mul(Ext a, Ext b) internal view returns (Ext) {
        if (HAS_MUL) return Ext.wrap(Precompile.runOnPair(MUL, Ext.unwrap(a), Ext.unwrap(b)));
        return mulAdd(a, b, ZERO);
    }

    /// @notice ab + c
    function mulAdd(Ext a, Ext b, Ext c) internal view returns (Ext) {
        // The polynomial c + aX, at the point b.
        uint256 cursor = Precompile.begin(2, 0);
        assembly ("memory-safe") {
            mstore(cursor, c)
            mstore(add(cursor, 0x20), a)
            mstore(add(cursor, 0x40), b)
            cursor := add(cursor, 0x60)
        }
        return Ext.wrap(Precompile.run(cursor, POLY_EVAL));
    }

    function square(Ext a) internal view returns (Ext) {
        return mul(a, a);
    }

    /// @notice The product with a base-field value, which is reduced first.
    function mulBase(Ext a, uint256 scalar) internal view returns (Ext) {
        if (HAS_MUL_BASE && DEGREE > 5) return Ext.wrap(Precompile.runOnPair(MUL_BASE, Ext.unwrap(a), scalar % P));
        return Ext.wrap(Field.mulBase(Ext.unwrap(a), scalar));
    }

    /// @dev The product of a's other conjugates, divided by its norm, which lies in the base field.
    function inverse(Ext a) internal view returns (Ext) {
        if (Ext.unwrap(a) == 0) revert DivisionByZero();
        Ext others = ONE;
        uint256 conjugate = Ext.unwrap(a);
        for (uint256 i = 1; i < DEGREE; ++i) {
            conjugate = Field.frobenius(conjugate);
            others = i == 1 ? Ext.wrap(conjugate) : mul(others, Ext.wrap(conjugate));
        }
        return mulBase(others, inverseBase(Ext.unwrap(mul(a, others)) >> 224));
    }

    /// @notice The inverse of a base-field value, as its power p - 2 from the modexp precompile.
    function inverseBase(uint256 scalar) internal view returns (uint256) {
        if (scalar % P == 0) revert DivisionByZero();
        uint256 cursor = Precompile.begin();
        assembly ("memory-safe") {
            mstore(cursor, 0x20)
            mstore(add(cursor, 0x20), 0x20)
            mstore(add(cursor, 0x40), 0x20)
            mstore(add(cursor, 0x60), scalar)
            mstore(add(cursor, 0x80), sub(P, 2))
            mstore(add(cursor, 0xa0), P)
            cursor := add(cursor, 0xc0)
        }
        return Precompile.run(cursor, 5);
    }
}
