//! Telling filters and subscriptions what happens on the chain.

use std::sync::Arc;

use alloy_rpc_types_eth::Filter;
use tokio::sync::mpsc;

use crate::block::{Block, Transaction};
use crate::error::{Result, within};
use crate::limits;

#[derive(Clone)]
pub enum Event {
    Mined(Arc<Block>),
    /// A revert or a reload took the block out of the chain.
    Removed(Arc<Block>),
    Pooled(Arc<Transaction>),
}

#[derive(Clone)]
pub enum Interest {
    Blocks,
    Logs(Arc<Filter>),
    Transactions,
}

#[derive(Default)]
pub struct Watchers(Vec<(Interest, mpsc::Sender<Event>)>);

impl Watchers {
    /// The channel closes if its reader falls too far behind, so that none misses an event unaware.
    pub fn add(&mut self, interest: Interest) -> Result<mpsc::Receiver<Event>> {
        self.0.retain(|(_, channel)| !channel.is_closed());
        let count = self.0.len() as u64 + 1;
        within("the number of filters and subscriptions", count, limits::WATCHERS as u64)?;
        let (sender, receiver) = mpsc::channel(limits::BACKLOG);
        self.0.push((interest, sender));
        Ok(receiver)
    }

    pub fn notify(&mut self, event: &Event) {
        self.0.retain(|(interest, channel)| {
            let wanted = match (interest, event) {
                (Interest::Blocks, Event::Mined(_)) => true,
                (Interest::Transactions, Event::Pooled(_)) => true,
                (Interest::Logs(filter), Event::Mined(block) | Event::Removed(block)) => {
                    may_match(filter, block)
                }
                _ => false,
            };
            !wanted || channel.try_send(event.clone()).is_ok()
        });
    }
}

/// Whether a block can hold a log that `filter` asks for.
pub fn may_match(filter: &Filter, block: &Block) -> bool {
    let bloom = block.header.logs_bloom;
    !bloom.is_zero() && filter.matches_bloom(bloom)
}
