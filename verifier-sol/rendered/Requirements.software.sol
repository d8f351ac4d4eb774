// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice This build calls none of the field precompiles, so it deploys on any chain.
// solhint-disable-next-line no-empty-blocks
abstract contract Requirements {}
