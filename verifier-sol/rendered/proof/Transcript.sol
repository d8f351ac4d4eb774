// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ExtLib, NonCanonical} from "../field/Ext.sol";
import {DEGREE, EACH_BIAS, EACH_TOP, ELEMENT_BYTES, ELEMENT_MASK, P, WORD_BIAS, WORD_TOP} from "../field/Field.sol";
import {FREE_POINTER, SEED, SEED_WORD} from "../field/Memory.sol";
import {DIGEST_BYTES, DIGEST_MASK, FORMAT_VERSION} from "./Protocol.sol";

/// @notice A reader of the proof, with the Fiat-Shamir state of all that it has read.
/// @dev The bytes observed since the last hash lie right after the struct, so `state` and they hash in place.
struct Transcript {
    // The calldata address of the proof's next byte.
    uint256 cursor;
    // How many of the state's eight 4-byte lanes are still to be drawn.
    uint256 unread;
    // The memory address after the observed bytes.
    uint256 fill;
    bytes32 state;
}

using TranscriptLib for Transcript global;

/// @notice The proof has a format version that this verifier does not know.
error UnknownVersion();

/// @notice The proof is longer or shorter than its queries make it.
error WrongProofLength();

/// @notice A nonce does not give the required zero bits.
error InsufficientWork();

