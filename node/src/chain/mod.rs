//! The chain: its history, its pool and its miner. It knows nothing of JSON.
//!
//! Writers take turns through `miner`, and lock `history` only to append a finished block. A reader
//! copies a [`View`] out and runs without any lock, so a slow call holds up nobody.

mod block;
mod builder;
mod clock;
mod dump;
mod history;
mod mining;
mod pool;
mod store;
mod summary;
mod testing;
mod watchers;

use std::sync::Arc;

use alloy_eips::{BlockId, BlockNumberOrTag};
use alloy_primitives::map::AddressSet;
use alloy_primitives::{Address, B256};
use alloy_rpc_types_eth::{Filter, FilterBlockOption};
use parking_lot::{Mutex, RwLock};
use tokio::sync::{mpsc, watch};

pub use self::block::{Block, PlacedLog, Transaction};
pub use self::builder::{Builder, empty_header, genesis};
use self::clock::Clock;
use self::history::History;
pub use self::history::View;
pub use self::mining::Mining;
use self::pool::Pool;
use self::store::Store;
pub use self::store::{Database, StoreError};
pub use self::summary::Summary;
use self::testing::Snapshots;
use self::watchers::Watchers;
pub use self::watchers::{Event, Interest};
use crate::error::{ChainError, Result, within};
use crate::limits;
use crate::rules::Rules;

/// Told of each mined transaction.
pub type Observer = Arc<dyn Fn(Summary) + Send + Sync>;

pub struct Chain {
    pub rules: Rules,
    history: RwLock<History>,
    miner: Mutex<Miner>,
    mining: watch::Sender<Mining>,
    impersonated: RwLock<AddressSet>,
    watchers: Mutex<Watchers>,
    observer: Option<Observer>,
}

struct Miner {
    next: NextBlock,
    snapshots: Snapshots,
    store: Option<Store>,
}

/// All that decides the next block, beside its parent. A snapshot restores it whole.
#[derive(Clone, Default)]
struct NextBlock {
    pool: Arc<Pool>,
    clock: Clock,
    base_fee: Option<u64>,
}

impl Chain {
    pub fn open(
        mut rules: Rules,
        database: Option<&Database>,
        mining: Mining,
        observer: Option<Observer>,
    ) -> Result<Self, StoreError> {
        let mut history = History::default();
        let (block, state) = genesis(&rules, clock::wall_time());
        history.push(block.into(), state);
        let store = database.map(|file| Store::open(file, &mut rules, &mut history)).transpose()?;
        let miner = Miner { next: NextBlock::default(), snapshots: Snapshots::default(), store };
        Ok(Self {
            rules,
            history: history.into(),
            miner: miner.into(),
            mining: watch::Sender::new(mining),
            impersonated: RwLock::default(),
            watchers: Mutex::default(),
            observer,
        })
    }

    /// Leaves the database as one file. The chain takes no more writes.
    pub fn close(&self) {
        if let Some(store) = &mut self.miner.lock().store {
            store.close();
        }
    }

    pub fn head(&self) -> View {
        self.history.read().head()
    }

    /// The block that `id` names, if there is one.
    pub fn find(&self, id: BlockId) -> Result<Option<View>> {
        if id.is_pending() {
            return self.pending().map(Some);
        }
        let history = self.history.read();
        let number = match id {
            BlockId::Hash(hash) => history.number_of(hash.block_hash),
            BlockId::Number(tag) => Some(resolve(tag, history.height())),
        };
        Ok(number.and_then(|number| history.view(number)))
    }

    pub fn view(&self, id: BlockId) -> Result<View> {
        self.find(id)?.ok_or_else(|| ChainError::UnknownBlock(id.to_string()))
    }

    /// Up to `count` blocks, the last of them being `newest`.
    pub fn blocks_ending(&self, newest: BlockNumberOrTag, count: u64) -> Result<Vec<Arc<Block>>> {
        let history = self.history.read();
        let last = resolve(newest, history.height());
        if last > history.height() {
            return Err(ChainError::UnknownBlock(newest.to_string()));
        }
        Ok(history.range((last + 1).saturating_sub(count), last).cloned().collect())
    }

    /// The block that holds a transaction, and its index there.
    pub fn mined(&self, hash: B256) -> Option<(Arc<Block>, usize)> {
        self.history.read().transaction(hash)
    }

    pub fn pooled(&self, hash: B256) -> Option<Arc<Transaction>> {
        self.miner.lock().next.pool.get(hash)
    }

    pub fn next_nonce(&self, sender: Address) -> u64 {
        let miner = self.miner.lock();
        miner.next.pool.next_nonce(&self.head().state, sender)
    }

    pub fn logs(&self, filter: &Filter) -> Result<Vec<PlacedLog>> {
        let blocks = match filter.block_option {
            FilterBlockOption::AtBlockHash(hash) => vec![self.view(hash.into())?.block],
            FilterBlockOption::Range { from_block, to_block } => {
                let history = self.history.read();
                let [first, last] = [from_block, to_block]
                    .map(|tag| resolve(tag.unwrap_or_default(), history.height()));
                // A poller may start one block past the head, with no end.
                if first > last && to_block.is_some_and(|tag| tag.is_number()) {
                    return Err(ChainError::invalid(
                        "invalid block range: it ends before it starts",
                    ));
                }
                let span = last.min(history.height()).saturating_sub(first) + 1;
                within("the number of blocks to search", span, limits::LOG_BLOCKS)?;
                let with_logs = |block: &&Arc<Block>| !block.header.logs_bloom.is_zero();
                history.range(first, last).filter(with_logs).cloned().collect()
            }
        };
        let mut logs = Vec::new();
        for block in blocks.iter().filter(|block| watchers::may_match(filter, block)) {
            logs.extend(block.logs(|_, log| filter.matches(log)));
            within("the number of logs", logs.len() as u64, limits::LOGS as u64)?;
        }
        Ok(logs)
    }

    pub fn watch(&self, interest: Interest) -> Result<mpsc::Receiver<Event>> {
        self.watchers.lock().add(interest)
    }
}

/// A dev chain never reorganises by itself, so its head is also safe and final.
fn resolve(tag: BlockNumberOrTag, height: u64) -> u64 {
    match tag {
        BlockNumberOrTag::Number(number) => number,
        BlockNumberOrTag::Earliest => 0,
        _ => height,
    }
}
