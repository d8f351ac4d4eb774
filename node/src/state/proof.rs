//! EIP-1186's proofs of an account and its storage.

use alloy_primitives::{Address, KECCAK256_EMPTY, U256, keccak256};
use alloy_rpc_types_eth::{EIP1186AccountProofResponse, EIP1186StorageProof};

use super::base::Base;
use super::world::{State, slot_path};
use crate::error::{ChainError, Result, StateError};

impl State {
    /// Against this state's own root, which differs from its header's after an edit.
    pub fn proof(&self, address: Address, keys: &[U256]) -> Result<EIP1186AccountProofResponse> {
        match self.base {
            Base::Empty => {}
            Base::Lost => return Err(StateError::Lost.into()),
            Base::Fork { .. } => {
                return Err(ChainError::Unavailable("a fork has no true state root"));
            }
        }
        let account = self.local(address).cloned().unwrap_or_default();
        let slot = |&key: &U256| EIP1186StorageProof {
            key: key.into(),
            value: account.storage.get(&slot_path(key)).copied().unwrap_or_default(),
            proof: account.storage.proof(&slot_path(key)),
        };
        Ok(EIP1186AccountProofResponse {
            address,
            balance: account.balance,
            code_hash: account.code.as_ref().map_or(KECCAK256_EMPTY, |code| code.hash),
            nonce: account.nonce,
            storage_hash: account.storage.root(),
            account_proof: self.accounts.proof(&keccak256(address)),
            storage_proof: keys.iter().map(slot).collect(),
        })
    }
}
