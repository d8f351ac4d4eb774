//! Reading the chain.

use std::ops::RangeInclusive;
use std::sync::Arc;

use alloy_eips::{BlockId, BlockNumberOrTag};
use alloy_primitives::{Address, B256};
use alloy_rpc_types_eth::Filter;
use tokio::sync::mpsc;

use super::builder::{Builder, Sealed};
use super::handle::Chain;
use super::history::View;
use super::watchers;
use super::watchers::{Event, Interest};
use crate::block::{Block, PlacedLog, Transaction};
use crate::error::{ChainError, Result, StateError, within};
use crate::fork::Remote;
use crate::limits;
use crate::state::{BlockHashes, State};

impl Chain {
    pub fn head(&self) -> View {
        self.history.read().head()
    }

    /// The oldest block that the node holds itself.
    pub fn oldest(&self) -> Arc<Block> {
        let history = self.history.read();
        history.range(0, u64::MAX).next().expect("a history starts with a block").clone()
    }

    pub fn chain_id(&self) -> u64 {
        self.rules.chain_id_in(&self.head().state)
    }

    pub fn remote(&self) -> Option<Arc<Remote>> {
        self.head().state.remote().cloned()
    }

    pub fn instance(&self) -> B256 {
        self.miner.lock().instance
    }

    /// A dev chain never reorganises by itself, so its head is also safe and final.
    pub fn resolve(&self, tag: BlockNumberOrTag) -> u64 {
        match tag {
            BlockNumberOrTag::Number(number) => number,
            BlockNumberOrTag::Earliest if self.remote().is_some() => 0,
            BlockNumberOrTag::Earliest => self.history.read().first(),
            _ => self.history.read().height(),
        }
    }

    pub fn oldest_state(&self) -> u64 {
        self.history.read().oldest_state()
    }

    /// A mined block that the node holds itself. This waits for nothing.
    pub fn held(&self, id: BlockId) -> Option<View> {
        let number = match id {
            BlockId::Number(BlockNumberOrTag::Pending) => return None,
            BlockId::Number(BlockNumberOrTag::Latest) => return Some(self.head()),
            BlockId::Number(tag) => self.resolve(tag),
            BlockId::Hash(hash) => self.history.read().number_of(hash.block_hash)?,
        };
        self.history.read().view(number)
    }

    /// The block that `id` names, if there is one. One from before a fork has no transactions.
    pub fn find(&self, id: BlockId) -> Result<Option<View>> {
        let number = match (self.held(id), id) {
            (Some(view), _) => return Ok(Some(view)),
            (_, BlockId::Number(BlockNumberOrTag::Pending)) => return self.pending().map(Some),
            (_, BlockId::Number(tag)) => Some(self.resolve(tag)),
            (_, BlockId::Hash(_)) => None,
        };
        let Some(remote) = self.remote().filter(|remote| number < Some(remote.number)) else {
            return Ok(None);
        };
        Ok(remote.block(number.map_or(id, BlockId::from))?.map(|block| {
            let mut state = State::forked(Remote::new(remote.upstream.clone(), &block));
            state.chain_id = Some(self.chain_id());
            View { block: block.into(), state, hashes: BlockHashes::default() }
        }))
    }

    pub fn view(&self, id: BlockId) -> Result<View> {
        self.find(id)?.ok_or_else(|| ChainError::UnknownBlock(id.to_string()))
    }

    /// Those of these blocks that the node holds itself.
    pub fn blocks(&self, numbers: RangeInclusive<u64>) -> Vec<Arc<Block>> {
        self.history.read().range(*numbers.start(), *numbers.end()).cloned().collect()
    }

    /// A builder that stands before the first transaction of a mined block.
    pub fn reopen(&self, block: &Block) -> Result<Builder> {
        let parent = self.find(block.header.parent_hash.into())?;
        let parent =
            parent.ok_or(ChainError::NotFound("the first block is not traceable: its parent"))?;
        if parent.state.is_lost() {
            return Err(StateError::Lost.into());
        }
        Builder::new(&self.rules, parent.draft(), block.header.clone())
    }

    /// Runs a mined block again, for what it does not keep.
    pub fn rebuild(&self, block: &Block) -> Result<Sealed> {
        let mut builder = self.reopen(block)?;
        block
            .transactions
            .iter()
            .try_for_each(|included| builder.push(&included.transaction()).map(drop))?;
        builder.seal()
    }

    /// The block that holds a transaction, and its index there.
    pub fn mined(&self, hash: B256) -> Option<(Arc<Block>, usize)> {
        self.history.read().transaction(hash)
    }

    pub fn pooled(&self, hash: B256) -> Option<Arc<Transaction>> {
        self.miner.lock().next.pool.get(hash)
    }

    /// The last mined transactions that had blobs, with those.
    pub fn sidecars(&self) -> Vec<Arc<Transaction>> {
        self.miner.lock().sidecars.iter().cloned().collect()
    }

    pub fn next_nonce(&self, sender: Address) -> Result<u64> {
        let (pool, head) = self.with_next(|next, _| (next.pool.clone(), self.head()));
        pool.next_nonce(&head.state, sender)
    }

    /// Those in the blocks that the node holds itself.
    pub fn logs(&self, filter: &Filter, numbers: RangeInclusive<u64>) -> Result<Vec<PlacedLog>> {
        let blocks: Vec<_> = {
            let (history, (first, last)) = (self.history.read(), numbers.into_inner());
            let span = last.min(history.height()).saturating_sub(first.max(history.first())) + 1;
            within("the number of blocks to search", span, limits::LOG_BLOCKS)?;
            history
                .range(first, last)
                .filter(|block| !block.header.logs_bloom.is_zero())
                .cloned()
                .collect()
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
