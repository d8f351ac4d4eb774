// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// koalabear-ext5. An element is one word: its coefficients in ascending degree, four bytes each,
// from the first byte on, then zeros.
uint256 constant FIELD_ID = 0x0005;
uint256 constant P = 0x7f000001;
uint256 constant DEGREE = 5;
uint256 constant ELEMENT_BYTES = 20;
uint256 constant ELEMENT_MASK = 0xffffffffffffffffffffffffffffffffffffffff000000000000000000000000;

// In each coefficient's place: p, 2^31 - p and 2^31. Adding the bias sets the top bit from p upward.
uint256 constant EACH_P = 0x7f0000017f0000017f0000017f0000017f000001000000000000000000000000;
uint256 constant EACH_BIAS = 0x00ffffff00ffffff00ffffff00ffffff00ffffff000000000000000000000000;
uint256 constant EACH_TOP = 0x8000000080000000800000008000000080000000000000000000000000000000;

// The bias and the top bit in all eight places of a word, for packed runs of coefficients.
uint256 constant WORD_BIAS = 0x00ffffff00ffffff00ffffff00ffffff00ffffff00ffffff00ffffff00ffffff;
uint256 constant WORD_TOP = 0x8000000080000000800000008000000080000000800000008000000080000000;

// Keeps the low half of each 64-bit lane.
uint256 constant HALF_LANES = 0x00000000ffffffff00000000ffffffff00000000ffffffff00000000ffffffff;

