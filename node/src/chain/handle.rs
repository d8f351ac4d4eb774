//! The parts of a chain, and opening one. The other files of this folder add its methods.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use alloy_primitives::map::AddressSet;
use alloy_primitives::{B256, keccak256};
use parking_lot::{Mutex, RwLock};

use super::history::{History, Mark};
use super::next::NextBlock;
use super::origin;
use super::store::{Database, Store};
use super::summary::Summary;
use super::watchers::Watchers;
use crate::block::Transaction;
use crate::error::{ChainError, StartError};
use crate::fork::Upstream;
use crate::options::Options;
use crate::rules::Rules;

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

/// Told of each mined transaction.
pub type Observer = Arc<dyn Fn(Summary) + Send + Sync>;

pub struct Chain {
    pub rules: Rules,
    pub options: Options,
    pub impersonates_all: AtomicBool,
    /// Whether the console shows transactions and `console.log`.
    pub logging: AtomicBool,
    pub(super) history: RwLock<History>,
    pub(super) miner: Mutex<Miner>,
    pub(super) mining: tokio::sync::watch::Sender<Mining>,
    pub(super) impersonated: RwLock<AddressSet>,
    pub(super) watchers: Mutex<Watchers>,
    pub(super) observer: Option<Observer>,
}

pub(super) struct Miner {
    pub next: NextBlock,
    pub snapshots: Snapshots,
    pub store: Option<Store>,
    /// The last mined transactions that had blobs, with those.
    pub sidecars: VecDeque<Arc<Transaction>>,
    /// Why the last block on a timer failed.
    pub stall: Option<ChainError>,
    /// It changes with the whole history, so that clients can drop their caches.
    pub instance: B256,
}

#[derive(Default)]
pub(super) struct Snapshots {
    pub taken: BTreeMap<u64, (Mark, NextBlock)>,
    pub next_id: u64,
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

pub(super) fn instance_id() -> B256 {
    keccak256(RandomState::new().hash_one(0).to_be_bytes())
}
