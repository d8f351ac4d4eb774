// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ExtLib} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ExtPoly} from "../field/ExtPoly.sol";
import {ExtVector} from "../field/ExtVector.sol";
import {DEGREE, ELEMENT_BYTES, P} from "../field/Field.sol";
import {FREE_POINTER} from "../field/Memory.sol";
import {Precompile} from "../field/Precompile.sol";

/// @notice The gas of one operation, from operands in memory to its result.
struct Cost {
    uint256 software;
    uint256 call;
}

/// @notice Does each operation on `n` items twice: with the field libraries, and by a call to `target`.
/// @dev Build it with no precompiles, so that the libraries work in software.
contract Costs {
    using ExtArray for Ext[];
    using Precompile for uint256;

    /// @notice The two ways gave different results.
    error Disagreement();

    function add(uint256 target, uint256) external view returns (Cost memory) {
        (Ext a, Ext b) = _pair();
        uint256 start = gasleft();
        Ext software = a.add(b);
        uint256 middle = gasleft();
        uint256 called = Precompile.runOnPair(target, Ext.unwrap(a), Ext.unwrap(b));
        return _cost(start, middle, gasleft(), Ext.unwrap(software) == called);
    }

    function sub(uint256 target, uint256) external view returns (Cost memory) {
        (Ext a, Ext b) = _pair();
        uint256 start = gasleft();
        Ext software = a.sub(b);
        uint256 middle = gasleft();
        uint256 called = Precompile.runOnPair(target, Ext.unwrap(a), Ext.unwrap(b));
        return _cost(start, middle, gasleft(), Ext.unwrap(software) == called);
    }

    function mul(uint256 target, uint256) external view returns (Cost memory) {
        (Ext a, Ext b) = _pair();
        uint256 start = gasleft();
        Ext software = a.mul(b);
        uint256 middle = gasleft();
        uint256 called = Precompile.runOnPair(target, Ext.unwrap(a), Ext.unwrap(b));
        return _cost(start, middle, gasleft(), Ext.unwrap(software) == called);
    }

    function square(uint256 target, uint256) external view returns (Cost memory) {
        (Ext a,) = _pair();
        uint256 start = gasleft();
        Ext software = a.square();
        uint256 middle = gasleft();
        uint256 called = Precompile.begin().putWord(Ext.unwrap(a)).run(target);
        return _cost(start, middle, gasleft(), Ext.unwrap(software) == called);
    }

    function mulBase(uint256 target, uint256) external view returns (Cost memory) {
        (Ext a, Ext b) = _pair();
        uint256 scalar = Ext.unwrap(b) >> 224;
        uint256 start = gasleft();
        Ext software = a.mulBase(scalar);
        uint256 middle = gasleft();
        uint256 called = Precompile.runOnPair(target, Ext.unwrap(a), scalar);
        return _cost(start, middle, gasleft(), Ext.unwrap(software) == called);
    }

    function mulBatch(uint256 target, uint256 n) external view returns (Cost memory) {
        (Ext[] memory a, Ext[] memory b) = (_random(n), _random(n));
        uint256 start = gasleft();
        Ext[] memory software = ExtVector.mulEach(a, b);
        uint256 middle = gasleft();
        Ext[] memory called = ExtArray.allocate(n);
        uint256 cursor = Precompile.begin().putPairs(a.data(), b.data(), 32, n);
        cursor.run(target, called.data(), n);
        return _cost(start, middle, gasleft(), _same(software, called));
    }

    function squareBatch(uint256 target, uint256 n) external view returns (Cost memory) {
        Ext[] memory a = _random(n);
        uint256 start = gasleft();
        Ext[] memory software = ExtVector.mulEach(a, a);
        uint256 middle = gasleft();
        Ext[] memory called = ExtArray.allocate(n);
        uint256 cursor = Precompile.begin().putWords(a.data(), n);
        cursor.run(target, called.data(), n);
        return _cost(start, middle, gasleft(), _same(software, called));
    }

    function mulBaseBatch(uint256 target, uint256 n) external view returns (Cost memory) {
        (Ext[] memory a, Ext[] memory b) = (_random(n), _random(n));
        for (uint256 i = 0; i < n; ++i) {
            b[i] = Ext.wrap(Ext.unwrap(b[i]) >> 224);
        }
        uint256 start = gasleft();
        Ext[] memory software = ExtArray.allocate(n);
        for (uint256 i = 0; i < n; ++i) {
            software.set(i, a.get(i).mulBase(Ext.unwrap(b.get(i))));
        }
        uint256 middle = gasleft();
        Ext[] memory called = ExtArray.allocate(n);
        uint256 cursor = Precompile.begin().putPairs(a.data(), b.data(), 32, n);
        cursor.run(target, called.data(), n);
        return _cost(start, middle, gasleft(), _same(software, called));
    }

    function mac(uint256 target, uint256 n) external view returns (Cost memory) {
        (Ext[] memory a, Ext[] memory b) = (_random(n), _random(n));
        uint256 start = gasleft();
        Ext software = ExtVector.dot(a, b);
        uint256 middle = gasleft();
        uint256 cursor = Precompile.begin(n, 0).putPairs(a.data(), b.data(), 32, n);
        uint256 called = cursor.run(target);
        return _cost(start, middle, gasleft(), Ext.unwrap(software) == called);
    }

    function linProd(uint256 target, uint256 n) external view returns (Cost memory) {
        Ext[] memory terms = _random(3 * n);
        uint256 start = gasleft();
        Ext software = ExtPoly.linearProduct(terms);
        uint256 middle = gasleft();
        uint256 cursor = Precompile.begin(n, 0).putWords(terms.data(), terms.length);
        uint256 called = cursor.run(target);
        return _cost(start, middle, gasleft(), Ext.unwrap(software) == called);
    }

    /// @dev One row, which the call has to pack.
    function matVec(uint256 target, uint256 n) external view returns (Cost memory) {
        (Ext[] memory vector, Ext[] memory row) = (_random(n), _random(n));
        uint256 start = gasleft();
        Ext software = ExtVector.dot(vector, row);
        uint256 middle = gasleft();
        uint256 cursor = Precompile.begin(n, 0).putWords(vector.data(), n);
        assembly ("memory-safe") {
            for { let last := add(row, shl(5, n)) } lt(row, last) { cursor := add(cursor, ELEMENT_BYTES) } {
                row := add(row, 0x20)
                mstore(cursor, mload(row))
            }
        }
        uint256 called = cursor.run(target);
        return _cost(start, middle, gasleft(), Ext.unwrap(software) == called);
    }

    function polyEval(uint256 target, uint256 n) external view returns (Cost memory) {
        (Ext[] memory coefficients, Ext x) = (_random(n), _random(1)[0]);
        uint256 start = gasleft();
        Ext software = ExtPoly.evaluate(coefficients, x);
        uint256 middle = gasleft();
        uint256 cursor = Precompile.begin(n, 0).putWords(coefficients.data(), n).putWord(Ext.unwrap(x));
        uint256 called = cursor.run(target);
        return _cost(start, middle, gasleft(), Ext.unwrap(software) == called);
    }

    function tensorProd(uint256 target, uint256 n) external view returns (Cost memory) {
        (Ext[] memory pairs, Ext x) = (_random(2 * n), _random(1)[0]);
        uint256 start = gasleft();
        Ext software = ExtPoly.tensorProduct(pairs, n, x);
        uint256 middle = gasleft();
        uint256 cursor = Precompile.begin(n, 0).putWords(pairs.data(), pairs.length).putWord(Ext.unwrap(x));
        uint256 called = cursor.run(target);
        return _cost(start, middle, gasleft(), Ext.unwrap(software) == called);
    }

    function mulEach(uint256 target, uint256 n) external view returns (Cost memory) {
        (Ext[] memory a, Ext[] memory b) = (_random(n), _random(n));
        uint256 start = gasleft();
        Ext[] memory software = ExtVector.mulEach(a, b);
        uint256 middle = gasleft();
        Ext[] memory called = ExtArray.allocate(n);
        uint256 cursor = Precompile.begin(n, 0).putPairs(a.data(), b.data(), 32, n);
        cursor.run(target, called.data(), n);
        return _cost(start, middle, gasleft(), _same(software, called));
    }

    function invBatch(uint256 target, uint256 n) external view returns (Cost memory) {
        Ext[] memory a = _random(n);
        uint256 start = gasleft();
        Ext[] memory software = ExtVector.inverses(a);
        uint256 middle = gasleft();
        Ext[] memory called = ExtArray.allocate(n);
        uint256 cursor = Precompile.begin(n, 0).putWords(a.data(), n);
        cursor.run(target, called.data(), n);
        return _cost(start, middle, gasleft(), _same(software, called));
    }

    function _pair() private pure returns (Ext, Ext) {
        Ext[] memory values = _random(2);
        return (values[0], values[1]);
    }

    /// @dev Also grows memory well past the array, so that neither way pays for that.
    function _random(uint256 n) private pure returns (Ext[] memory values) {
        values = ExtArray.allocate(n);
        for (uint256 i = 0; i < n; ++i) {
            uint256 word = 0;
            for (uint256 j = 0; j < DEGREE; ++j) {
                word |= (uint256(keccak256(abi.encode(values.data(), i, j))) % P) << (224 - 32 * j);
            }
            values[i] = ExtLib.from(bytes32(word));
        }
        assembly ("memory-safe") {
            mstore(add(mload(FREE_POINTER), 0x4000), 0)
        }
    }

    function _same(Ext[] memory a, Ext[] memory b) private pure returns (bool) {
        return keccak256(abi.encode(a)) == keccak256(abi.encode(b));
    }

    function _cost(uint256 start, uint256 middle, uint256 end, bool agree) private pure returns (Cost memory) {
        if (!agree) revert Disagreement();
        return Cost(start - middle, middle - end);
    }
}
