// SPDX-License-Identifier: MIT OR Apache-2.0
// One file, so that it can be dropped into a project.
// solhint-disable one-contract-per-file
pragma solidity ^0.8.28;

// Stand-ins for the extension-field precompiles, for an EVM that lacks them. In a forge test,
// call `StandIns.etch()` in `setUp`. They give the precompiles' results, at far more gas.
//
// An element is a word that holds its coefficients as u32, the constant term at the top.
// In a binary field it is 128 bits, in the top half of a word.
// The project's `cargo xtask` writes the generated lists.

// generated: stand-in-field-count
uint256 constant FIELD_COUNT = 13;
uint256 constant PRIME_FIELD_COUNT = 11;
// end generated

error BadAddress();
error BadLength();
error BadField();
error BadFlags();
error BadSize();
error NotCanonical();
error ZeroInverse();

struct Field {
    /// Its place in the list of fields.
    uint256 index;
    uint256 prime;
    uint256 degree;
    /// The element X^degree. A tower has none: QM31 over CM31, or MULFIELD's field over GF(2^64).
    uint256 overflow;
    uint256 one;
    /// The bytes of an element, with its padding and without.
    uint256 wordSize;
    uint256 packedSize;
    /// Room for a product before its reduction, so that multiplying allocates nothing.
    uint256[15] product;
}

/// @notice Products in GF(2^128), of elements in the low half of a word.
library Binary {
    uint256 private constant LOW_64 = type(uint64).max;
    /// Bits 0, 5, 10 and so on, to 255.
    uint256 private constant EVERY_FIFTH = 0x8421084210842108421084210842108421084210842108421084210842108421;

    /// @dev Modulo x^128 + tail.
    function mul(uint256 a, uint256 b, uint256 tail) internal pure returns (uint256) {
        return _reduce(_carryless(a, b), 128, tail);
    }

    /// @dev Modulo X^2 + YX + 1, where Y^64 = Y^4 + Y^3 + Y + 1.
    function mulTower(uint256 a, uint256 b) internal pure returns (uint256) {
        (uint256 a0, uint256 a1, uint256 b0, uint256 b1) = (a & LOW_64, a >> 64, b & LOW_64, b >> 64);
        (uint256 low, uint256 high) = (_carryless(a0, b0), _carryless(a1, b1));
        uint256 cross = _carryless(a0 ^ a1, b0 ^ b1) ^ low ^ high;
        return _reduce(low ^ high, 64, 0x1b) | (_reduce(cross ^ (high << 1), 64, 0x1b) << 64);
    }

    /// @dev Of words that keep every fifth bit, an integer product sums at most 26 terms in a column.
    /// So its carries stay in the four bits above that column.
    function _carryless(uint256 a, uint256 b) private pure returns (uint256 c) {
        unchecked {
            for (uint256 i; i < 5; ++i) {
                for (uint256 j; j < 5; ++j) {
                    c ^= ((a & (EVERY_FIFTH << i)) * (b & (EVERY_FIFTH << j))) & (EVERY_FIFTH << ((i + j) % 5));
                }
            }
        }
    }

    function _reduce(uint256 c, uint256 degree, uint256 tail) private pure returns (uint256) {
        for (uint256 high = c >> degree; high != 0; high = c >> degree) {
            c ^= high << degree;
            for (uint256 i; i < 8; ++i) {
                if ((tail >> i) & 1 == 1) c ^= high << i;
            }
        }
        return c;
    }
}

