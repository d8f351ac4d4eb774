//! Tiny contracts, as runtime bytecode.

use alloy_primitives::{Address, B256, U256, address, hex};

pub const EXT5_SQUARE: Address = address!("0000000000000000000000000000000000000502");

/// Stores its first word in slot 0, and logs it as a topic.
pub const STORE: &[u8] = &hex!("5f35 80 5f55 5f5fa1 00");
/// Returns slot 0.
pub const LOAD: &[u8] = &hex!("5f54 5f52 60205ff3");
/// Reverts with its input.
pub const REVERT: &[u8] = &hex!("365f5f37 365ffd");
/// Runs until its gas is gone.
pub const SPIN: &[u8] = &hex!("5b5f56");

/// Passes its input to `target`, and returns or reverts with the first word of the answer.
pub fn forward(target: Address) -> Vec<u8> {
    let (call, branch) = (hex!("365f5f37 60205f365f5f73"), hex!("5af1 602857 60205ffd 5b60205ff3"));
    [&call[..], target.as_slice(), &branch].concat()
}

pub fn initcode(runtime: &[u8]) -> Vec<u8> {
    let length = (runtime.len() as u32).to_be_bytes();
    [&hex!("63")[..], &length, &hex!("80 600c5f39 5ff3"), runtime].concat()
}

pub fn word(value: u64) -> B256 {
    U256::from(value).into()
}

/// An extension element with only a constant term.
pub fn element(constant: u32) -> B256 {
    B256::right_padding_from(&constant.to_be_bytes())
}
