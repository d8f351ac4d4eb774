// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {POLY_EVAL} from "../Operations.sol";
import {Ext} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ELEMENT_BYTES} from "../field/Field.sol";
import {Precompile} from "../field/Precompile.sol";
import {DEGREE} from "../field/Field.sol";
import {Rows} from "./Rows.sol";
import {FINAL_VARIABLES} from "./Schedule.sol";

/// @notice The polynomial that the prover sends in the clear.
library FinalPolynomial {
    using ExtArray for Ext[];
    using Precompile for uint256;

    uint256 internal constant LENGTH = 1 << FINAL_VARIABLES;

    /// @notice Its values as a univariate polynomial, at base-field points.
    /// @param from The calldata address of its canonical coefficients, in ascending degree.
    /// @custom:phase final polynomial
    function evaluate(uint256 from, uint256[] memory points) internal view returns (Ext[] memory values) {
        values = ExtArray.allocate(points.length);
        uint256 cursor = Precompile.begin(LENGTH, 3).putCalldata(from, LENGTH * ELEMENT_BYTES);
        cursor.putScalars(points).run(POLY_EVAL, values.data(), points.length);
    }

    /// @notice Its value as a multilinear polynomial. In software, one row does not repay a table.
    function extend(uint256 from, Ext[] memory point) internal view returns (Ext) {
        return Rows.fold(from, 1, DEGREE, point, false).get(0);
    }
}