/// @notice Schoolbook arithmetic in any of the fields.
library Arithmetic {
    function field(uint256 id) internal pure returns (Field memory f) {
        (f.index, f.prime, f.overflow) = _row(id);
        f.degree = id & 0xff;
        if (f.prime == 2) (f.one, f.wordSize, f.packedSize) = (1 << 128, 16, 16);
        else (f.one, f.wordSize, f.packedSize) = (1 << 224, 32, 4 * f.degree);
    }

    function checked(Field memory f, uint256 a) internal pure returns (uint256) {
        if (f.prime == 2) return a;
        if (a << (32 * f.degree) != 0) revert NotCanonical();
        for (uint256 i; i < f.degree; ++i) {
            if (_at(a, i) >= f.prime) revert NotCanonical();
        }
        return a;
    }

    function add(Field memory f, uint256 a, uint256 b) internal pure returns (uint256 c) {
        if (f.prime == 2) return a ^ b;
        for (uint256 i; i < f.degree; ++i) c |= _place(addmod(_at(a, i), _at(b, i), f.prime), i);
    }

    function sub(Field memory f, uint256 a, uint256 b) internal pure returns (uint256) {
        return add(f, a, f.prime == 2 ? b : _scale(f, b, f.prime - 1));
    }

    function mul(Field memory f, uint256 a, uint256 b) internal pure returns (uint256 c) {
        if (f.prime == 2) {
            (a, b) = (a >> 128, b >> 128);
            return (f.overflow == 0 ? Binary.mulTower(a, b) : Binary.mul(a, b, f.overflow)) << 128;
        }
        if (b << 32 == 0) return _scale(f, a, _at(b, 0));
        if (f.overflow == 0) return _mulQm31(f, a, b);
        (uint256 k, uint256[15] memory t) = (f.degree, f.product);
        // A sum has at most 16 terms, each below 2^62.
        unchecked {
            for (uint256 i; i < 2 * k - 1; ++i) t[i] = 0;
            for (uint256 i; i < k; ++i) _addScaled(t, i, b, _at(a, i));
            for (uint256 i = 2 * k - 2; i >= k; --i) {
                _addScaled(t, i - k, f.overflow, t[i] % f.prime);
            }
            for (uint256 i; i < k; ++i) c |= _place(t[i] % f.prime, i);
        }
    }

    /// @dev a^(q - 2) in a field of q elements.
    function inverse(Field memory f, uint256 a) internal pure returns (uint256 c) {
        if (a == 0) revert ZeroInverse();
        c = f.one;
        for (uint256 exponent = f.prime ** f.degree - 2; exponent != 0; exponent >>= 1) {
            if (exponent & 1 == 1) c = mul(f, c, a);
            a = mul(f, a, a);
        }
    }

    /// @dev A field's index, prime and overflow.
    function _row(uint256 id) private pure returns (uint256, uint256, uint256) {
        // generated: stand-in-fields
        if (id == 0x0001) return (0, 0x7f000001, 0); // koalabear
        if (id == 0x0004) return (1, 0x7f000001, _place(0x3, 0)); // koalabear-ext4
        if (id == 0x0005) return (2, 0x7f000001, _place(0x1, 0) | _place(0x7f000000, 2)); // koalabear-ext5
        if (id == 0x0008) return (3, 0x7f000001, _place(0x3, 0)); // koalabear-ext8
        if (id == 0x0101) return (4, 0x78000001, 0); // babybear
        if (id == 0x0104) return (5, 0x78000001, _place(0xb, 0)); // babybear-ext4
        if (id == 0x0105) return (6, 0x78000001, _place(0x2, 0)); // babybear-ext5
        if (id == 0x0108) return (7, 0x78000001, _place(0xb, 0)); // babybear-ext8
        if (id == 0x0201) return (8, 0x7fffffff, 0); // m31
        if (id == 0x0202) return (9, 0x7fffffff, _place(0x7ffffffe, 0)); // cm31
        if (id == 0x0204) return (10, 0x7fffffff, 0); // qm31
        if (id == 0x0380) return (11, 0x2, 0x87); // ghash
        if (id == 0x0480) return (12, 0x2, 0); // mulfield
        // end generated
        revert BadField();
    }

    /// @dev In the basis 1, i, u, iu, with i^2 = -1 and u^2 = 2 + i.
    function _mulQm31(Field memory f, uint256 a, uint256 b) private pure returns (uint256 c) {
        uint256 ai = _timesI(f, a);
        c = add(f, _scale(f, a, _at(b, 0)), _scale(f, ai, _at(b, 1)));
        // The rest is u(x + yu) = xu + (2 + i)y.
        uint256 rest = add(f, _scale(f, a, _at(b, 2)), _scale(f, ai, _at(b, 3)));
        (uint256 xu, uint256 y) = ((rest >> 192) << 128, rest << 64);
        return add(f, add(f, c, xu), add(f, _scale(f, y, 2), _timesI(f, y)));
    }

    function _timesI(Field memory f, uint256 a) private pure returns (uint256 c) {
        for (uint256 i; i < 4; i += 2) {
            c |= _place((f.prime - _at(a, i + 1)) % f.prime, i) | _place(_at(a, i), i + 1);
        }
    }

    function _scale(Field memory f, uint256 a, uint256 s) private pure returns (uint256 c) {
        for (uint256 i; i < f.degree; ++i) c |= _place(mulmod(_at(a, i), s, f.prime), i);
    }

    /// @dev t += s * a * X^i.
    function _addScaled(uint256[15] memory t, uint256 i, uint256 a, uint256 s) private pure {
        unchecked {
            for (; a != 0; a <<= 32) t[i++] += s * (a >> 224);
        }
    }

    function _at(uint256 a, uint256 i) private pure returns (uint256) {
        unchecked {
            return (a << (32 * i)) >> 224;
        }
    }

    function _place(uint256 coefficient, uint256 i) private pure returns (uint256) {
        unchecked {
            return (coefficient << 224) >> (32 * i);
        }
    }
}

