// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ZERO} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {EACH_BIAS, EACH_P, EACH_TOP, P} from "../field/Field.sol";
import {LANE_BIAS, LANE_MODULUS, LANE_P, LOW_16, LOW_24, Lanes, P_TOP, RADIX} from "../field/Lanes.sol";
import {Transcript} from "../proof/Transcript.sol";

/// @notice The sumchecks of Plonky3's AIRs, whose rounds are sent as values at 0, 2, 3 and so on.
library Sumcheck {
    using ExtArray for Ext[];

    /// @notice Runs a round for each item of `point` from `first` on, writes the challenges there, and returns the
    /// last claim. The value at 1 is what makes a round add up to the claim before it.
    /// @param nonzero Whether a challenge of zero is drawn again.
    function run(Transcript memory t, Ext claim, uint256 degree, bool nonzero, Ext[] memory point, uint256 first)
        internal
        view
        returns (Ext)
    {
        unchecked {
            Ext[] memory values = ExtArray.allocate(degree + 1);
            bytes memory constants = _constants(degree);
            for (; first < point.length; ++first) {
                values.set(0, t.readElement());
                values.set(1, claim.sub(values.get(0)));
                for (uint256 i = 2; i <= degree; ++i) {
                    values.set(i, t.readElement());
                }
                Ext r = nonzero ? drawNonzero(t) : t.drawElement();
                point.set(first, r);
                claim = _interpolate(values, constants, r);
            }
            return claim;
        }
    }

    /// @notice Plonky3 draws again where its prover would divide by zero.
    function drawNonzero(Transcript memory t) internal pure returns (Ext r) {
        while (r.equals(ZERO)) r = t.drawElement();
    }

    /// @dev The polynomial with these values at 0, 1, 2 and so on, at r.
    function _interpolate(Ext[] memory values, bytes memory constants, Ext r) private pure returns (Ext) {
        unchecked {
            for (uint256 k = 1; k < values.length; ++k) {
                _differences(values, k);
            }
        }
        return _newton(values, constants, r);
    }

    /// @dev Takes from each value the one before it, from value `k` on. That leaves the k-th difference at 0 there.
    function _differences(Ext[] memory values, uint256 k) private pure {
        assembly ("memory-safe") {
            // From here on `k` is the address at which the loop stops, which saves a variable.
            k := add(values, shl(5, k))
            for { let item := add(values, shl(5, mload(values))) } gt(item, k) { item := sub(item, 0x20) } {
                let c := sub(add(mload(item), EACH_P), mload(sub(item, 0x20)))
                mstore(item, sub(c, mul(shr(31, and(add(c, EACH_BIAS), EACH_TOP)), P)))
            }
        }
    }

    /// @dev Newton's formula, in lane form.
    function _newton(Ext[] memory values, bytes memory constants, Ext r) private pure returns (Ext) {
        uint256 value;
        assembly ("memory-safe") {
            let a := mload(add(values, shl(5, mload(values))))
            value := or(
                shr(224, a),
                or(
                    and(shr(141, a), 0x00000000000000000000000000000000000000000007fffffff8000000000000),
                    or(
                        and(shr(58, a), 0x0000000000000000000000000000003fffffffc0000000000000000000000000),
                        or(
                            and(shl(25, a), 0x000000000000000001fffffffe00000000000000000000000000000000000000),
                            and(shl(108, a), 0x00000ffffffff000000000000000000000000000000000000000000000000000)
                        )
                    )
                )
            )

            // The difference before, plus the value so far times (r - k) / (k + 1).
            for { let k := sub(mload(values), 1) } k {} {
                let factor := mulmod(and(mload(add(constants, shl(2, k))), 0xffffffff), RADIX, P)
                k := sub(k, 1)
                // `a` holds each operand in turn, to leave the stack to the product: first r - k, then the difference.
                a := or(shl(224, addmod(shr(224, r), sub(P, k), P)), and(r, shr(32, not(0))))
                a := or(
                    mulmod(shr(224, a), factor, P),
                    or(
                        shl(51, mulmod(and(shr(192, a), 0xffffffff), factor, P)),
                        or(
                            shl(102, mulmod(and(shr(160, a), 0xffffffff), factor, P)),
                            or(
                                shl(153, mulmod(and(shr(128, a), 0xffffffff), factor, P)),
                                shl(204, mulmod(and(shr(96, a), 0xffffffff), factor, P))
                            )
                        )
                    )
                )
                {
                    let low := and(value, LOW_16)
                    let t := addmod(mulmod(a, low, LANE_MODULUS), LANE_BIAS, LANE_MODULUS)
                    t := addmod(
                        mulmod(a, shr(16, xor(value, low)), LANE_MODULUS),
                        add(shr(16, sub(t, mul(and(t, LOW_16), P))), LANE_BIAS),
                        LANE_MODULUS
                    )
                    low := and(t, LOW_24)
                    value := sub(add(shr(24, xor(t, low)), LANE_P), mul(low, P_TOP))
                }
                a := mload(add(values, shl(5, add(k, 1))))
                value := add(
                    value,
                    or(
                        shr(224, a),
                        or(
                            and(shr(141, a), 0x00000000000000000000000000000000000000000007fffffff8000000000000),
                            or(
                                and(shr(58, a), 0x0000000000000000000000000000003fffffffc0000000000000000000000000),
                                or(
                                    and(shl(25, a), 0x000000000000000001fffffffe00000000000000000000000000000000000000),
                                    and(shl(108, a), 0x00000ffffffff000000000000000000000000000000000000000000000000000)
                                )
                            )
                        )
                    )
                )
            }
        }
        return Lanes.gather(value, 1);
    }

    /// @dev 1, 1/2, 1/3 and so on.
    function _constants(uint256) private pure returns (bytes memory) {
        return hex"000000013f8000012a5555565f400001";
    }
}
