//! The chain: its history, its pool and its miner. It knows nothing of JSON-RPC.
//!
//! Writers take turns through `miner`, and lock `history` only to append a finished block. A reader
//! copies a [`View`] out and runs without any lock, so a slow call holds up nobody.

mod anvil_state;
mod block;
mod builder;
mod clock;
mod dump;
pub mod header;
mod history;
mod mining;
mod next;
mod origin;
mod pool;
mod queries;
mod rewind;
mod store;
mod summary;
mod testing;
mod watch;
mod watchers;

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use alloy_primitives::map::AddressSet;
use alloy_primitives::{B256, keccak256};
use parking_lot::{Mutex, RwLock};

pub use self::anvil_state::StateFile;
pub use self::block::{Block, PlacedLog, Transaction, without_blobs};
pub use self::builder::{Builder, Sealed};
use self::history::History;
pub use self::history::View;
pub use self::mining::Mining;
pub use self::next::NextBlock;
pub use self::origin::system_contracts;
use self::rewind::Snapshots;
pub use self::rewind::{Forking, Maker};
use self::store::Store;
pub use self::store::{Database, StoreError};
pub use self::summary::Summary;
use self::watchers::Watchers;
pub use self::watchers::{Event, Interest};
use crate::error::ChainError;
use crate::fork::Upstream;
use crate::{Options, Rules, StartError};

/// Told of each mined transaction.
pub type Observer = Arc<dyn Fn(Summary) + Send + Sync>;

pub struct Chain {
    pub rules: Rules,
    pub options: Options,
    pub impersonates_all: AtomicBool,
    /// Whether the console shows transactions and `console.log`.
    pub logging: AtomicBool,
    history: RwLock<History>,
    miner: Mutex<Miner>,
    mining: tokio::sync::watch::Sender<Mining>,
    impersonated: RwLock<AddressSet>,
    watchers: Mutex<Watchers>,
    observer: Option<Observer>,
}

struct Miner {
    next: NextBlock,
    snapshots: Snapshots,
    store: Option<Store>,
    /// The last mined transactions that had blobs, with those.
    sidecars: VecDeque<Arc<Transaction>>,
    /// Why the last block on a timer failed.
    stall: Option<ChainError>,
    /// It changes with the whole history, so that clients can drop their caches.
    instance: B256,
}

impl Chain {
    pub fn open(
        mut rules: Rules,
        options: Options,
        database: Option<&Database>,
        mining: Mining,
        observer: Option<Observer>,
    ) -> Result<Self, StartError> {
        let fork = &options.fork;
        let unforked = |error: ChainError| StartError::Fork(error.to_string());
        let upstream =
            fork.url.as_ref().map(|url| Arc::new(Upstream::new(url, fork, &options.notices)));
        let history = match &upstream {
            Some(upstream) => origin::forked(&options, upstream, fork.block),
            None => origin::fresh(&rules, &options),
        };
        let mut history = history.map_err(unforked)?;
        let store = database.map(|file| {
            let opened = Store::open(file, &mut rules, &mut history, fork.block);
            opened.map_err(|cause| StartError::Database { path: file.path.clone(), cause })
        });
        let miner = Miner {
            store: store.transpose()?,
            next: NextBlock::first(&options, &history),
            snapshots: Snapshots::default(),
            sidecars: VecDeque::new(),
            stall: None,
            instance: instance_id(),
        };
        Ok(Self {
            rules,
            impersonates_all: options.auto_impersonate.into(),
            logging: true.into(),
            options,
            history: history.into(),
            miner: miner.into(),
            mining: tokio::sync::watch::Sender::new(mining),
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
}

fn instance_id() -> B256 {
    keccak256(RandomState::new().hash_one(0).to_be_bytes())
}
