// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ExtLib} from "./field/Ext.sol";
import {ExtPoly} from "./field/ExtPoly.sol";
import {ExtVector} from "./field/ExtVector.sol";

/// @notice Exposes the libraries of GF(2^128) to the tests.
contract BinaryLibraries {
    /// @dev No kernel may count on zeros in free memory.
    modifier dirty() {
        assembly {
            let free := mload(0x40)
            for { let i := 0 } lt(i, 0x4000) { i := add(i, 0x20) } { mstore(add(free, i), not(0)) }
        }
        _;
    }

    function single(bytes32 first, Ext b) external view dirty returns (Ext[] memory results) {
        Ext a = ExtLib.from(first);
        results = new Ext[](3);
        (results[0], results[1], results[2]) = (a.sub(b), a.square(), a.mulAdd(b, a));
    }

    function inverse(Ext a) external view dirty returns (Ext[] memory results) {
        results = new Ext[](1);
        results[0] = a.inverse();
    }

    function sums(Ext[] memory a, Ext[] memory b, Ext x) external view dirty returns (Ext[] memory results) {
        results = new Ext[](4);
        results[0] = ExtVector.dot(a, b);
        results[1] = ExtPoly.evaluate(a, x);
        results[2] = ExtPoly.linearProduct(a);
        results[3] = ExtPoly.tensorProduct(a, a.length / 2, x);
    }

    function mulEach(Ext[] memory a, Ext[] memory b) external view dirty returns (Ext[] memory) {
        return ExtVector.mulEach(a, b);
    }

    function inverses(Ext[] memory a) external view dirty returns (Ext[] memory) {
        return ExtVector.inverses(a);
    }

    function eqWeights(Ext[] memory point) external view dirty returns (Ext[] memory) {
        return ExtPoly.eqWeights(point);
    }
}
