// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// The AIR has 2^ROW_VARIABLES rows, and a round of its zerocheck has this degree.
uint256 constant ROW_VARIABLES = 16;
uint256 constant ROUND_DEGREE = 5;
uint256 constant PUBLIC_VALUES = 512;

// Every column's value, and then the next row's of those that a constraint reads there.
uint256 constant COLUMN_VALUES = 3272;

// The slots in which the program finds its inputs. Slots 0 and 1 hold those numbers.
uint256 constant PUBLIC_SLOT = 2;
uint256 constant ALPHA_SLOT = 514;
uint256 constant TAU_SLOT = 515;
uint256 constant ROW_SLOT = 531;
uint256 constant VALUES_SLOT = 547;
uint256 constant GAMMA_SLOT = 3819;
uint256 constant POINT_SLOT = 3820;
uint256 constant RESULTS_SLOT = 3847;

// Those in which it leaves what the zerocheck must end in, and the weight at the end of the reduction.
uint256 constant CONSTRAINTS_SLOT = 14703;
uint256 constant WEIGHT_SLOT = 14725;
uint256 constant SLOTS = 16281;

uint256 constant STEP_SUM = 0;
uint256 constant STEP_EACH = 1;
uint256 constant STEP_REVERSE = 2;
uint256 constant STEP_SHIFT = 3;
uint256 constant STEP_SCALE = 4;
uint256 constant STEP_EVALUATE = 5;

// Seven elements. A committed element P holds 128 bits of the trace: bit i is the trace of P times the product of
// (kappa_b + bit b of i).
bytes constant KAPPA = hex"000000000000000000000000000000020000000000000000000000000000000400000000000000000000000000000010"
    hex"000000000000000000000000000001000000000000000000000000000001000000000000000000000000000100000000"
    hex"00000000000000010000000000000000";
