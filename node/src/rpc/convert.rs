//! The chain's types as JSON-RPC shows them.

use std::sync::Arc;

use alloy_consensus::transaction::Recovered;
use alloy_consensus::{Sealed, Transaction as _};
use alloy_primitives::U256;
use alloy_rpc_types_eth as wire;

use crate::block::{Block, PlacedLog, Transaction, without_blobs};
use crate::rules::Rules;

pub fn header(block: &Block) -> wire::Header {
    let sealed = Sealed::new_unchecked(block.header.clone(), block.hash);
    wire::Header::from_consensus(sealed, Some(U256::ZERO), Some(block.size()))
}

pub fn block(block: &Block, full: bool) -> wire::Block {
    let transactions = if full {
        let indices = 0..block.transactions.len();
        wire::BlockTransactions::Full(indices.map(|index| transaction(block, index)).collect())
    } else {
        wire::BlockTransactions::Hashes(block.transactions.iter().map(|tx| tx.hash()).collect())
    };
    wire::Block::new(header(block), transactions).with_withdrawals(Some(Default::default()))
}

pub fn transaction(block: &Block, index: usize) -> wire::Transaction {
    let inner = block.transactions[index].transaction();
    wire::Transaction {
        block_hash: Some(block.hash),
        block_number: Some(block.number()),
        block_timestamp: Some(block.header.timestamp),
        transaction_index: Some(index as u64),
        effective_gas_price: Some(inner.effective_gas_price(Some(block.base_fee()))),
        inner,
    }
}

pub fn pooled(transaction: &Transaction) -> wire::Transaction {
    wire::Transaction {
        block_hash: None,
        block_number: None,
        block_timestamp: None,
        transaction_index: None,
        effective_gas_price: Some(transaction.max_fee_per_gas()),
        inner: Recovered::new_unchecked(
            without_blobs(transaction.inner().clone()),
            transaction.signer(),
        ),
    }
}

pub fn receipts(rules: &Rules, block: &Arc<Block>) -> Vec<wire::TransactionReceipt> {
    let mut logs = block.logs(|_, _| true).into_iter();
    (0..block.transactions.len()).map(|index| with_logs(rules, block, index, &mut logs)).collect()
}

pub fn receipt(rules: &Rules, block: &Arc<Block>, index: usize) -> wire::TransactionReceipt {
    with_logs(
        rules,
        block,
        index,
        &mut block.logs(|transaction, _| transaction == index).into_iter(),
    )
}

fn with_logs(
    rules: &Rules,
    block: &Block,
    index: usize,
    logs: &mut impl Iterator<Item = PlacedLog>,
) -> wire::TransactionReceipt {
    let included = &block.transactions[index];
    let blob_gas_used = included.envelope.blob_gas_used();
    wire::TransactionReceipt {
        inner: included.receipt.clone().map_logs(|_| log(logs.next().expect("the same logs"))),
        transaction_hash: included.hash(),
        transaction_index: Some(index as u64),
        block_hash: Some(block.hash),
        block_number: Some(block.number()),
        gas_used: block.gas_used_by(index),
        effective_gas_price: included.envelope.effective_gas_price(Some(block.base_fee())),
        blob_gas_used,
        blob_gas_price: blob_gas_used.map(|_| rules.blob_fee(&block.header)),
        from: included.sender,
        to: included.envelope.to(),
        contract_address: included.contract_address(),
    }
}

pub fn log(placed: PlacedLog) -> wire::Log {
    let PlacedLog { block, transaction, index, log } = placed;
    wire::Log {
        inner: log,
        block_hash: Some(block.hash),
        block_number: Some(block.number()),
        block_timestamp: Some(block.header.timestamp),
        transaction_hash: Some(block.transactions[transaction].hash()),
        transaction_index: Some(transaction as u64),
        log_index: Some(index as u64),
        removed: false,
    }
}
