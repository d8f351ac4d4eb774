// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {ELEMENT_BYTES} from "../field/Field.sol";
import {FREE_POINTER, SEED, SEED_WORD} from "../field/Memory.sol";
import {Vector} from "../field/Vector.sol";
import {DIGEST_BYTES, DIGEST_MASK, FORMAT_VERSION} from "./Protocol.sol";

uint256 constant NONCE_BYTES = 8;

/// @notice A reader of the proof, with the Fiat-Shamir state of all that it has read.
/// @dev What has been read since the last hash is one stretch of calldata, so only its start is kept.
struct Transcript {
    // The calldata address of the proof's next byte.
    uint256 cursor;
    // That of the first byte that `state` does not cover yet.
    uint256 pending;
    bytes32 state;
    // What has been observed since the last hash and is no part of the proof. It comes before what has been read.
    bytes statement;
}

using TranscriptLib for Transcript global;

/// @notice The proof has a format version that this verifier does not know.
error UnknownVersion();

/// @notice The proof is longer or shorter than its queries make it.
error WrongProofLength();

/// @notice A nonce does not give the required zero bits.
error InsufficientWork();

/// @notice Reads a proof from calldata and draws challenges. Any 16 bytes are an element.
/// @dev Reads are not bounded one by one. The cursor only grows, and `finish` refuses unless it stops at the end.
library TranscriptLib {
    /// @custom:phase transcript
    function start(bytes calldata proof) internal pure returns (Transcript memory t) {
        uint256 version;
        assembly ("memory-safe") {
            version := byte(0, calldataload(proof.offset))
            mstore(t, add(proof.offset, 1))
            mstore(add(t, 0x20), add(proof.offset, 1))
            mstore(SEED_WORD, or(shl(32, FORMAT_VERSION), DIGEST_BYTES))
            mstore(add(t, 0x40), keccak256(SEED, 8))
        }
        if (version != FORMAT_VERSION) revert UnknownVersion();
    }

    /// @notice Reverts unless exactly the whole proof has been read.
    function finish(Transcript memory t, bytes calldata proof) internal pure {
        uint256 end;
        assembly ("memory-safe") {
            end := add(proof.offset, proof.length)
        }
        if (t.cursor != end) revert WrongProofLength();
    }

    /// @notice Observes bytes that the proof does not hold, and uses them up. Call it at the start, or after a hash.
    function observe(Transcript memory t, bytes memory statement) internal pure {
        t.statement = statement;
    }

    /// @notice Leaves all that has been read since the last hash unobserved. Rows and siblings have their root for that.
    function skip(Transcript memory t) internal pure {
        t.pending = t.cursor;
    }

    /// @notice Reads and observes a digest.
    function readDigest(Transcript memory t) internal pure returns (bytes32 digest) {
        assembly ("memory-safe") {
            digest := and(calldataload(mload(t)), DIGEST_MASK)
            mstore(t, add(mload(t), DIGEST_BYTES))
        }
    }

    /// @notice Reads and observes an element.
    function readElement(Transcript memory t) internal pure returns (uint256 element) {
        assembly ("memory-safe") {
            element := shr(128, calldataload(mload(t)))
            mstore(t, add(mload(t), ELEMENT_BYTES))
        }
    }

    /// @notice Reads and observes `count` elements, into the vector `out`.
    /// @custom:phase transcript
    function readElements(Transcript memory t, uint256 out, uint256 count) internal pure {
        Vector.load(out, t.cursor, count);
        unchecked {
            t.cursor += count * ELEMENT_BYTES;
        }
    }

    /// @notice Reads a nonce, and reverts unless it proves `bits` of work. Zero bits have no nonce.
    /// @custom:phase transcript
    function checkWork(Transcript memory t, uint256 bits) internal pure {
        if (bits == 0) return;
        unchecked {
            seal(t);
            t.cursor += NONCE_BYTES;
            if ((uint256(seal(t)) >> 192) << (256 - bits) != 0) revert InsufficientWork();
        }
    }

    function drawElement(Transcript memory t) internal pure returns (uint256) {
        return uint256(seal(t)) >> 128;
    }

    /// @notice Checks `work` bits of work, and draws `count` independent indices of `bits` bits, from 4 bytes each.
    /// @custom:phase transcript
    function drawIndices(Transcript memory t, uint256 work, uint256 count, uint256 bits)
        internal
        pure
        returns (uint256[] memory indices)
    {
        // The bits of the state that are still to be drawn. The work has used its first 8 bytes.
        uint256 unread = work == 0 ? 256 : 192;
        if (work == 0) seal(t);
        checkWork(t, work);
        assembly ("memory-safe") {
            indices := mload(FREE_POINTER)
            mstore(indices, count)
            let end := add(indices, shl(5, add(count, 1)))
            mstore(FREE_POINTER, end)
            let state := add(t, 0x40)
            let mask := sub(shl(bits, 1), 1)
            for { let item := add(indices, 0x20) } lt(item, end) { item := add(item, 0x20) } {
                if iszero(unread) {
                    mstore(state, keccak256(state, 0x20))
                    unread := 256
                }
                unread := sub(unread, 32)
                mstore(item, and(shr(unread, mload(state)), mask))
            }
        }
    }

    /// @notice Hashes all that has been observed into the state, and returns that.
    /// @custom:phase transcript
    function seal(Transcript memory t) internal pure returns (bytes32 state) {
        assembly ("memory-safe") {
            let input := mload(FREE_POINTER)
            mstore(input, mload(add(t, 0x40)))
            let end := add(input, 0x20)
            let statement := mload(add(t, 0x60))
            if mload(statement) {
                mcopy(end, add(statement, 0x20), mload(statement))
                end := add(end, mload(statement))
                mstore(statement, 0)
            }
            let size := sub(mload(t), mload(add(t, 0x20)))
            calldatacopy(end, mload(add(t, 0x20)), size)
            state := keccak256(input, sub(add(end, size), input))
            mstore(add(t, 0x20), mload(t))
            mstore(add(t, 0x40), state)
        }
    }
}
