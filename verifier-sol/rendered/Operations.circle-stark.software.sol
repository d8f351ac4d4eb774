// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// The precompiles that this build may call for qm31, and their addresses.
// A kernel whose operation is missing works in software.

uint256 constant MUL = 0x0000;
bool constant HAS_MUL = false;

uint256 constant MUL_BASE = 0x0000;
bool constant HAS_MUL_BASE = false;

uint256 constant MUL_BATCH = 0x0000;
bool constant HAS_MUL_BATCH = false;

uint256 constant MAC = 0x0f01;
bool constant HAS_MAC = false;

uint256 constant LIN_PROD = 0x0f02;
bool constant HAS_LIN_PROD = false;

uint256 constant MAT_VEC = 0x0f03;
bool constant HAS_MAT_VEC = false;

uint256 constant POLY_EVAL = 0x0f04;
bool constant HAS_POLY_EVAL = false;

uint256 constant TENSOR_PROD = 0x0f05;
bool constant HAS_TENSOR_PROD = false;

uint256 constant MUL_EACH = 0x0f06;
bool constant HAS_MUL_EACH = false;

uint256 constant INV_BATCH = 0x0f07;
bool constant HAS_INV_BATCH = false;
