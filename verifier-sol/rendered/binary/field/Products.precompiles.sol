// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// solhint-disable-next-line no-global-import
import "./Field.sol";
import {Gf} from "./Gf.sol";
import {INV_BATCH, MAT_VEC, MUL_EACH, POLY_EVAL, TENSOR_PROD, MAX_ITEMS, Precompile} from "./Precompile.sol";
import {Vector} from "./Vector.sol";

/// @notice A challenge is zero, which happens once in 2^128 draws. Make another proof.
error ZeroChallenge();

/// @notice Products over vectors, with the rules of `Vector`. Each is a call where the chain has its precompile.
library Products {
    using Vector for uint256;
    using Precompile for uint256;

    /// @notice out[i] = a[i] b[i].
    function each(uint256 out, uint256 a, uint256 b, uint256 count) internal view {
        unchecked {
            for (; count > MAX_ITEMS; count -= MAX_ITEMS) {
                each(out, a, b, MAX_ITEMS);
                (out, a, b) = (out.from(MAX_ITEMS), a.from(MAX_ITEMS), b.from(MAX_ITEMS));
            }
        }
        uint256 cursor = Precompile.begin(count, 0);
        uint256 end;
        // A pair may come in either order, so whole words make the input: a0, b0 b1, a1 a2, b2 b3, and so on.
        assembly ("memory-safe") {
            end := add(cursor, shl(5, count))
            mstore(cursor, mload(a))
            for {} lt(add(cursor, 192), end) {} {
                mstore(add(cursor, 16), mload(b))
                mstore(add(cursor, 48), mload(add(a, 16)))
                mstore(add(cursor, 80), mload(add(b, 32)))
                mstore(add(cursor, 112), mload(add(a, 48)))
                mstore(add(cursor, 144), mload(add(b, 64)))
                mstore(add(cursor, 176), mload(add(a, 80)))
                mstore(add(cursor, 208), mload(add(b, 96)))
                mstore(add(cursor, 240), mload(add(a, 112)))
                cursor := add(cursor, 256)
                a := add(a, 128)
                b := add(b, 128)
            }
            for {} lt(cursor, end) {} {
                mstore(add(cursor, 16), mload(b))
                mstore(add(cursor, 48), mload(add(a, 16)))
                cursor := add(cursor, 64)
                a := add(a, 32)
                b := add(b, 32)
            }
        }
        // The last pair of an odd count is a, b, which the loop has written too.
        end.run(MUL_EACH, out, count);
    }

    /// @notice out[i] = s a[i].
    function scale(uint256 out, uint256 a, uint256 s, uint256 count) internal view {
        unchecked {
            for (; count > MAX_ITEMS; count -= MAX_ITEMS) {
                scale(out, a, s, MAX_ITEMS);
                (out, a) = (out.from(MAX_ITEMS), a.from(MAX_ITEMS));
            }
        }
        Precompile.begin(1, 0).put(s).put(a, count).run(MAT_VEC, out, count);
    }

    /// @notice The sum of v[i] x^i, for at least one term.
    function evaluate(uint256 v, uint256 count, uint256 x) internal view returns (uint256 value) {
        unchecked {
            uint256 out = Vector.allocate(1);
            // From the top down. The value so far is the highest coefficient of the next call.
            while (count != 0) {
                uint256 taken = count < MAX_ITEMS ? count : MAX_ITEMS - 1;
                count -= taken;
                uint256 cursor = Precompile.begin(taken + 1, 0).put(v.from(count), taken);
                cursor.put(value).put(x).run(POLY_EVAL, out, 1);
                value = out.get(0);
            }
            out.free();
        }
    }

    /// @notice The same polynomial, of at most 1,024 terms, at each of at most 1,024 points.
    function evaluateEach(uint256 v, uint256 terms, uint256 points, uint256 count) internal view returns (uint256 out) {
        out = Vector.allocate(count);
        Precompile.begin(terms, 0).put(v, terms).put(points, count).run(POLY_EVAL, out, count);
    }

    /// @notice Takes each row of 2^`variables` elements for the values of a multilinear polynomial at the corners,
    /// and evaluates it at `point`, whose first coordinate is on the top bit.
    /// @param count The rows: at most 1,024, with at most 65,536 elements in all and 1,024 in one.
    function multilinear(uint256 rows, uint256 count, uint256 point, uint256 variables)
        internal
        view
        returns (uint256 out)
    {
        if (variables == 0) return rows;
        out = Vector.allocate(count);
        Precompile.begin(variables, 2).put(point, variables).put(rows, count << variables).run(MAT_VEC, out, count);
    }

    /// @notice The product of each of `count` rows of `width` elements. Neither is zero.
    function ofRows(uint256 rows, uint256 width, uint256 count) internal view returns (uint256 out) {
        unchecked {
            out = Vector.allocate(count);
            // Neighbours are pairs as they lie, so each round halves every row, and needs no shuffling.
            uint256 spare = Vector.allocate(count * ((width + 1) >> 1));
            for (; width > 1; width = (width + 1) >> 1) {
                for (uint256 done = 0; done < count;) {
                    done += _halve(spare, rows, width, done, count);
                }
                rows = spare;
            }
            out.copy(rows, count);
            spare.free();
        }
    }

    /// @notice The inverse of each of at least one challenge, and of at most 1,024.
    function inverses(uint256 v, uint256 count) internal view returns (uint256 out) {
        out = Vector.allocate(count);
        unchecked {
            for (uint256 i = 0; i < count; ++i) {
                if (v.get(i) == 0) revert ZeroChallenge();
            }
            Precompile.begin(count, 0).put(v, count).run(INV_BATCH, out, count);
        }
    }

    /// @dev Multiplies the neighbours in as many rows from `first` on as one call takes, and returns their number.
    /// A row of an odd width is padded with a one. The results never overtake the rows, so both may share memory.
    function _halve(uint256 out, uint256 rows, uint256 width, uint256 first, uint256 count)
        private
        view
        returns (uint256 taken)
    {
        unchecked {
            uint256 half = (width + 1) >> 1;
            taken = count - first < MAX_ITEMS / half ? count - first : MAX_ITEMS / half;
            rows = rows.from(first * width);
            uint256 cursor = Precompile.begin(taken * half, 0);
            if (width & 1 == 0) {
                cursor = cursor.put(rows, taken * width);
            } else {
                assembly ("memory-safe") {
                    let size := shl(4, width)
                    for { let end := add(rows, mul(taken, size)) } lt(rows, end) { rows := add(rows, size) } {
                        mstore(cursor, shl(128, 1))
                        mcopy(add(cursor, 16), rows, size)
                        cursor := add(cursor, add(size, 16))
                    }
                }
            }
            cursor.run(MUL_EACH, out.from(first * half), taken * half);
        }
    }
}
