//! Taking transactions in, and turning them into blocks.

use std::sync::Arc;
use std::time::Duration;

use alloy_consensus::{Header, TypedTransaction};
use alloy_primitives::{Address, B256};
use tokio::sync::watch;

use super::history::Entry;
use super::{Block, Builder, Chain, Event, Miner, NextBlock, Summary, Transaction, View};
use crate::error::{ChainError, Result, within};
use crate::{accounts, limits};

/// When the node mines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mining {
    /// A block for each transaction, before its send returns.
    #[default]
    Auto,
    /// A block after each interval, empty if need be.
    Timed(Duration),
    /// Only when asked.
    Manual,
}

impl NextBlock {
    fn base_fee_after(&self, parent: &Block) -> u64 {
        self.base_fee.unwrap_or_else(|| parent.next_base_fee())
    }
}

impl Chain {
    pub fn mining(&self) -> watch::Receiver<Mining> {
        self.mining.subscribe()
    }

    pub fn set_mining(&self, mining: Mining) -> Result<()> {
        let mut miner = self.miner.lock();
        self.mining.send_replace(mining);
        self.automine(&mut miner)
    }

    pub fn next_base_fee(&self) -> u64 {
        let miner = self.miner.lock();
        miner.next.base_fee_after(&self.head().block)
    }

    /// Queues a signed transaction, and mines it at once if mining is automatic.
    pub fn submit(&self, transaction: Transaction) -> Result<B256> {
        self.admit(&mut self.miner.lock(), transaction)
    }

    /// Signs for an unlocked or impersonated sender. `build` gets the sender's next nonce and the
    /// next base fee, which no other send can change meanwhile.
    pub fn submit_from(
        &self,
        sender: Address,
        build: impl FnOnce(u64, u64) -> Result<TypedTransaction>,
    ) -> Result<B256> {
        let mut miner = self.miner.lock();
        let head = self.head();
        let nonce = miner.next.pool.next_nonce(&head.state, sender);
        let transaction = build(nonce, miner.next.base_fee_after(&head.block))?;
        self.admit(&mut miner, accounts::sign(sender, transaction))
    }

    fn admit(&self, miner: &mut Miner, transaction: Transaction) -> Result<B256> {
        let (head, hash) = (self.head(), *transaction.tx_hash());
        self.rules.validate(&transaction, &self.next_header(&miner.next, &head))?;
        let transaction = Arc::new(transaction);
        Arc::make_mut(&mut miner.next.pool).insert(&head.state, transaction.clone())?;
        self.watchers.lock().notify(&Event::Pooled(transaction));
        match self.automine(miner) {
            // A send that reports an error must not be mined later.
            Err(error) if Arc::make_mut(&mut miner.next.pool).remove(hash) => Err(error),
            _ => Ok(hash),
        }
    }

    /// If mining is automatic, gives a block to each transaction that is ready.
    pub(super) fn automine(&self, miner: &mut Miner) -> Result<()> {
        while *self.mining.borrow() == Mining::Auto && !miner.next.pool.is_empty() {
            let (builder, summaries) = self.fill(&miner.next, &self.head(), 1, true)?;
            if builder.len() == 0 {
                break;
            }
            self.append(miner, builder, summaries)?;
        }
        Ok(())
    }

    /// Mines `count` blocks, each `interval` seconds after its parent if one is given.
    pub fn mine(&self, count: u64, interval: Option<u64>) -> Result<()> {
        within("the number of blocks to mine", count, limits::BLOCKS_PER_REQUEST)?;
        let end = self.head().block.header.timestamp;
        let end = end.saturating_add(interval.unwrap_or(0).saturating_mul(count));
        within("the timestamp", end, limits::TIMESTAMP)?;
        for _ in 0..count {
            let mut miner = self.miner.lock();
            let head = self.head();
            if let Some(interval) = interval.filter(|&seconds| seconds > 0) {
                let parent = head.block.header.timestamp;
                miner.next.clock.set_next(parent + interval, parent)?;
            }
            let (builder, summaries) = self.fill(&miner.next, &head, usize::MAX, true)?;
            self.append(&mut miner, builder, summaries)?;
            // Lets other writers in between the blocks of a long run.
            parking_lot::MutexGuard::unlock_fair(miner);
        }
        Ok(())
    }

    /// The block that mining would give now.
    pub(super) fn pending(&self) -> Result<View> {
        let (next, head) = {
            let miner = self.miner.lock();
            (miner.next.clone(), self.head())
        };
        let (block, state) = if next.pool.is_empty() {
            // Every estimate comes this way, so it spares them the executor.
            let state_root = head.state.root();
            let header = Header { state_root, ..self.next_header(&next, &head) };
            let (transactions, changes) = Default::default();
            (Block { hash: header.hash_slow(), header, transactions, changes }, head.state)
        } else {
            self.fill(&next, &head, usize::MAX, false)?.0.seal()?
        };
        Ok(View { block: block.into(), state, hashes: head.hashes })
    }

    fn next_header(&self, next: &NextBlock, parent: &View) -> Header {
        let parent = &parent.block;
        let timestamp = next.clock.next_timestamp(parent.header.timestamp);
        let base_fee = next.base_fee_after(parent);
        super::empty_header(&self.rules, parent.hash, parent.number() + 1, timestamp, base_fee)
    }

    /// Runs up to `most` of the pool's transactions. One that cannot run now stays in the pool.
    fn fill(
        &self,
        next: &NextBlock,
        parent: &View,
        most: usize,
        report: bool,
    ) -> Result<(Builder, Vec<Summary>)> {
        let header = self.next_header(next, parent);
        let (number, base_fee) = (header.number, header.base_fee_per_gas.unwrap_or_default());
        let mut builder = Builder::new(&self.rules, parent.draft(), header)?;
        let report = report && self.observer.is_some();
        if report {
            builder.meter_precompiles();
        }
        let mut summaries = Vec::new();
        next.pool.offer(&parent.state, base_fee, |transaction| {
            if builder.len() == most {
                return false;
            }
            let Ok(result) = builder.push(transaction) else { return false };
            if report {
                let precompiles = builder.take_precompile_gas();
                summaries.push(Summary::new(
                    &self.rules,
                    number,
                    transaction,
                    &result,
                    precompiles,
                ));
            }
            true
        });
        Ok((builder, summaries))
    }

    /// The block is stored before any client can see it.
    fn append(&self, miner: &mut Miner, builder: Builder, summaries: Vec<Summary>) -> Result<()> {
        let (block, state) = builder.seal()?;
        let block = Arc::new(block);
        self.store(miner, &Entry::Block(block.clone()))?;
        self.history.write().push(block.clone(), state.clone());
        if !block.transactions.is_empty() {
            Arc::make_mut(&mut miner.next.pool).prune(&state);
        }
        miner.next.clock.tick();
        miner.next.base_fee = None;
        self.watchers.lock().notify(&Event::Mined(block));
        if let Some(observer) = &self.observer {
            summaries.into_iter().for_each(|summary| observer(summary));
        }
        Ok(())
    }

    pub(super) fn store(&self, miner: &mut Miner, entry: &Entry) -> Result<(), ChainError> {
        let Some(store) = &mut miner.store else { return Ok(()) };
        let position = self.history.read().journal().len();
        Ok(store.rewrite_from(position, std::slice::from_ref(entry))?)
    }
}
