//! The powers that only a dev chain has: editing state, moving time, going back.

use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_primitives::{Address, B256};

use super::history::{Entry, Mark};
use super::{Chain, Event, NextBlock, dump};
use crate::error::{ChainError, Result, within};
use crate::state::Change;
use crate::{accounts, limits};

#[derive(Default)]
pub struct Snapshots {
    taken: BTreeMap<u64, (Mark, NextBlock)>,
    next_id: u64,
}

impl Chain {
    /// Changes an account in the head's state.
    pub fn edit(&self, address: Address, edit: impl FnOnce(&mut Change)) -> Result<()> {
        let mut miner = self.miner.lock();
        let mut change = self.head().state.unchanged(address);
        edit(&mut change);
        let change = Arc::new(change);
        self.store(&mut miner, &Entry::Edit(change.clone()))?;
        self.history.write().edit(change);
        // A new nonce or balance can outdate waiting transactions, or make them ready.
        Arc::make_mut(&mut miner.next.pool).prune(&self.head().state);
        self.automine(&mut miner)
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
        if accounts::signer(address).is_some() || self.impersonated.read().contains(&address) {
            Ok(())
        } else {
            Err(ChainError::UnknownAccount(address))
        }
    }

    pub fn drop_transaction(&self, hash: B256) -> bool {
        Arc::make_mut(&mut self.miner.lock().next.pool).remove(hash)
    }

    pub fn set_next_base_fee(&self, base_fee: u64) {
        self.miner.lock().next.base_fee = Some(base_fee);
    }

    pub fn set_next_timestamp(&self, timestamp: u64) -> Result<()> {
        let mut miner = self.miner.lock();
        miner.next.clock.set_next(timestamp, self.head().block.header.timestamp)
    }

    pub fn increase_time(&self, seconds: u64) -> Result<i64> {
        let mut miner = self.miner.lock();
        miner.next.clock.advance(seconds, self.head().block.header.timestamp)
    }

    pub fn snapshot(&self) -> Result<u64> {
        let miner = &mut *self.miner.lock();
        let Snapshots { taken, next_id } = &mut miner.snapshots;
        within("the number of snapshots", taken.len() as u64 + 1, limits::SNAPSHOTS as u64)?;
        let id = *next_id;
        *next_id += 1;
        taken.insert(id, (self.history.read().mark(), miner.next.clone()));
        Ok(id)
    }

    /// Goes back to a snapshot, which uses up that one and all later ones.
    pub fn revert(&self, id: u64) -> Result<bool> {
        let miner = &mut *self.miner.lock();
        let Some((mark, next)) = miner.snapshots.taken.get(&id).cloned() else { return Ok(false) };
        if let Some(store) = &mut miner.store {
            store.rewrite_from(mark.entries, &[])?;
        }
        miner.snapshots.taken.split_off(&id);
        miner.next = next;
        let lost = self.history.write().cut(&mark);
        lost.into_iter().for_each(|block| self.watchers.lock().notify(&Event::Removed(block)));
        // The snapshot may be from a time when mining was not automatic.
        self.automine(miner)?;
        Ok(true)
    }

    /// The whole chain, in the form that [`Self::load`] takes.
    pub fn dump(&self) -> Result<Vec<u8>> {
        let journal = self.history.read().journal().to_vec();
        dump::encode(&self.rules, &journal)
    }

    /// Replaces the whole chain, and empties the pool and the snapshots.
    pub fn load(&self, bytes: &[u8]) -> Result<()> {
        let loaded = dump::decode(&self.rules, bytes)?;
        let miner = &mut *self.miner.lock();
        if let Some(store) = &mut miner.store {
            store.rewrite_from(0, loaded.journal())?;
        }
        miner.snapshots.taken.clear();
        miner.next = NextBlock::default();
        let old = std::mem::replace(&mut *self.history.write(), loaded);

        let (new, mut watchers) = (self.history.read(), self.watchers.lock());
        for block in old.range(0, u64::MAX).filter(|block| new.number_of(block.hash).is_none()) {
            watchers.notify(&Event::Removed(block.clone()));
        }
        for block in new.range(0, u64::MAX).filter(|block| old.number_of(block.hash).is_none()) {
            watchers.notify(&Event::Mined(block.clone()));
        }
        Ok(())
    }
}
