// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ZERO} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ExtPoly} from "../field/ExtPoly.sol";
import {Transcript} from "../proof/Transcript.sol";
import {Kernels} from "./Kernels.sol";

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
    function _interpolate(Ext[] memory values, bytes memory constants, Ext r) private view returns (Ext) {
        unchecked {
            uint256 first = values.data();
            Kernels.multiply(values, Kernels.start(constants), first, first + (values.length << 5));
            return ExtPoly.evaluate(values, r);
        }
    }

    /// @dev The matrix that takes values to coefficients.
    function _constants(uint256 degree) private pure returns (bytes memory matrix) {
        if (degree == 4) {
            matrix =
                hex"000000010000000000000000000000000000000034eaaaa9000000047efffffe2a5555571fc000001a75555754aaaaa71fc0000554aaaaa91a7555560a9555553f8000027effffff152aaaac1fc00000250aaaab69d555565f40000169d55556250aaaab";
        }
        if (degree == 3) {
            matrix =
                hex"00000001000000000000000000000000152aaaa9000000033f7fffff2a555556000000013f7ffffe000000023f80000069d555563f8000013f800000152aaaab";
        }
    }
}
