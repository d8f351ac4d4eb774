//! The bytecode that calls a precompile, and stores what came of it.

use alloy_primitives::Address;
use revm::bytecode::opcode::*;

pub const CONTRACT: Address = Address::repeat_byte(0xc0);

/// Where a probe stores each result.
#[derive(Clone, Copy)]
pub enum Slot {
    Success,
    Size,
    Hash,
    Gas,
}

/// One call, whose input is the calldata.
#[derive(Clone, Copy)]
pub struct Probe {
    pub opcode: u8,
    pub target: Address,
    pub value: u8,
    pub gas: u32,
    /// Zeros lengthen the input to this, so that a test of a limit is no large file.
    pub size: Option<u32>,
}

fn push(value: u32) -> Vec<u8> {
    [&[PUSH4], &value.to_be_bytes()[..]].concat()
}

fn store(slot: Slot) -> [u8; 3] {
    [PUSH1, slot as u8, SSTORE]
}

impl Probe {
    const COPY_CALLDATA: &[u8] = &[CALLDATASIZE, PUSH0, PUSH0, CALLDATACOPY];

    fn call(&self) -> Vec<u8> {
        let size = self.size.map_or(vec![CALLDATASIZE], push);
        let has_value = matches!(self.opcode, CALL | CALLCODE);
        let value: &[u8] = if has_value { &[PUSH1, self.value] } else { &[] };
        let target = [&[PUSH20], self.target.as_slice()].concat();
        [&[PUSH0, PUSH0], &size[..], &[PUSH0], value, &target, &push(self.gas), &[self.opcode]]
            .concat()
    }

    fn call_and_store(&self) -> Vec<u8> {
        [
            &[GAS][..],
            &self.call(),
            &[SWAP1, GAS, SWAP1, SUB],
            &store(Slot::Gas),
            &store(Slot::Success),
            &[RETURNDATASIZE],
            &store(Slot::Size),
            &[RETURNDATASIZE, PUSH0, PUSH0, RETURNDATACOPY, RETURNDATASIZE, PUSH0, KECCAK256],
            &store(Slot::Hash),
        ]
        .concat()
    }

    pub fn code(&self) -> Vec<u8> {
        [Self::COPY_CALLDATA, &self.call_and_store()].concat()
    }

    /// Initcode that makes the call with `input`, which it carries.
    pub fn initcode(self, input: &[u8]) -> Vec<u8> {
        let size = input.len() as u32;
        let copy = [&push(size)[..], &[DUP1, CODESIZE, SUB, PUSH0, CODECOPY]].concat();
        [&copy[..], &Self { size: Some(size), ..self }.call_and_store(), &[STOP], input].concat()
    }

    /// Repeats the call while gas is left, and stores the number of successes.
    pub fn repeated(&self) -> Vec<u8> {
        let start = push(Self::COPY_CALLDATA.len() as u32 + 1);
        let reserve = push(2 * self.gas + 30_000);
        let again = [&[ADD], &reserve[..], &[GAS, GT], &start, &[JUMPI]].concat();
        [Self::COPY_CALLDATA, &[PUSH0, JUMPDEST], &self.call(), &again, &store(Slot::Success)]
            .concat()
    }

    /// Runs the calldata as initcode.
    pub fn creator() -> Vec<u8> {
        [Self::COPY_CALLDATA, &[CALLDATASIZE, PUSH0, PUSH0, CREATE], &store(Slot::Success)].concat()
    }

    /// Stores what it costs to read the target's balance.
    pub fn warmth(&self) -> Vec<u8> {
        let read = [&[GAS, PUSH20], self.target.as_slice(), &[BALANCE, POP, GAS, SWAP1, SUB]];
        [&read.concat()[..], &store(Slot::Gas)].concat()
    }
}