/// @notice Reads a proof from calldata and draws challenges.
/// @dev Reads are not bounded one by one. The cursor only grows, and `finish` refuses unless it stops at the end.
library TranscriptLib {
    /// @notice Starts on `proof`. The caller never observes more than `capacity` bytes between two draws.
    /// @custom:phase transcript
    function start(bytes calldata proof, uint256 capacity) internal pure returns (Transcript memory t) {
        assembly ("memory-safe") {
            t := mload(FREE_POINTER)
            // One more word, as `observe` writes whole words.
            mstore(FREE_POINTER, add(t, and(add(capacity, 0xbf), not(0x1f))))
            mstore(t, proof.offset)
            mstore(add(t, 0x20), 0)
            mstore(add(t, 0x40), add(t, 0x80))
            mstore(SEED_WORD, or(shl(32, FORMAT_VERSION), DIGEST_BYTES))
            mstore(add(t, 0x60), keccak256(SEED, 8))
        }
        if (readByte(t) != FORMAT_VERSION) revert UnknownVersion();
    }

    /// @notice Reverts unless exactly the whole proof has been read.
    function finish(Transcript memory t, bytes calldata proof) internal pure {
        uint256 end;
        assembly ("memory-safe") {
            end := add(proof.offset, proof.length)
        }
        if (t.cursor != end) revert WrongProofLength();
    }

    /// @notice A hash of all that has been observed.
    function seal(Transcript memory t) internal pure returns (bytes32) {
        return bytes32(_hash(t));
    }

    /// @notice Observes the first `size` bytes of `word`.
    function observe(Transcript memory t, bytes32 word, uint256 size) internal pure {
        assembly ("memory-safe") {
            let fill := mload(add(t, 0x40))
            mstore(fill, word)
            mstore(add(t, 0x40), add(fill, size))
            mstore(add(t, 0x20), 0)
        }
    }

    /// @notice Observes `size` bytes of calldata. Reverts unless they are canonical coefficients.
    /// @custom:phase transcript
    function observePacked(Transcript memory t, uint256 from, uint256 size) internal pure {
        uint256 faults;
        assembly ("memory-safe") {
            let fill := mload(add(t, 0x40))
            let end := add(fill, size)
            calldatacopy(fill, from, size)
            mstore(end, 0)
            for {} lt(fill, end) { fill := add(fill, 0x20) } {
                let word := mload(fill)
                faults := or(faults, or(word, add(word, WORD_BIAS)))
            }
            mstore(add(t, 0x40), end)
            mstore(add(t, 0x20), 0)
        }
        if (faults & WORD_TOP != 0) revert NonCanonical();
    }

    /// @notice Reads one byte, without observing it.
    function readByte(Transcript memory t) internal pure returns (uint256 value) {
        assembly ("memory-safe") {
            value := byte(0, calldataload(mload(t)))
            mstore(t, add(mload(t), 1))
        }
    }

    /// @notice Reads and observes a digest.
    function readDigest(Transcript memory t) internal pure returns (bytes32) {
        return _read(t, DIGEST_BYTES) & bytes32(DIGEST_MASK);
    }

    /// @notice Reads and observes a canonical element.
    /// @custom:phase transcript
    function readElement(Transcript memory t) internal pure returns (Ext) {
        bytes32 word;
        // `_read`, without its two calls.
        assembly ("memory-safe") {
            word := and(calldataload(mload(t)), ELEMENT_MASK)
            mstore(t, add(mload(t), ELEMENT_BYTES))
            let fill := mload(add(t, 0x40))
            mstore(fill, word)
            mstore(add(t, 0x40), add(fill, ELEMENT_BYTES))
            mstore(add(t, 0x20), 0)
        }
        return ExtLib.from(word);
    }

    /// @notice Reads and observes `count` canonical elements, and returns their calldata address.
    function readElements(Transcript memory t, uint256 count) internal pure returns (uint256 from) {
        unchecked {
            from = t.cursor;
            t.cursor = from + count * ELEMENT_BYTES;
            observePacked(t, from, count * ELEMENT_BYTES);
        }
    }

    /// @notice Reads a nonce, and reverts unless it proves `bits` of work. Zero bits have no nonce.
    /// @custom:phase transcript
    function checkWork(Transcript memory t, uint256 bits) internal pure {
        if (bits == 0) return;
        _hash(t);
        if (uint256(_read(t, 4)) >> 224 >= P) revert NonCanonical();
        if (_drawLane(t) << (256 - bits) != 0) revert InsufficientWork();
    }

    /// @notice Draws a uniform element: each coefficient is 31 bits, drawn again unless it is below p.
    /// @custom:phase transcript
    function drawElement(Transcript memory t) internal pure returns (Ext) {
        unchecked {
            uint256 value = 0;
            if (t.unread == 0) {
                // Mostly the first lanes of a fresh state all serve.
                value = _hash(t) & (ELEMENT_MASK ^ EACH_TOP);
                if ((value + EACH_BIAS) & EACH_TOP == 0) {
                    t.unread = 8 - DEGREE;
                    return Ext.wrap(value);
                }
                value = 0;
            }
            for (uint256 i = 0; i < DEGREE;) {
                uint256 coefficient = _drawLane(t) & 0x7fffffff;
                if (coefficient < P) value |= coefficient << (224 - 32 * i++);
            }
            return Ext.wrap(value);
        }
    }

    /// @notice Draws `count` independent indices of `bits` bits, a lane each.
    /// @custom:phase transcript
    function drawIndices(Transcript memory t, uint256 count, uint256 bits)
        internal
        pure
        returns (uint256[] memory indices)
    {
        if (t.unread == 0) _hash(t);
        assembly ("memory-safe") {
            indices := mload(FREE_POINTER)
            mstore(indices, count)
            let end := add(indices, shl(5, add(count, 1)))
            mstore(FREE_POINTER, end)
            let state := add(t, 0x60)
            let mask := sub(shl(bits, 1), 1)
            let shift := shl(5, mload(add(t, 0x20)))
            for { let item := add(indices, 0x20) } lt(item, end) { item := add(item, 0x20) } {
                if iszero(shift) {
                    // Unread lanes mean that nothing has been observed since the last hash.
                    mstore(state, keccak256(state, 0x20))
                    shift := 256
                }
                shift := sub(shift, 32)
                mstore(item, and(shr(shift, mload(state)), mask))
            }
            mstore(add(t, 0x20), shr(5, shift))
        }
    }

    /// @dev Reads and observes `size` bytes. The word also holds what follows them.
    function _read(Transcript memory t, uint256 size) private pure returns (bytes32 word) {
        assembly ("memory-safe") {
            word := calldataload(mload(t))
            mstore(t, add(mload(t), size))
        }
        observe(t, word, size);
    }

    /// @dev The next lane, in the low 32 bits. The caller masks off the lanes above it.
    function _drawLane(Transcript memory t) private pure returns (uint256) {
        if (t.unread == 0) _hash(t);
        unchecked {
            return uint256(t.state) >> (32 * --t.unread);
        }
    }

    /// @dev Hashes the observed bytes into the state.
    function _hash(Transcript memory t) private pure returns (uint256 state) {
        assembly ("memory-safe") {
            let first := add(t, 0x60)
            state := keccak256(first, sub(mload(add(t, 0x40)), first))
            mstore(first, state)
            mstore(add(t, 0x40), add(t, 0x80))
            mstore(add(t, 0x20), 8)
        }
    }
}
