//! The verifiers over GF(2^128), in software, with the precompiles and with the opcode.

mod arms;
mod kernels;
mod proofs;
#[path = "../../../../binary/tests/binary/small.rs"]
mod small;

pub use self::arms::wanted;
