//! Taking transactions in, and turning them into blocks.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use alloy_consensus::{Header, Transaction as _, TypedTransaction};
use alloy_primitives::{Address, B256};
use tokio::sync::watch;

use super::builder::Builder;
use super::handle::{Chain, Miner, Mining, instance_id};
use super::history::{Entry, View};
use super::next::NextBlock;
use super::summary::Summary;
use super::watchers::Event;
use crate::block::{Block, Transaction};
use crate::error::{ChainError, Result, StoreError, within};
use crate::limits;
use crate::notice::Notice;
use crate::state::State;

/// Makes a transaction for the chain as it then is.
pub type Maker<'a> = Box<dyn FnOnce(&View) -> Result<Transaction> + 'a>;

/// A transaction's summary, and the lines of its `console.log`.
type Report = (Summary, Vec<String>);

impl Chain {
    pub fn mining(&self) -> watch::Receiver<Mining> {
        self.mining.subscribe()
    }

    pub fn set_mining(&self, mining: Mining) -> Result<()> {
        let mut miner = self.miner.lock();
        self.mining.send_replace(mining);
        self.automine(&mut miner)
    }

    /// Without its roots.
    pub fn next_header(&self) -> Header {
        let miner = self.miner.lock();
        miner.next.header(&self.rules, &self.head().block)
    }

    pub fn next_base_fee(&self) -> u64 {
        self.next_header().base_fee_per_gas.unwrap_or_default()
    }

    /// Queues a signed transaction, and mines it at once if mining is automatic.
    pub fn submit(&self, transaction: Transaction) -> Result<B256> {
        self.admit(&mut self.miner.lock(), transaction)
    }

    /// Signs for an unlocked or impersonated sender. `build` gets the sender's next nonce and what
    /// decides the next block, which no other send can change meanwhile.
    pub fn submit_from(
        &self,
        sender: Address,
        build: impl FnOnce(u64, &NextBlock, &Header) -> Result<TypedTransaction>,
    ) -> Result<B256> {
        let mut miner = self.miner.lock();
        let (head, next) = (self.head(), &miner.next);
        let nonce = next.pool.next_nonce(&head.state, sender)?;
        let transaction = build(nonce, next, &next.header(&self.rules, &head.block))?;
        self.admit(&mut miner, self.options.keys.sign(sender, transaction))
    }

    fn admit(&self, miner: &mut Miner, transaction: Transaction) -> Result<B256> {
        let (head, hash, is_timed) = (
            self.head(),
            *transaction.tx_hash(),
            matches!(*self.mining.borrow(), Mining::Timed(_)),
        );
        if let Some(ChainError::Store(cause)) = miner.stall.as_ref().filter(|_| is_timed) {
            return Err(StoreError::Io(format!("{cause}, so no block can be mined")).into());
        }
        let least = miner.next.least_gas_price;
        if transaction.max_fee_per_gas() < least {
            return Err(ChainError::Rejected(format!(
                "transaction underpriced: the least gas price is {least}"
            )));
        }
        let header = miner.next.header(&self.rules, &head.block);
        self.rules.validate(&transaction, self.rules.env(&header, &head.state))?;
        let transaction = Arc::new(transaction);
        miner.next.pool.insert(&head.state, transaction.clone())?;
        self.watchers.lock().notify(&Event::Pooled(transaction));
        match self.automine(miner) {
            // A send that reports an error must not be mined later.
            Err(error) if miner.next.pool.remove(hash) => Err(error),
            Err(error) => {
                self.warn(format!("a waiting transaction cannot be mined: {error}"));
                Ok(hash)
            }
            Ok(()) => Ok(hash),
        }
    }

