//! Where a call's gas goes: by phase, by function, by precompile and by opcode.

mod call_stack;
mod gas;
mod inspector;
mod summary;
mod tree;

pub use self::gas::{FunctionGas, OpcodeGas, PhaseGas, PrecompileGas, Profile};
