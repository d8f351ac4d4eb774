//! A contract's code, made ready for the EVM once.

use alloy_primitives::{B256, Bytes, keccak256};
use revm::bytecode::Bytecode;

#[derive(Debug)]
pub struct Code {
    pub hash: B256,
    pub analysed: Bytecode,
}

impl Code {
    pub fn new(bytes: &Bytes) -> Self {
        // Bytes that only start like an EIP-7702 delegation are plain code, which halts at once.
        let analysed = Bytecode::new_raw_checked(bytes.clone())
            .unwrap_or_else(|_| Bytecode::new_legacy(bytes.clone()));
        Self { hash: keccak256(bytes), analysed }
    }
}