/// @notice One call's input: its header, and a cursor over its operands.
struct Input {
    Field field;
    uint256 n;
    uint256 flags;
    uint256 offset;
}

/// @notice Reads operands from calldata, and refuses any that is not canonical.
library Reader {
    function word(Input memory input) internal pure returns (uint256) {
        return operand(input, input.field.wordSize);
    }

    /// @dev An element that takes `size` bytes. A base-field value in 4 bytes is one too.
    function operand(Input memory input, uint256 size) internal pure returns (uint256) {
        return Arithmetic.checked(input.field, raw(input, size));
    }

    /// @dev A base-field value that is written as a 32-byte integer.
    function scalar(Input memory input) internal pure returns (uint256) {
        uint256 value = raw(input, 32);
        if (value >= input.field.prime) revert NotCanonical();
        return value << 224;
    }

    function operands(Input memory input, uint256 count, uint256 size)
        internal
        pure
        returns (uint256[] memory list)
    {
        list = new uint256[](count);
        for (uint256 i; i < count; ++i) list[i] = operand(input, size);
    }

    /// @dev Room for one result per row that is left, each `size` bytes long with `width` terms.
    function rows(Input memory input, uint256 size, uint256 width)
        internal
        pure
        returns (uint256[] memory)
    {
        uint256 m = (msg.data.length - input.offset) / size;
        if (m > 1024 || m * width > 65_536) revert BadSize();
        return new uint256[](m);
    }

    function raw(Input memory input, uint256 size) internal pure returns (uint256 value) {
        uint256 end = input.offset + size;
        if (end > msg.data.length) revert BadLength();
        value = uint256(bytes32(msg.data[input.offset:end]));
        input.offset = end;
    }
}

