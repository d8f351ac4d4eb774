//! The powers that only a dev chain has: editing state, acting as anyone, and shaping the next block.

use std::sync::atomic::Ordering::Relaxed;

use alloy_primitives::Address;

use super::handle::Chain;
use super::history::Entry;
use super::next::NextBlock;
use crate::change::Change;
use crate::error::{ChainError, Result};

impl Chain {
    /// Changes an account in the head's state.
    pub fn edit(&self, address: Address, edit: impl FnOnce(&mut Change)) -> Result<()> {
        let mut miner = self.miner.lock();
        let mut change = self.head().state.unchanged(address)?;
        edit(&mut change);
        let change = std::sync::Arc::new(change);
        self.store(&mut miner, &Entry::Edit(change.clone()))?;
        self.history.write().edit(change);
        // A new nonce or balance can outdate waiting transactions, or make them ready.
        miner.next.pool.prune(&self.head().state);
        self.automine(&mut miner)
    }

    /// It empties the pool, whose transactions were signed for the old id.
    pub fn set_chain_id(&self, id: u64) -> Result<()> {
        let mut miner = self.miner.lock();
        self.store(&mut miner, &Entry::ChainId(id))?;
        miner.next.pool = Default::default();
        self.history.write().apply(Entry::ChainId(id), None).map_err(ChainError::execution)
    }

    pub fn impersonate(&self, address: Address, enabled: bool) {
        let mut impersonated = self.impersonated.write();
        if enabled {
            impersonated.insert(address);
        } else {
            impersonated.remove(&address);
        }
    }

    /// Succeeds if the node may send in the name of `address`.
    pub fn check_unlocked(&self, address: Address) -> Result<()> {
        let unlocked = self.impersonates_all.load(Relaxed) || self.options.keys.has(address);
        if unlocked || self.impersonated.read().contains(&address) {
            Ok(())
        } else {
            Err(ChainError::UnknownAccount(address))
        }
    }

    /// Reads or changes what decides the next block. `change` also gets the head's timestamp.
    pub fn with_next<T>(&self, change: impl FnOnce(&mut NextBlock, u64) -> T) -> T {
        let mut miner = self.miner.lock();
        change(&mut miner.next, self.head().block.header.timestamp)
    }
}
