//! Transactions that wait for a block.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use alloy_consensus::Transaction as _;
use alloy_eips::Encodable2718;
use alloy_primitives::{Address, B256, U256};
use revm::context::result::InvalidTransaction;
use rpds::RedBlackTreeMapSync as Map;

use crate::block::Transaction;
use crate::error::{ChainError, Result, within};
use crate::limits;
use crate::state::State;

/// Copies share all that they have in common, so a snapshot costs only what changes after it.
#[derive(Clone, Default)]
pub struct Pool {
    queues: Map<Address, Map<u64, Waiting>>,
    by_hash: Map<B256, Arc<Transaction>>,
    bytes: usize,
    arrivals: u64,
}

#[derive(Clone)]
struct Waiting {
    transaction: Arc<Transaction>,
    arrival: u64,
}

impl Pool {
    pub fn is_empty(&self) -> bool {
        self.by_hash.is_empty()
    }

    pub fn get(&self, hash: B256) -> Option<Arc<Transaction>> {
        self.by_hash.get(&hash).cloned()
    }

    /// By sender, and then by nonce.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Transaction>> {
        self.queues.values().flat_map(|queue| queue.values()).map(|waiting| &waiting.transaction)
    }

    /// The first nonce that `sender` has neither used nor queued.
    pub fn next_nonce(&self, state: &State, sender: Address) -> Result<u64> {
        let mined = state.nonce(sender)?;
        let queued = self.queues.get(&sender).into_iter().flat_map(|queue| queue.range(mined..));
        Ok(mined + queued.zip(mined..u64::MAX).take_while(|((a, _), b)| *a == b).count() as u64)
    }

    /// Queues a transaction, in place of one with the same nonce and lower fees.
    pub fn insert(&mut self, state: &State, transaction: Arc<Transaction>) -> Result<()> {
        let (sender, nonce, hash) =
            (transaction.signer(), transaction.nonce(), *transaction.tx_hash());
        if self.by_hash.contains_key(&hash) {
            return Err(ChainError::Rejected("already known".into()));
        }
        let (mined, balance) = (state.nonce(sender)?, state.balance(sender)?);
        if nonce < mined {
            return Err(InvalidTransaction::NonceTooLow { tx: nonce, state: mined }.into());
        }
        let queue = self.queues.get(&sender);
        let replaced = queue.and_then(|queue| queue.get(&nonce)).map(|old| &old.transaction);
        if replaced.is_some_and(|old| !outbids(&transaction, old)) {
            return Err(ChainError::Rejected(
                "replacement transaction underpriced: raise the fee cap, and do not lower the tip"
                    .into(),
            ));
        }
        // The balance must also cover the transactions that come before this one.
        let earlier = queue.into_iter().flat_map(|queue| queue.range(..nonce));
        let cost = earlier.fold(cost(&transaction), |sum, (_, waiting)| {
            sum.saturating_add(cost(&waiting.transaction))
        });
        if cost > balance {
            return Err(ChainError::insufficient_funds(balance, cost));
        }
        let bytes = transaction.encode_2718_len();
        // A transaction that can be mined now gets in regardless: it may be the one to fill a gap.
        if nonce != mined {
            let count = self.by_hash.size() + usize::from(replaced.is_none());
            within("the pool's length", count as u64, limits::POOL_TRANSACTIONS as u64)?;
        }
        within("the pool's size in bytes", (self.bytes + bytes) as u64, limits::POOL_BYTES as u64)?;

        if let Some(old) = replaced.map(|old| *old.tx_hash()) {
            self.remove(old);
        }
        self.arrivals += 1;
        self.bytes += bytes;
        self.by_hash.insert_mut(hash, transaction.clone());
        let waiting = Waiting { transaction, arrival: self.arrivals };
        let queue = self.queues.get(&sender).cloned().unwrap_or_default();
        self.queues.insert_mut(sender, queue.insert(nonce, waiting));
        Ok(())
    }

    pub fn remove(&mut self, hash: B256) -> bool {
        let Some(transaction) = self.get(hash) else { return false };
        self.by_hash.remove_mut(&hash);
        self.bytes -= transaction.encode_2718_len();
        let sender = transaction.signer();
        match self.queues[&sender].remove(&transaction.nonce()) {
            queue if queue.is_empty() => drop(self.queues.remove_mut(&sender)),
            queue => self.queues.insert_mut(sender, queue),
        }
        true
    }

    pub fn remove_sender(&mut self, sender: Address) {
        for waiting in self.queues.get(&sender).cloned().unwrap_or_default().values() {
            self.remove(*waiting.transaction.tx_hash());
        }
    }

    /// Drops the transactions whose nonces are used. Each sender was read when it joined the pool.
    pub fn prune(&mut self, state: &State) {
        for (&sender, queue) in &self.queues.clone() {
            for (_, waiting) in queue.range(..state.nonce(sender).unwrap_or_default()) {
                self.remove(*waiting.transaction.tx_hash());
            }
        }
    }

    /// Offers `take` each sender's transactions in nonce order, the best tip first and then the
    /// oldest. A sender whose transaction is not taken is offered no more.
    pub fn offer(
        &self,
        state: &State,
        base_fee: u64,
        mut take: impl FnMut(&Transaction) -> Result<bool>,
    ) -> Result<()> {
        let candidate = |sender: Address, nonce: u64| {
            let waiting = self.queues[&sender].get(&nonce)?;
            let tip = waiting.transaction.effective_tip_per_gas(base_fee)?;
            Some((tip, Reverse(waiting.arrival), sender, nonce))
        };
        let mut best = BinaryHeap::new();
        for &sender in self.queues.keys() {
            best.extend(candidate(sender, state.nonce(sender)?));
        }
        while let Some((_, _, sender, nonce)) = best.pop() {
            if take(&self.queues[&sender][&nonce].transaction)? {
                best.extend(candidate(sender, nonce + 1));
            }
        }
        Ok(())
    }
}

/// The most that a transaction can take from its sender.
fn cost(transaction: &Transaction) -> U256 {
    let fee = U256::from(transaction.gas_limit()) * U256::from(transaction.max_fee_per_gas());
    let blobs = transaction.blob_gas_used().zip(transaction.max_fee_per_blob_gas());
    let blob_fee = blobs.map_or(U256::ZERO, |(gas, price)| U256::from(gas) * U256::from(price));
    (fee + blob_fee).saturating_add(transaction.value())
}

fn outbids(new: &Transaction, old: &Transaction) -> bool {
    new.max_fee_per_gas() > old.max_fee_per_gas()
        && new.priority_fee_or_price() >= old.priority_fee_or_price()
}