/// @notice Any one precompile. Words after the code say which: see `StandIns.code`.
contract StandIn {
    using Arithmetic for Field;
    using Reader for Input;

    // solhint-disable-next-line no-complex-fallback
    fallback(bytes calldata) external payable returns (bytes memory) {
        uint256 precompile = _trailer(0);
        (uint256 id, uint256 operation) = (precompile >> 8, precompile & 0xff);
        bool generic = id == 0x0f;
        Input memory input;
        if (generic) {
            uint256 header = input.raw(8) >> 192;
            (id, input.n, input.flags) = (header >> 48, uint16(header >> 32), uint32(header));
            if (input.n > 1024) revert BadSize();
        }
        input.field = Arithmetic.field(id);
        if ((_trailer(1 + input.field.index) >> input.flags) & 1 == 0) revert BadFlags();

        uint256[] memory results = generic ? _generic(precompile, input) : _fixed(operation, input);
        if (input.offset != msg.data.length) revert BadLength();
        return _encode(results, input.field.wordSize);
    }

    /// @dev The first `size` bytes of each word.
    function _encode(uint256[] memory results, uint256 size) private pure returns (bytes memory out) {
        // The last word may reach past the end.
        out = new bytes(size * results.length + 32);
        assembly ("memory-safe") {
            let count := mload(results)
            for { let i := 0 } lt(i, count) { i := add(i, 1) } {
                mstore(add(add(out, 32), mul(i, size)), mload(add(add(results, 32), mul(i, 32))))
            }
            mstore(out, mul(count, size))
        }
    }

    /// @dev Word `i` after the code. The first stands for `address(this)`, which DELEGATECALL changes.
    function _trailer(uint256 i) private pure returns (uint256 word) {
        uint256 fromEnd = 32 * (1 + FIELD_COUNT - i);
        assembly ("memory-safe") {
            codecopy(0, sub(codesize(), fromEnd), 32)
            word := mload(0)
        }
    }

    /// @dev The low four bits name the operation, and the next its batch form.
    function _fixed(uint256 operation, Input memory input) private pure returns (uint256[] memory) {
        input.n = operation < 0x10 ? 1 : msg.data.length / (operation == 0x12 ? 32 : 64);
        return _each(operation == 0x13 ? 5 : operation & 0x0f, input);
    }

    function _generic(uint256 precompile, Input memory input) private pure returns (uint256[] memory) {
        // generated: stand-in-calls
        if (precompile == 0x0f01) return _mac(input);
        if (precompile == 0x0f02) return _linProd(input);
        if (precompile == 0x0f03) return _matVec(input);
        if (precompile == 0x0f04) return _polyEval(input);
        if (precompile == 0x0f05) return _tensorProd(input);
        if (precompile == 0x0f06) return _mulEach(input);
        if (precompile == 0x0f07) return _invBatch(input);
        // end generated
        revert BadAddress();
    }

    function _each(uint256 operation, Input memory input) private pure returns (uint256[] memory out) {
        Field memory f = input.field;
        out = new uint256[](input.n);
        for (uint256 i; i < out.length; ++i) {
            uint256 a = input.word();
            if (operation == 1) out[i] = f.mul(a, input.word());
            else if (operation == 2) out[i] = f.mul(a, a);
            else if (operation == 3) out[i] = f.add(a, input.word());
            else if (operation == 4) out[i] = f.sub(a, input.word());
            else out[i] = f.mul(a, input.scalar());
        }
    }

    function _mulEach(Input memory input) private pure returns (uint256[] memory) {
        return _each(1, input);
    }

    function _mac(Input memory input) private pure returns (uint256[] memory out) {
        Field memory f = input.field;
        out = new uint256[](1);
        if (input.flags == 1) out[0] = input.word();
        for (uint256 i; i < input.n; ++i) {
            uint256 a = input.word();
            out[0] = f.add(out[0], f.mul(a, input.word()));
        }
    }

    function _linProd(Input memory input) private pure returns (uint256[] memory out) {
        Field memory f = input.field;
        out = new uint256[](1);
        out[0] = f.one;
        for (uint256 i; i < input.n; ++i) {
            uint256 alpha = input.flags & 1 == 1 ? f.one : input.word();
            uint256 beta = input.operand(input.flags & 2 == 2 ? 4 : f.wordSize);
            out[0] = f.mul(out[0], f.add(alpha, f.mul(input.word(), beta)));
        }
    }

    function _matVec(Input memory input) private pure returns (uint256[] memory out) {
        Field memory f = input.field;
        uint256[] memory vector = input.operands(input.n, f.wordSize);
        if (input.flags & 2 == 2) vector = _lagrangeBasis(f, vector);
        if (vector.length == 0) revert BadSize();
        uint256 size = input.flags & 1 == 1 ? 4 : f.packedSize;
        out = input.rows(size * vector.length, vector.length);
        for (uint256 row; row < out.length; ++row) {
            for (uint256 i; i < vector.length; ++i) {
                out[row] = f.add(out[row], f.mul(vector[i], input.operand(size)));
            }
        }
    }

    /// @dev eq(point, .), with the first coordinate on the index's most significant bit.
    function _lagrangeBasis(Field memory f, uint256[] memory point)
        private
        pure
        returns (uint256[] memory basis)
    {
        if (point.length > 10) revert BadSize();
        basis = new uint256[](1 << point.length);
        basis[0] = f.one;
        for (uint256 j; j < point.length; ++j) {
            for (uint256 i; i < 1 << j; ++i) {
                uint256 high = f.mul(basis[i], point[point.length - 1 - j]);
                (basis[i], basis[i + (1 << j)]) = (f.sub(basis[i], high), high);
            }
        }
    }

    function _polyEval(Input memory input) private pure returns (uint256[] memory out) {
        Field memory f = input.field;
        uint256[] memory terms = input.operands(input.n, input.flags & 2 == 2 ? f.packedSize : f.wordSize);
        uint256 size = input.flags & 1 == 1 ? 4 : f.wordSize;
        out = input.rows(size, input.n);
        for (uint256 row; row < out.length; ++row) {
            uint256 x = input.operand(size);
            for (uint256 i = input.n; i > 0; --i) out[row] = f.add(f.mul(out[row], x), terms[i - 1]);
        }
    }

    function _tensorProd(Input memory input) private pure returns (uint256[] memory out) {
        Field memory f = input.field;
        if (input.n > 64) revert BadSize();
        uint256[] memory pairs = input.operands(2 * input.n, f.wordSize);
        uint256 size = input.flags & 1 == 1 ? 4 : f.wordSize;
        out = input.rows(size, input.n);
        for (uint256 row; row < out.length; ++row) {
            uint256 x = input.operand(size);
            out[row] = f.one;
            for (uint256 i; i < pairs.length; i += 2) {
                out[row] = f.mul(out[row], f.add(pairs[i], f.mul(pairs[i + 1], x)));
                x = f.mul(x, x);
            }
        }
    }

    /// @dev Montgomery's trick: `out` first holds the products of the elements before each.
    function _invBatch(Input memory input) private pure returns (uint256[] memory out) {
        Field memory f = input.field;
        uint256[] memory elements = input.operands(input.n, f.wordSize);
        out = new uint256[](input.n);
        uint256 running = f.one;
        for (uint256 i; i < input.n; ++i) (out[i], running) = (running, f.mul(running, elements[i]));
        running = f.inverse(running);
        for (uint256 i = input.n; i > 0; --i) {
            out[i - 1] = f.mul(out[i - 1], running);
            running = f.mul(running, elements[i - 1]);
        }
    }
}

