// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {CONJUGATES, Conjugates} from "./air/Conjugates.sol";
import {Gf} from "./field/Gf.sol";
import {Products} from "./field/Products.sol";
import {Vector} from "./field/Vector.sol";
import {Requirements} from "./Requirements.sol";
import {Domain} from "./whir/Domain.sol";

/// @notice The kernels of GF(2^128), on packed vectors and in memory that is full of ones.
contract BinaryKernels is Requirements {
    using Vector for uint256;

    modifier dirty() {
        assembly ("memory-safe") {
            let end := add(mload(0x40), 0x10000)
            for { let word := mload(0x40) } lt(word, end) { word := add(word, 0x20) } { mstore(word, not(0)) }
        }
        _;
    }

    function scalars(uint256 a, uint256 b) external view returns (uint256, uint256, uint256) {
        return (Gf.mul(a, b), Gf.square(a), Gf.inverse(a));
    }

    /// @notice a + b, a b, a reversed, a + b[0], and a b[0].
    function vectors(bytes memory a, bytes memory b) external view dirty returns (bytes memory) {
        (uint256 x, uint256 y, uint256 n) = (Vector.over(a), Vector.over(b), a.length / 16);
        uint256 out = Vector.allocate(5 * n);
        out.sum(x, y, n);
        Products.each(out.from(n), x, y, n);
        out.from(2 * n).reverse(x, n);
        out.from(3 * n).shift(x, y.get(0), n);
        Products.scale(out.from(4 * n), x, y.get(0), n);
        return _bytes(out, 5 * n);
    }

    function evaluate(bytes memory v, uint256 x) external view dirty returns (uint256) {
        return Products.evaluate(Vector.over(v), v.length / 16, x);
    }

    function multilinear(bytes memory rows, bytes memory point) external view dirty returns (bytes memory) {
        uint256 variables = point.length / 16;
        uint256 count = (rows.length / 16) >> variables;
        return _bytes(Products.multilinear(Vector.over(rows), count, Vector.over(point), variables), count);
    }

    function ofRows(bytes memory rows, uint256 width) external view dirty returns (bytes memory) {
        uint256 count = rows.length / 16 / width;
        return _bytes(Products.ofRows(Vector.over(rows), width, count), count);
    }

    function inverses(bytes memory v) external view dirty returns (bytes memory) {
        return _bytes(Products.inverses(Vector.over(v), v.length / 16), v.length / 16);
    }

    function conjugates(bytes memory x, bytes memory offsets) external view dirty returns (bytes memory) {
        return _bytes(Conjugates.products(Vector.over(x), Vector.over(offsets), x.length / 16), CONJUGATES);
    }

    function toPowers(bytes memory v, uint256 variables) external pure returns (bytes memory) {
        Domain.toPowers(Vector.over(v), variables);
        return v;
    }

    function _bytes(uint256 v, uint256 count) private pure returns (bytes memory data) {
        data = new bytes(16 * count);
        Vector.over(data).copy(v, count);
    }
}