/// @notice Software kernels of koalabear-ext5, on canonical elements. Use them through `Ext`.
library Field {
    /// @dev Even and odd coefficients go into 64-bit lanes, where one `mul` is a polynomial product.
    /// A lane sums at most four products, and 4(p - 1)^2 < 2^64. The stack is short of room, so where a product
    /// has a high word, that goes into a variable whose value is used up.
    function mul(uint256 a, uint256 b) internal pure returns (uint256 c) {
        assembly ("memory-safe") {
            let a0 := and(shr(96, a), 0x000000000000000000000000ffffffff00000000ffffffff00000000ffffffff)
            let a1 := and(shr(128, a), 0xffffffff00000000ffffffff)
            let b0 := and(shr(96, b), 0x000000000000000000000000ffffffff00000000ffffffff00000000ffffffff)
            let b1 := and(shr(128, b), 0xffffffff00000000ffffffff)
            let evens := mul(a0, b0)
            a := sub(mulmod(a0, b0, not(0)), evens)
            let mixed := add(mul(a0, b1), mul(a1, b0))
            let odds := mul(a1, b1)
            c := or(
                shl(
                    224,
                    mod(
                        sub(
                            add(
                                and(a, 0xffffffffffffffff),
                                add(and(shr(64, mixed), 0xffffffffffffffff), 0x7f000001000000000000000000)
                            ),
                            and(evens, 0xffffffffffffffff)
                        ),
                        P
                    )
                ),
                or(
                    shl(
                        192,
                        mod(
                            add(
                                and(shr(64, evens), 0xffffffffffffffff),
                                add(shr(192, mixed), and(odds, 0xffffffffffffffff))
                            ),
                            P
                        )
                    ),
                    or(
                        shl(
                            160,
                            mod(
                                sub(
                                    add(
                                        shr(192, evens),
                                        add(
                                            and(evens, 0xffffffffffffffff),
                                            add(
                                                and(mixed, 0xffffffffffffffff),
                                                add(
                                                    and(shr(128, odds), 0xffffffffffffffff),
                                                    0x7f000001000000000000000000
                                                )
                                            )
                                        )
                                    ),
                                    and(shr(64, mixed), 0xffffffffffffffff)
                                ),
                                P
                            )
                        ),
                        or(
                            shl(
                                128,
                                mod(
                                    sub(
                                        add(
                                            and(evens, 0xffffffffffffffff),
                                            add(and(shr(128, mixed), 0xffffffffffffffff), 0x7f000001000000000000000000)
                                        ),
                                        add(and(shr(64, evens), 0xffffffffffffffff), and(odds, 0xffffffffffffffff))
                                    ),
                                    P
                                )
                            ),
                            shl(
                                96,
                                mod(
                                    sub(
                                        add(
                                            and(shr(128, evens), 0xffffffffffffffff),
                                            add(and(shr(64, odds), 0xffffffffffffffff), 0x7f000001000000000000000000)
                                        ),
                                        and(mixed, 0xffffffffffffffff)
                                    ),
                                    P
                                )
                            )
                        )
                    )
                )
            )
        }
    }

    /// @dev The scalar may be any word.
    function mulBase(uint256 a, uint256 scalar) internal pure returns (uint256 c) {
        assembly ("memory-safe") {
            c := or(
                shl(224, mulmod(shr(224, a), scalar, P)),
                or(
                    shl(192, mulmod(and(shr(192, a), 0xffffffff), scalar, P)),
                    or(
                        shl(160, mulmod(and(shr(160, a), 0xffffffff), scalar, P)),
                        or(
                            shl(128, mulmod(and(shr(128, a), 0xffffffff), scalar, P)),
                            shl(96, mulmod(and(shr(96, a), 0xffffffff), scalar, P))
                        )
                    )
                )
            )
        }
    }

    /// @dev a^p, which is linear in the coefficients.
    function frobenius(uint256 a) internal pure returns (uint256 c) {
        assembly ("memory-safe") {
            c := or(
                shl(
                    224,
                    mod(
                        sub(
                            add(
                                shr(224, a),
                                add(mul(and(shr(128, a), 0xffffffff), 441230756), 0x7f000001000000000000000000)
                            ),
                            add(
                                mul(and(shr(192, a), 0xffffffff), 554303766),
                                add(
                                    mul(and(shr(160, a), 0xffffffff), 450360945),
                                    mul(and(shr(96, a), 0xffffffff), 766262336)
                                )
                            )
                        ),
                        P
                    )
                ),
                or(
                    shl(
                        192,
                        mod(
                            sub(
                                add(
                                    mul(and(shr(160, a), 0xffffffff), 1381986),
                                    add(mul(and(shr(128, a), 0xffffffff), 323126830), 0x7f000001000000000000000000)
                                ),
                                add(
                                    mul(and(shr(192, a), 0xffffffff), 957561953),
                                    mul(and(shr(96, a), 0xffffffff), 985967451)
                                )
                            ),
                            P
                        )
                    ),
                    or(
                        shl(
                            160,
                            mod(
                                sub(
                                    add(
                                        mul(and(shr(160, a), 0xffffffff), 615237464),
                                        add(mul(and(shr(128, a), 0xffffffff), 704986542), 0x7f000001000000000000000000)
                                    ),
                                    add(
                                        mul(and(shr(192, a), 0xffffffff), 563043976),
                                        mul(and(shr(96, a), 0xffffffff), 122290386)
                                    )
                                ),
                                P
                            )
                        ),
                        or(
                            shl(
                                128,
                                mod(
                                    sub(
                                        add(mul(and(shr(96, a), 0xffffffff), 143367062), 0x7f000001000000000000000000),
                                        add(
                                            mul(and(shr(192, a), 0xffffffff), 923839610),
                                            add(
                                                mul(and(shr(160, a), 0xffffffff), 750601575),
                                                mul(and(shr(128, a), 0xffffffff), 685086361)
                                            )
                                        )
                                    ),
                                    P
                                )
                            ),
                            shl(
                                96,
                                mod(
                                    add(
                                        mul(and(shr(192, a), 0xffffffff), 2428146),
                                        add(
                                            mul(and(shr(160, a), 0xffffffff), 295431824),
                                            add(
                                                mul(and(shr(128, a), 0xffffffff), 503505220),
                                                mul(and(shr(96, a), 0xffffffff), 1027410849)
                                            )
                                        )
                                    ),
                                    P
                                )
                            )
                        )
                    )
                )
            )
        }
    }
}