    /// If mining is automatic, gives a block to each transaction that is ready.
    pub(super) fn automine(&self, miner: &mut Miner) -> Result<()> {
        while *self.mining.borrow() == Mining::Auto && !miner.next.pool.is_empty() {
            let (builder, reports) = self.fill(&miner.next, &self.head(), 1, true)?;
            if builder.len() == 0 {
                break;
            }
            self.finish(miner, builder, reports)?;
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
                miner.next.clock.space(interval, head.block.header.timestamp);
            }
            let (builder, reports) = self.fill(&miner.next, &head, usize::MAX, true)?;
            self.finish(&mut miner, builder, reports)?;
            // Lets other writers in between the blocks of a long run.
            parking_lot::MutexGuard::unlock_fair(miner);
        }
        Ok(())
    }

    /// Mines a block that is due on a timer. No client hears of a failure, so the console does, and
    /// the pool waits for the next try.
    pub fn mine_unasked(&self) {
        let Err(error) = self.mine(1, None) else { return };
        let mut miner = self.miner.lock();
        if miner.stall.as_ref().is_none_or(|old| old.to_string() != error.to_string()) {
            self.warn(format!("no block is mined until this is mended: {error}"));
        }
        miner.stall = Some(error);
    }

    pub fn stalled(&self) -> Option<String> {
        self.miner.lock().stall.as_ref().map(ToString::to_string)
    }

    /// The block that mining would give now.
    pub(super) fn pending(&self) -> Result<View> {
        let (next, head) = {
            let miner = self.miner.lock();
            (miner.next.clone(), self.head())
        };
        let (block, state) = if next.pool.is_empty() {
            // Every estimate comes this way, so it spares them the executor.
            let header =
                Header { state_root: head.state.root(), ..next.header(&self.rules, &head.block) };
            let (transactions, changes) = Default::default();
            (Block { hash: header.hash_slow(), header, transactions, changes }, head.state)
        } else {
            let sealed = self.fill(&next, &head, usize::MAX, false)?.0.seal()?;
            (sealed.block, sealed.state)
        };
        Ok(View { block: block.into(), state, hashes: head.hashes })
    }

    /// Runs up to `most` of the pool's transactions. One that cannot run now stays in the pool.
    fn fill(
        &self,
        next: &NextBlock,
        parent: &View,
        most: usize,
        report: bool,
    ) -> Result<(Builder, Vec<Report>)> {
        let header = next.header(&self.rules, &parent.block);
        let (number, base_fee) = (header.number, header.base_fee_per_gas.unwrap_or_default());
        let mut builder = Builder::new(&self.rules, parent.draft(), header)?;
        let report = report && self.observer.is_some() && self.logging.load(Relaxed);
        if report {
            builder.watch(false);
        }
        let mut reports = Vec::new();
        next.pool.offer(&parent.state, base_fee, |transaction| {
            let result = match (builder.len() < most).then(|| builder.push(transaction)) {
                None | Some(Err(ChainError::Rejected(_))) => return Ok(false),
                Some(result) => result?,
            };
            if report {
                let seen = builder.take_seen();
                let summary =
                    Summary::new(&self.rules, number, transaction, &result, seen.precompile_gas);
                reports.push((summary, seen.console.0));
            }
            Ok(true)
        })?;
        Ok((builder, reports))
    }

    /// Blocks on top of `parent` that hold just these transactions. Nothing is kept.
    pub(super) fn build_branch(
        &self,
        next: &NextBlock,
        mut parent: View,
        blocks: Vec<Vec<Maker>>,
    ) -> Result<Vec<View>> {
        // The branch has hashes of its own.
        let known = parent.hashes.list.read()
            [..=(parent.block.number() - parent.hashes.first) as usize]
            .to_vec();
        parent.hashes.list = Arc::new(known.into());
        let (mut next, mut built) = (next.clone(), Vec::new());
        for makers in blocks {
            let mut header = next.header(&self.rules, &parent.block);
            // Else an empty block could repeat the one that it replaces.
            header.mix_hash = instance_id();
            let (hash, transactions, changes) = Default::default();
            let open = Arc::new(Block { hash, header: header.clone(), transactions, changes });
            let mut builder = Builder::new(&self.rules, parent.draft(), header)?;
            for make in makers {
                let so_far = View {
                    block: open.clone(),
                    state: builder.draft().state,
                    hashes: parent.hashes.clone(),
                };
                builder.push(&make(&so_far)?)?;
            }
            let sealed = builder.seal()?;
            parent.hashes.list.write().push(sealed.block.hash);
            (parent.block, parent.state) = (sealed.block.into(), sealed.state);
            built.push(parent.clone());
            next.advance();
        }
        Ok(built)
    }

    fn finish(&self, miner: &mut Miner, builder: Builder, reports: Vec<Report>) -> Result<()> {
        let sealed = builder.seal()?;
        self.append(miner, sealed.block.into(), sealed.state)?;
        for (summary, lines) in reports {
            self.print(lines);
            self.observer.iter().for_each(|observer| observer(summary.clone()));
        }
        Ok(())
    }

    /// The block is stored before any client can see it.
    pub(super) fn append(&self, miner: &mut Miner, block: Arc<Block>, state: State) -> Result<()> {
        self.store(miner, &Entry::Block(block.clone()))?;
        let with_blobs =
            block.transactions.iter().filter(|included| included.envelope.is_eip4844());
        miner
            .sidecars
            .extend(with_blobs.filter_map(|included| miner.next.pool.get(included.hash())));
        miner.sidecars.drain(..miner.sidecars.len().saturating_sub(limits::SIDECARS));
        self.history.write().push(block.clone(), state.clone());
        if !block.transactions.is_empty() {
            miner.next.pool.prune(&state);
        }
        miner.next.advance();
        if miner.stall.take().is_some() {
            self.warn(format!("mining goes on, with block {}", block.number()));
        }
        self.watchers.lock().notify(&Event::Mined(block));
        Ok(())
    }

    pub(super) fn store(&self, miner: &mut Miner, entry: &Entry) -> Result<(), ChainError> {
        let Some(store) = &mut miner.store else { return Ok(()) };
        let position = self.history.read().journal().len();
        Ok(store.rewrite_from(position, std::slice::from_ref(entry))?)
    }

    pub fn shows_console_log(&self) -> bool {
        self.options.console_log && self.logging.load(Relaxed)
    }

    /// Shows the lines of `console.log`.
    pub fn print(&self, lines: Vec<String>) {
        if !lines.is_empty() && self.shows_console_log() {
            self.options.notices.send(Notice::Log(lines.join("\n")));
        }
    }

    pub fn warn(&self, warning: String) {
        self.options.notices.send(Notice::Warning(warning));
    }
}
