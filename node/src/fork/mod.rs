//! Another chain at one block, read when it is needed.

mod cache;
mod upstream;

use std::hash::Hash;
use std::sync::Arc;
use std::thread;

use alloy_consensus::Header;
use alloy_eips::BlockId;
use alloy_primitives::map::HashMap;
use alloy_primitives::{Address, B256, Bytes, U64, U256, keccak256};
use parking_lot::RwLock;
use revm::state::AccountInfo;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::upstream::{ForkOptions, Upstream};
use crate::block::Block;
use crate::code::Code;
use crate::error::{ChainError, Result, StateError};

/// The upstream's state after the pinned block, and its history up to there.
#[derive(Debug)]
pub struct Remote {
    pub upstream: Arc<Upstream>,
    pub number: u64,
    pub hash: B256,
    accounts: Memo<Address, Option<AccountInfo>>,
    slots: Memo<(Address, U256), U256>,
    hashes: Memo<u64, B256>,
}

/// Nothing is ever dropped from it, so what was read once can be read again without failing.
type Memo<K, V> = RwLock<HashMap<K, V>>;

/// Other chains add fields to a header, so the hash is taken on trust.
#[derive(Deserialize)]
struct WireHeader {
    hash: B256,
    #[serde(flatten)]
    header: Header,
}

impl From<WireHeader> for Block {
    fn from(WireHeader { hash, header }: WireHeader) -> Self {
        Self { hash, header, transactions: Vec::new(), changes: Vec::new() }
    }
}

impl Upstream {
    pub fn chain_id(&self) -> Result<u64> {
        Ok(self.request::<U64>("eth_chainId", &json!([]))?.0.to())
    }

    /// The block that [`ForkOptions::block`] names, without its transactions.
    pub fn block(&self, number: Option<i64>) -> Result<Block> {
        let latest =
            || Ok::<u64, StateError>(self.request::<U64>("eth_blockNumber", &json!([]))?.0.to());
        let is_relative = number.is_none_or(i64::is_negative);
        let number = match number.unwrap_or_default() {
            back if is_relative => latest()?.saturating_add_signed(back),
            number => number as u64,
        };
        let (method, params) = ("eth_getBlockByNumber", json!([U64::from(number), false]));
        let block = match self.request::<Option<WireHeader>>(method, &params)?.0 {
            // It exists, so the node that answered lags behind the others.
            None if is_relative || number <= latest()? => Some(self.request(method, &params)?.0),
            block => block,
        };
        let missing = || ChainError::invalid(format!("{} has no block {number}", self.endpoint()));
        let block = block.map(Block::from).filter(|block| block.number() == number);
        block.ok_or_else(missing)
    }
}

impl Remote {
    pub fn new(upstream: Arc<Upstream>, block: &Block) -> Self {
        let (accounts, slots, hashes) = Default::default();
        Self { upstream, number: block.number(), hash: block.hash, accounts, slots, hashes }
    }

    /// A reply about history. It is never kept, since a reorganisation or a lagging node changes it.
    pub fn ask<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, StateError> {
        Ok(self.upstream.request(method, &params)?.0)
    }

    /// A part of the pinned block's state.
    fn read<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, StateError> {
        // With the origin, a hosted fork that hides what it is cannot spoil the real chain's entries.
        let key = keccak256(format!("{} {method} {params}", self.upstream.endpoint()));
        let cache = self.upstream.cache();
        let cached = cache.and_then(|cache| cache.get(key));
        if let Some(Ok(value)) = cached.as_deref().map(serde_json::from_str) {
            return Ok(value);
        }
        let (value, text) = self.upstream.request(method, &params)?;
        // Some nodes give that for zero, and others when they fail.
        let is_doubtful = text.get() == r#""0x""# && method != "eth_getCode";
        if let Some(cache) = cache.filter(|_| !is_doubtful) {
            cache.put(key, text.get());
        }
        Ok(value)
    }

    /// The pinned block or an earlier one.
    pub fn block(&self, id: BlockId) -> Result<Option<Block>, StateError> {
        let header: Option<WireHeader> = match id {
            BlockId::Hash(hash) => {
                self.ask("eth_getBlockByHash", json!([hash.block_hash, false]))?
            }
            BlockId::Number(number) => {
                Some(self.ask("eth_getBlockByNumber", json!([number, false]))?)
            }
        };
        Ok(header.map(Block::from).filter(|block| block.number() <= self.number))
    }

    /// By hash, so that a reorganisation upstream cannot mix two states.
    fn pin(&self) -> Value {
        json!({ "blockHash": self.hash })
    }

    pub fn account(
        &self,
        address: Address,
        waits: bool,
    ) -> Result<Option<AccountInfo>, StateError> {
        recall(&self.accounts, address, waits, || {
            let params = || json!([address, self.pin()]);
            let (balance, nonce, code) = thread::scope(|scope| {
                let balance = scope.spawn(|| self.read::<U256>("eth_getBalance", params()));
                let nonce = scope.spawn(|| self.read::<U64>("eth_getTransactionCount", params()));
                let code = self.read::<Bytes>("eth_getCode", params());
                (
                    balance.join().expect("it does not panic"),
                    nonce.join().expect("it does not panic"),
                    code,
                )
            });
            let code = Code::new(&code?);
            let info = AccountInfo::new(balance?, nonce?.to(), code.hash, code.analysed);
            Ok((!info.is_empty()).then_some(info))
        })
    }

    pub fn storage(&self, address: Address, key: U256, waits: bool) -> Result<U256, StateError> {
        let fetch = || self.read("eth_getStorageAt", json!([address, B256::from(key), self.pin()]));
        recall(&self.slots, (address, key), waits, fetch)
    }

    pub fn block_hash(&self, number: u64, waits: bool) -> Result<B256, StateError> {
        if number > self.number {
            return Ok(B256::ZERO);
        }
        let fetch = || Ok(self.block(number.into())?.map(|block| block.hash).unwrap_or_default());
        recall(&self.hashes, number, waits, fetch)
    }
}

fn recall<K: Hash + Eq, V: Clone>(
    memo: &Memo<K, V>,
    key: K,
    waits: bool,
    fetch: impl FnOnce() -> Result<V, StateError>,
) -> Result<V, StateError> {
    if let Some(value) = memo.read().get(&key) {
        return Ok(value.clone());
    }
    let value = if waits { fetch()? } else { return Err(StateError::WouldWait) };
    Ok(memo.write().entry(key).or_insert(value).clone())
}
