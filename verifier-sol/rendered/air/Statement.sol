// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// The constants of the workload air-lookup.

// The hash of the constraints' digest, the schedule and the heights.
bytes32 constant STATEMENT_DIGEST = 0x73bac0ebaf70222fdc14e1890fed61b01d6fdb0f33b1ac3d4dd4910afac3d11b;

uint256 constant PUBLIC_VALUES = 9;

// The layers of the lookups' sum, and the zerocheck's rounds with their degree.
uint256 constant LOOKUP_LAYERS = 12;
uint256 constant ROUNDS = 12;
uint256 constant ROUND_DEGREE = 4;

// The values that a proof sends. Preprocessed columns have none if the program holds them.
uint256 constant MAIN_VALUES = 177;
uint256 constant PREPROCESSED_VALUES = 0;
bytes32 constant PREPROCESSED_COMMITMENT = 0x0000000000000000000000000000000000000000000000000000000000000000;

// The most bytes that are observed between two draws.
uint256 constant TRANSCRIPT_BYTES = 3560;

// The columns of the program's widest matrix.
uint256 constant WIDEST_MATRIX = 36;

// The program's memory, and its kinds of step. Those before `STEP_MATRIX` work item by item.
uint256 constant SLOTS = 861;
uint256 constant STEP_ADD = 0;
uint256 constant STEP_SUB = 1;
uint256 constant STEP_MUL = 2;
uint256 constant STEP_CUBE = 3;
uint256 constant STEP_SHIFT = 4;
uint256 constant STEP_SCALE = 5;
uint256 constant STEP_MATRIX = 6;
uint256 constant STEP_HORNER = 7;
uint256 constant STEP_RESULT = 8;
