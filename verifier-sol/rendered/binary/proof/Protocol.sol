// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// The version of the transcript and of the proof's bytes.
uint256 constant FORMAT_VERSION = 2;

// Whether the last oracle's rows are sent without their first entry.
bool constant DERIVES_FIRST_ENTRY = false;

// A digest is the first bytes of a Keccak-256 hash.
uint256 constant DIGEST_BYTES = 25;
uint256 constant DIGEST_MASK = 0xffffffffffffffffffffffffffffffffffffffffffffffffff00000000000000;
