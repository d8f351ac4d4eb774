//! Where a compiled program is kept: in its verifier's code, or in contracts of its own.

use alloy_primitives::{Bytes, hex, keccak256};
use minijinja::{Value, context};

/// EIP-170's limit, less the STOP that a table starts with.
const TABLE_BYTES: usize = 24_575;

pub struct Tables {
    program: Vec<u8>,
    /// The code of each contract. There is none if the verifier has room for the program.
    codes: Vec<Vec<u8>>,
}

impl Tables {
    /// `code_bytes` bounds the verifier's code beside its program.
    pub fn new(program: Vec<u8>, code_bytes: usize) -> Self {
        let held = program.len() + code_bytes <= TABLE_BYTES;
        let parts = program.chunks(TABLE_BYTES).filter(|_| !held);
        Self { codes: parts.map(|part| [&[0], part].concat()).collect(), program }
    }

    /// What `Program.sol.j2` needs.
    pub fn context(&self) -> Value {
        let table = |(index, code): (usize, &Vec<u8>)| {
            let (hash, bytes) = (keccak256(code).to_string(), code.len() - 1);
            context! { hash, offset => index * TABLE_BYTES, bytes }
        };
        context! {
            program => self.program.chunks(48).map(hex::encode).collect::<Value>(),
            program_bytes => self.program.len(),
            allocated_bytes => 32 + self.program.len().next_multiple_of(32),
            tables => self.codes.iter().enumerate().map(table).collect::<Value>(),
        }
    }

    /// The data of the transactions that deploy them.
    pub fn initcodes(&self) -> Vec<Bytes> {
        let initcode = |code: &Vec<u8>| {
            let [high, low] = (code.len() as u16).to_be_bytes();
            // PUSH2 length, DUP1, PUSH1 10, PUSH0, CODECOPY, PUSH0, RETURN
            [&[0x61, high, low, 0x80, 0x60, 10, 0x5f, 0x39, 0x5f, 0xf3], &code[..]].concat().into()
        };
        self.codes.iter().map(initcode).collect()
    }
}
