//! Reading blocks, transactions and receipts.

use std::sync::Arc;

use alloy_consensus::BlockBody;
use alloy_eips::Encodable2718;
use alloy_eips::eip7928::AccountChanges;
use alloy_primitives::{B256, Bytes, U64};
use alloy_rpc_types_eth::{self as wire, TransactionReceipt};
use serde_json::{Value, json};

use super::api::{Api, Methods};
use super::convert;
use super::params::Params;
use crate::block::{Block, without_blobs};
use crate::error::{ChainError, Result};

/// A receipt with more in its block's logs is not made on the connections' own thread.
const BRIEF_GAS: u64 = 1_000_000;

pub fn register(methods: &mut Methods) {
    methods.add_quick("eth_blockNumber", |api, _| Ok(U64::from(api.chain.head().block.number())));
    for name in ["eth_getBlockByNumber", "eth_getBlockByHash"] {
        methods.add(name, |api, mut params| {
            let (block, full) = (find(api, &mut params)?, params.optional()?);
            Ok(block.map(|block| convert::block(&block, full.unwrap_or(false))))
        });
    }
    for name in ["eth_getBlockTransactionCountByNumber", "eth_getBlockTransactionCountByHash"] {
        methods.add(name, |api, mut params| {
            Ok(find(api, &mut params)?.map(|block| U64::from(block.transactions.len())))
        });
    }
    for name in ["eth_getUncleCountByBlockNumber", "eth_getUncleCountByBlockHash"] {
        methods.add(name, |api, mut params| Ok(find(api, &mut params)?.map(|_| U64::ZERO)));
    }
    for name in ["eth_getUncleByBlockNumberAndIndex", "eth_getUncleByBlockHashAndIndex"] {
        methods.add(name, |api, params| place(api, params).map(drop));
    }
    for name in ["eth_getTransactionByBlockNumberAndIndex", "eth_getTransactionByBlockHashAndIndex"]
    {
        methods.add(name, |api, params| {
            Ok(place(api, params)?.map(|(block, index)| convert::transaction(&block, index)))
        });
    }
    for name in
        ["eth_getRawTransactionByBlockNumberAndIndex", "eth_getRawTransactionByBlockHashAndIndex"]
    {
        methods.add(name, |api, params| {
            Ok(place(api, params)?.map(|(block, index)| raw(&block.transactions[index].envelope)))
        });
    }
    for name in ["eth_getRawTransactionByHash", "debug_getRawTransaction"] {
        methods.add(name, |api, params| {
            Ok(transaction(api, params)?.map(|it| raw(&without_blobs(it.inner.into_inner()))))
        });
    }
    methods.add("eth_getTransactionByHash", transaction);
    methods
        .add("eth_getTransactionReceipt", |api, mut params| Ok(receipt(api, params.required()?)));
    methods.add("eth_getBlockReceipts", |api, mut params| {
        Ok(find(api, &mut params)?.map(|block| convert::receipts(&api.chain.rules, &block)))
    });

    methods.add("debug_getRawHeader", |api, params| {
        Ok(Bytes::from(alloy_rlp::encode(&existing(api, params)?.header)))
    });
    methods.add("debug_getRawBlock", |api, params| {
        let block = existing(api, params)?;
        let transactions = block.transactions.iter().map(|included| &included.envelope).collect();
        let body =
            BlockBody { transactions, ommers: Vec::new(), withdrawals: Some(Default::default()) };
        Ok(Bytes::from(alloy_rlp::encode(body.into_block(block.header.clone()))))
    });
    methods.add("debug_getRawReceipts", |api, params| {
        Ok(Vec::from_iter(
            existing(api, params)?.transactions.iter().map(|included| raw(&included.receipt)),
        ))
    });
    // No block reaches the node from outside.
    methods.add_quick("debug_getBadBlocks", |_, _| Ok([(); 0]));
    methods.add("debug_getRawBlockAccessList", |api, params| {
        Ok(Bytes::from(alloy_rlp::encode(access_list(api, &*existing(api, params)?)?)))
    });
    methods.add("eth_getBlockAccessList", |api, mut params| {
        let list = find(api, &mut params)?.map(|block| access_list(api, &block)).transpose()?;
        Ok(list.map(|list| Vec::from_iter(list.iter().map(accesses))))
    });
}

fn find(api: &Api, params: &mut Params) -> Result<Option<Arc<Block>>> {
    Ok(api.chain.find(params.required()?)?.map(|view| view.block))
}

pub fn existing(api: &Api, mut params: Params) -> Result<Arc<Block>> {
    find(api, &mut params)?.ok_or(ChainError::NotFound("block"))
}

/// A block and an index, if it has a transaction there.
fn place(api: &Api, mut params: Params) -> Result<Option<(Arc<Block>, usize)>> {
    let (block, index) = (find(api, &mut params)?, params.number()?);
    Ok(block
        .filter(|block| index < block.transactions.len() as u64)
        .map(|block| (block, index as usize)))
}

fn raw(item: &impl Encodable2718) -> Bytes {
    item.encoded_2718().into()
}

fn transaction(api: &Api, mut params: Params) -> Result<Option<wire::Transaction>> {
    let hash = params.required()?;
    let mined = || api.chain.mined(hash).map(|(block, index)| convert::transaction(&block, index));
    let pooled = || api.chain.pooled(hash).map(|transaction| convert::pooled(&transaction));
    // It may move from the pool to a block between the looks.
    Ok(mined().or_else(pooled).or_else(mined))
}

pub fn receipt(api: &Api, hash: B256) -> Option<TransactionReceipt> {
    api.chain.mined(hash).map(|(block, index)| convert::receipt(&api.chain.rules, &block, index))
}

pub fn receipt_if_brief(api: &Api, mut params: Params) -> Option<Option<TransactionReceipt>> {
    match api.chain.mined(params.required().ok()?) {
        Some((block, index)) if block.header.gas_used <= BRIEF_GAS => {
            Some(Some(convert::receipt(&api.chain.rules, &block, index)))
        }
        None if api.chain.remote().is_none() => Some(None),
        _ => None,
    }
}

/// EIP-7928's. A block keeps only its hash.
fn access_list(api: &Api, block: &Block) -> Result<Vec<AccountChanges>> {
    match block.header.block_access_list_hash {
        None => Err(ChainError::Unavailable("blocks have an access list from Amsterdam on")),
        Some(alloy_eips::eip7928::EMPTY_BLOCK_ACCESS_LIST_HASH) => Ok(Vec::new()),
        Some(_) => Ok(api.chain.rebuild(block)?.access_list.unwrap_or_default()),
    }
}

/// The specification has keys and values of storage as 32 bytes, where alloy has quantities.
fn accesses(account: &AccountChanges) -> Value {
    let slots = account.storage_changes.iter().map(|slot| {
        let changes = slot
            .changes
            .iter()
            .map(|it| json!({ "index": it.block_access_index, "value": B256::from(it.new_value) }));
        json!({ "key": B256::from(slot.slot), "changes": Value::from_iter(changes) })
    });
    let mut all = json!(account);
    all["storageChanges"] = slots.collect();
    all["storageReads"] = account.storage_reads.iter().map(|&key| json!(B256::from(key))).collect();
    all
}
