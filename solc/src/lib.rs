//! Finds and runs the Solidity compiler.
