//! All that decides the next block, beside its parent.

use alloy_consensus::Header;
use alloy_primitives::{Address, B256};

use super::clock::Clock;
use super::header;
use super::history::History;
use super::pool::Pool;
use crate::block::Block;
use crate::options::Options;
use crate::rules::Rules;

/// A snapshot restores it whole, and a copy is cheap.
#[derive(Clone, Default)]
pub struct NextBlock {
    pub pool: Pool,
    pub clock: Clock,
    /// This and the next hold for one block.
    pub base_fee: Option<u64>,
    pub randao: Option<B256>,
    pub gas_limit: Option<u64>,
    pub coinbase: Address,
    /// The pool refuses a lower fee cap.
    pub least_gas_price: u128,
}

impl NextBlock {
    /// For a history that has just been made or loaded.
    pub(super) fn first(options: &Options, history: &History) -> Self {
        let (head, genesis) = (history.head(), &options.genesis);
        let has_own_time = head.state.remote().is_some() || genesis.timestamp.is_some();
        let is_new = history.height() == history.first();
        Self {
            clock: if has_own_time {
                Clock::starting_at(head.block.header.timestamp)
            } else {
                Clock::default()
            },
            base_fee: genesis.base_fee_per_gas.filter(|&fee| is_new || fee == 0),
            gas_limit: options.gas_limit,
            coinbase: genesis.coinbase.unwrap_or_default(),
            ..Self::default()
        }
    }

    pub fn header(&self, rules: &Rules, parent: &Block) -> Header {
        let header =
            header::child(rules, parent, self.clock.next_timestamp(parent.header.timestamp));
        Header {
            base_fee_per_gas: self.base_fee.or(header.base_fee_per_gas),
            mix_hash: self.randao.unwrap_or(header.mix_hash),
            gas_limit: self.gas_limit.unwrap_or(header.gas_limit),
            beneficiary: self.coinbase,
            ..header
        }
    }

    /// After a block.
    pub(super) fn advance(&mut self) {
        self.clock.tick();
        (self.base_fee, self.randao) = (None, None);
    }
}
