//! Mined blocks, as the node keeps and stores them.

use std::sync::Arc;

use alloy_consensus::transaction::Recovered;
use alloy_consensus::{Header, ReceiptEnvelope, Transaction as _, TxEip4844Variant, TxEnvelope};
use alloy_eips::{Encodable2718, eip1559};
use alloy_primitives::{Address, B256, Log, U256};
use alloy_rlp::{RlpDecodable, RlpEncodable};
use alloy_trie::root::ordered_trie_root_with_encoder;

use crate::change::Change;

/// A signed transaction with its sender.
pub type Transaction = Recovered<TxEnvelope>;

#[derive(Clone, Debug, RlpEncodable, RlpDecodable)]
pub struct Block {
    pub hash: B256,
    pub header: Header,
    pub transactions: Vec<Included>,
    /// What turns the state before the block into the state after it.
    pub changes: Vec<Change>,
}

/// A transaction in a block.
#[derive(Clone, Debug, RlpEncodable, RlpDecodable)]
pub struct Included {
    /// Stored, because an impersonated sender cannot be recovered from the signature.
    pub sender: Address,
    pub envelope: TxEnvelope,
    pub receipt: ReceiptEnvelope,
}

/// A log with its place in the chain.
pub struct PlacedLog {
    pub block: Arc<Block>,
    pub transaction: usize,
    /// Counted through the whole block.
    pub index: usize,
    pub log: Log,
}

impl Block {
    pub fn number(&self) -> u64 {
        self.header.number
    }

    pub fn base_fee(&self) -> u64 {
        self.header.base_fee_per_gas.unwrap_or_default()
    }

    /// The child's base fee by EIP-1559. As in Anvil, a fee of zero stays.
    pub fn next_base_fee(&self) -> u64 {
        let Header { gas_used, gas_limit, .. } = self.header;
        // Leaves room for the rise of an eighth.
        let base_fee = self.base_fee().min(u64::MAX / 2);
        if self.header.base_fee_per_gas == Some(0) {
            return 0;
        }
        let params = eip1559::BaseFeeParams::ethereum();
        eip1559::calc_next_block_base_fee(gas_used.min(gas_limit), gas_limit, base_fee, params)
    }

    pub fn gas_used_by(&self, index: usize) -> u64 {
        let total = |index: usize| self.transactions[index].receipt.cumulative_gas_used();
        total(index).saturating_sub(index.checked_sub(1).map_or(0, total))
    }

    /// The logs for which `keep` holds, given the transaction's index and the log.
    pub fn logs(self: &Arc<Self>, keep: impl Fn(usize, &Log) -> bool) -> Vec<PlacedLog> {
        let logs = self.transactions.iter().enumerate().flat_map(|(transaction, included)| {
            included.receipt.logs().iter().map(move |log| (transaction, log))
        });
        logs.enumerate()
            .filter(|&(_, (transaction, log))| keep(transaction, log))
            .map(|(index, (transaction, log))| PlacedLog {
                block: self.clone(),
                transaction,
                index,
                log: log.clone(),
            })
            .collect()
    }

    /// The length of the block's RLP on the wire, with its empty ommers and withdrawals.
    pub fn size(&self) -> U256 {
        let list = |payload| payload + alloy_rlp::length_of_length(payload);
        let transactions = self.transactions.iter().map(|tx| tx.envelope.network_len()).sum();
        U256::from(list(alloy_rlp::Encodable::length(&self.header) + list(transactions) + 2))
    }
}

impl Included {
    pub fn hash(&self) -> B256 {
        *self.envelope.tx_hash()
    }

    pub fn transaction(&self) -> Transaction {
        Recovered::new_unchecked(self.envelope.clone(), self.sender)
    }

    pub fn contract_address(&self) -> Option<Address> {
        self.envelope.is_create().then(|| self.sender.create(self.envelope.nonce()))
    }
}

/// The form that a block holds. Blobs only travel beside a transaction.
pub fn without_blobs(envelope: TxEnvelope) -> TxEnvelope {
    match envelope {
        TxEnvelope::Eip4844(signed) => {
            TxEnvelope::Eip4844(signed.map(TxEip4844Variant::drop_sidecar))
        }
        other => other,
    }
}

/// The roots of a block's transactions and of its receipts.
pub fn roots(transactions: &[Included]) -> (B256, B256) {
    (
        ordered_trie_root_with_encoder(transactions, |tx, out| tx.envelope.encode_2718(out)),
        ordered_trie_root_with_encoder(transactions, |tx, out| tx.receipt.encode_2718(out)),
    )
}
