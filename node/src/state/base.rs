//! What lies beneath the accounts that a state holds itself.

use std::sync::Arc;

use alloy_primitives::{Address, B256, U256};
use revm::state::AccountInfo;

use crate::error::StateError;
use crate::fork::Remote;

#[derive(Clone, Debug, Default)]
pub enum Base {
    #[default]
    Empty,
    /// Another chain's state. A reader that must not wait takes only what is in memory.
    Fork { remote: Arc<Remote>, waits: bool },
    /// That of a block which came without its state.
    Lost,
}

impl Base {
    fn read<T: Default>(
        &self,
        read: impl FnOnce(&Remote, bool) -> Result<T, StateError>,
    ) -> Result<T, StateError> {
        match self {
            Self::Empty => Ok(T::default()),
            Self::Fork { remote, waits } => read(remote, *waits),
            Self::Lost => Err(StateError::Lost),
        }
    }

    pub fn account(&self, address: Address) -> Result<Option<AccountInfo>, StateError> {
        self.read(|remote, waits| remote.account(address, waits))
    }

    pub fn storage(&self, address: Address, key: U256) -> Result<U256, StateError> {
        self.read(|remote, waits| remote.storage(address, key, waits))
    }

    pub fn block_hash(&self, number: u64) -> Result<B256, StateError> {
        self.read(|remote, waits| remote.block_hash(number, waits))
    }
}
