// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {P} from "../field/Field.sol";
import {Workspace} from "./Workspace.sol";
import {Chains} from "../field/Chains.sol";
import {FINAL_VARIABLES} from "./Schedule.sol";

/// @notice The polynomial that the prover sends in the clear.
library FinalPolynomial {
    using ExtArray for Ext[];

    uint256 internal constant LENGTH = 1 << FINAL_VARIABLES;

    /// @notice Its values as a univariate polynomial, at base-field points.
    /// @param from The calldata address of its canonical coefficients, in ascending degree.
    /// @custom:phase final polynomial
    function evaluate(uint256 from, uint256[] memory points) internal pure returns (Ext[] memory values) {
        values = ExtArray.allocate(points.length);
        Workspace.tabulate(ExtArray.unpack(from, LENGTH));
        assembly {
            for { let offset := shl(5, mload(points)) } offset { offset := sub(offset, 0x20) } {
                let x := mload(add(points, offset))
                let x8 := mulmod(x, x, P)
                let evens := mulmod(x8, x8, P)
                evens := or(or(shl(192, 1), shl(128, x8)), or(shl(64, evens), mulmod(evens, x8, P)))
                x8 := mulmod(and(evens, 0xffffffff), x8, P)
                let value := 0
                // Horner's rule in x^8 over the blocks, for the even and the odd powers of one coefficient.
                // A step adds 31 bits, so eight blocks need one reduction to stay below 2^192.
                // The numbered addresses lie in `TABLE`.
                value := or(
                    shl(
                        224,
                        addmod(
                            add(
                                shr(192, mul(evens, mload(128))),
                                mul(
                                    x8,
                                    add(
                                        shr(192, mul(evens, mload(448))),
                                        mul(
                                            x8,
                                            add(
                                                shr(192, mul(evens, mload(768))),
                                                mul(x8, shr(192, mul(evens, mload(1088))))
                                            )
                                        )
                                    )
                                )
                            ),
                            mul(
                                x,
                                add(
                                    shr(192, mul(evens, mload(288))),
                                    mul(
                                        x8,
                                        add(
                                            shr(192, mul(evens, mload(608))),
                                            mul(
                                                x8,
                                                add(
                                                    shr(192, mul(evens, mload(928))),
                                                    mul(x8, shr(192, mul(evens, mload(1248))))
                                                )
                                            )
                                        )
                                    )
                                )
                            ),
                            P
                        )
                    ),
                    value
                )
                value := or(
                    shl(
                        192,
                        addmod(
                            add(
                                shr(192, mul(evens, mload(160))),
                                mul(
                                    x8,
                                    add(
                                        shr(192, mul(evens, mload(480))),
                                        mul(
                                            x8,
                                            add(
                                                shr(192, mul(evens, mload(800))),
                                                mul(x8, shr(192, mul(evens, mload(1120))))
                                            )
                                        )
                                    )
                                )
                            ),
                            mul(
                                x,
                                add(
                                    shr(192, mul(evens, mload(320))),
                                    mul(
                                        x8,
                                        add(
                                            shr(192, mul(evens, mload(640))),
                                            mul(
                                                x8,
                                                add(
                                                    shr(192, mul(evens, mload(960))),
                                                    mul(x8, shr(192, mul(evens, mload(1280))))
                                                )
                                            )
                                        )
                                    )
                                )
                            ),
                            P
                        )
                    ),
                    value
                )
                value := or(
                    shl(
                        160,
                        addmod(
                            add(
                                shr(192, mul(evens, mload(192))),
                                mul(
                                    x8,
                                    add(
                                        shr(192, mul(evens, mload(512))),
                                        mul(
                                            x8,
                                            add(
                                                shr(192, mul(evens, mload(832))),
                                                mul(x8, shr(192, mul(evens, mload(1152))))
                                            )
                                        )
                                    )
                                )
                            ),
                            mul(
                                x,
                                add(
                                    shr(192, mul(evens, mload(352))),
                                    mul(
                                        x8,
                                        add(
                                            shr(192, mul(evens, mload(672))),
                                            mul(
                                                x8,
                                                add(
                                                    shr(192, mul(evens, mload(992))),
                                                    mul(x8, shr(192, mul(evens, mload(1312))))
                                                )
                                            )
                                        )
                                    )
                                )
                            ),
                            P
                        )
                    ),
                    value
                )
                value := or(
                    shl(
                        128,
                        addmod(
                            add(
                                shr(192, mul(evens, mload(224))),
                                mul(
                                    x8,
                                    add(
                                        shr(192, mul(evens, mload(544))),
                                        mul(
                                            x8,
                                            add(
                                                shr(192, mul(evens, mload(864))),
                                                mul(x8, shr(192, mul(evens, mload(1184))))
                                            )
                                        )
                                    )
                                )
                            ),
                            mul(
                                x,
                                add(
                                    shr(192, mul(evens, mload(384))),
                                    mul(
                                        x8,
                                        add(
                                            shr(192, mul(evens, mload(704))),
                                            mul(
                                                x8,
                                                add(
                                                    shr(192, mul(evens, mload(1024))),
                                                    mul(x8, shr(192, mul(evens, mload(1344))))
                                                )
                                            )
                                        )
                                    )
                                )
                            ),
                            P
                        )
                    ),
                    value
                )
                value := or(
                    shl(
                        96,
                        addmod(
                            add(
                                shr(192, mul(evens, mload(256))),
                                mul(
                                    x8,
                                    add(
                                        shr(192, mul(evens, mload(576))),
                                        mul(
                                            x8,
                                            add(
                                                shr(192, mul(evens, mload(896))),
                                                mul(x8, shr(192, mul(evens, mload(1216))))
                                            )
                                        )
                                    )
                                )
                            ),
                            mul(
                                x,
                                add(
                                    shr(192, mul(evens, mload(416))),
                                    mul(
                                        x8,
                                        add(
                                            shr(192, mul(evens, mload(736))),
                                            mul(
                                                x8,
                                                add(
                                                    shr(192, mul(evens, mload(1056))),
                                                    mul(x8, shr(192, mul(evens, mload(1376))))
                                                )
                                            )
                                        )
                                    )
                                )
                            ),
                            P
                        )
                    ),
                    value
                )
                mstore(add(values, offset), value)
            }
        }
    }

    /// @notice Its value as a multilinear polynomial. In software, one row does not repay a table.
    function extend(uint256 from, Ext[] memory point) internal pure returns (Ext) {
        Ext[] memory values = ExtArray.unpack(from, LENGTH);
        Chains.fold(values, point);
        return values.get(0);
    }
}