/// @notice The one cheat code that the stand-ins need.
interface IEtch {
    function etch(address target, bytes calldata code) external;
}

/// @notice Puts the stand-ins in place.
library StandIns {
    IEtch private constant VM = IEtch(address(uint160(uint256(keccak256("hevm cheat code")))));

    /// @notice Puts a stand-in at the address of every precompile.
    function etch() internal {
        // generated: stand-in-addresses
        _etch(0x0401); // EXT4_MUL
        _etch(0x0402); // EXT4_SQUARE
        _etch(0x0403); // EXT4_ADD
        _etch(0x0404); // EXT4_SUB
        _etch(0x0405); // EXT4_MUL_BASE
        _etch(0x0411); // EXT4_MUL_BATCH
        _etch(0x0412); // EXT4_SQUARE_BATCH
        _etch(0x0413); // EXT4_MUL_BASE_BATCH
        _etch(0x0501); // EXT5_MUL
        _etch(0x0502); // EXT5_SQUARE
        _etch(0x0503); // EXT5_ADD
        _etch(0x0504); // EXT5_SUB
        _etch(0x0505); // EXT5_MUL_BASE
        _etch(0x0511); // EXT5_MUL_BATCH
        _etch(0x0512); // EXT5_SQUARE_BATCH
        _etch(0x0513); // EXT5_MUL_BASE_BATCH
        _etch(0x0801); // EXT8_MUL
        _etch(0x0802); // EXT8_SQUARE
        _etch(0x0803); // EXT8_ADD
        _etch(0x0804); // EXT8_SUB
        _etch(0x0805); // EXT8_MUL_BASE
        _etch(0x0811); // EXT8_MUL_BATCH
        _etch(0x0812); // EXT8_SQUARE_BATCH
        _etch(0x0813); // EXT8_MUL_BASE_BATCH
        _etch(0x0f01); // EXTFIELD_MAC
        _etch(0x0f02); // EXTFIELD_LIN_PROD
        _etch(0x0f03); // EXTFIELD_MAT_VEC
        _etch(0x0f04); // EXTFIELD_POLY_EVAL
        _etch(0x0f05); // EXTFIELD_TENSOR_PROD
        _etch(0x0f06); // EXTFIELD_MUL_EACH
        _etch(0x0f07); // EXTFIELD_INV_BATCH
        // end generated
    }

    /// @notice The code for one address: a `StandIn`, the address, and a word for each field, with a
    /// bit for each value of the flags that it serves there.
    function code(uint160 precompile) internal pure returns (bytes memory) {
        (uint256 flags, uint256 binaryFlags) = (0x1, 0x1);
        // generated: stand-in-flags
        if (precompile == 0x0f01) (flags, binaryFlags) = (0x3, 0x3); // EXTFIELD_MAC
        if (precompile == 0x0f02) (flags, binaryFlags) = (0xb, 0x3); // EXTFIELD_LIN_PROD
        if (precompile == 0x0f03) (flags, binaryFlags) = (0xf, 0x5); // EXTFIELD_MAT_VEC
        if (precompile == 0x0f04) (flags, binaryFlags) = (0xf, 0x5); // EXTFIELD_POLY_EVAL
        if (precompile == 0x0f05) (flags, binaryFlags) = (0x3, 0x1); // EXTFIELD_TENSOR_PROD
        // end generated
        uint256[FIELD_COUNT] memory served;
        for (uint256 i; i < FIELD_COUNT; ++i) served[i] = i < PRIME_FIELD_COUNT ? flags : binaryFlags;
        return abi.encodePacked(type(StandIn).runtimeCode, uint256(precompile), served);
    }

    function _etch(uint160 precompile) private {
        VM.etch(address(precompile), code(precompile));
    }
}
