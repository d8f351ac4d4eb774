// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// The workload circle-stark.
uint256 constant LOG_ROWS = 16;
uint256 constant COLUMNS = 64;
// Of the trees of the trace and of the quotient.
uint256 constant DEPTH = 22;
uint256 constant QUERIES = 12;

// The quotient is two chunks, each committed as four base-field columns.
uint256 constant CHUNK_COLUMNS = 4;
uint256 constant QUOTIENT_COLUMNS = 8;

// Bits of work.
uint256 constant OOD_WORK = 0;
uint256 constant BATCH_WORK = 16;
uint256 constant COMMIT_WORK = 0;
uint256 constant QUERY_WORK = 30;

// Plonky3's hashes of the trace's shape and of the opening's, with the bits of work and the queries.
bytes32 constant STARK_SEPARATOR = 0x419ba40b900f7784d4825edc82f76def2947df91af796056d0c40fec0762c9bd;
bytes32 constant OPENING_SEPARATOR = 0xbaba8eacca600edb875fe49244a80f4cf8901efbccda4b88a07800d2b3c6e69c;

// A point (x, y) of the circle is y / (1 + x) on the projective line. The last row is at minus the first.
uint256 constant FIRST_ROW = 696752501;
uint256 constant ROW_STEP = 518957542;
uint256 constant ROW_STEP_X = 2135874973;
uint256 constant ROW_STEP_Y = 483411332;

// One over the last row's selector at that row.
uint256 constant LAST_ROW_SCALE = 2147450879;

// The trace's vanishing polynomial on the first chunk's domain, and minus it on the second's. Its square is 1/2.
uint256 constant CHUNK_OFFSET = 32768;

uint256 constant HALF = 1 << 30;
