//! What a block or an edit does to an account.

use alloy_primitives::{Address, Bytes, U256};
use alloy_rlp::{RlpDecodable, RlpEncodable};

/// What became of one account. The journal stores these.
#[derive(Clone, Debug, Default, RlpEncodable, RlpDecodable)]
pub struct Change {
    pub address: Address,
    /// The account loses its code and storage first.
    pub wipe: bool,
    pub nonce: u64,
    pub balance: U256,
    pub sets_code: bool,
    pub code: Bytes,
    pub storage: Vec<Slot>,
}

#[derive(Clone, Debug, RlpEncodable, RlpDecodable)]
pub struct Slot {
    pub key: U256,
    pub value: U256,
}

impl Change {
    pub fn set_code(&mut self, code: Bytes) {
        (self.sets_code, self.code) = (true, code);
    }
}
