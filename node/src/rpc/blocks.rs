//! Reading blocks, transactions, receipts and state.

use alloy_eips::BlockId;
use alloy_primitives::{Address, B256, Bytes, U64, U256};
use alloy_rpc_types_eth::{Block, Transaction, TransactionReceipt};

use super::{Api, Methods, Params, convert};
use crate::error::Result;
use crate::stand_in;

pub fn register(methods: &mut Methods) {
    methods.add_quick("eth_blockNumber", |api, _| Ok(U64::from(api.chain.head().block.number())));
    methods.add("eth_getBlockByNumber", block);
    methods.add("eth_getBlockByHash", block);
    methods.add("eth_getBlockTransactionCountByNumber", transaction_count);
    methods.add("eth_getBlockTransactionCountByHash", transaction_count);
    methods.add("eth_getBlockReceipts", block_receipts);
    methods.add("eth_getTransactionByHash", transaction);
    methods.add("eth_getTransactionByBlockNumberAndIndex", transaction_at);
    methods.add("eth_getTransactionByBlockHashAndIndex", transaction_at);
    methods.add_quick("eth_getTransactionReceipt", |api, mut params| {
        Ok(receipt(api, params.required()?))
    });
    methods.add("eth_getBalance", balance);
    methods.add("eth_getTransactionCount", nonce);
    methods.add("eth_getCode", code);
    methods.add("eth_getStorageAt", storage);
}

fn block(api: &Api, mut params: Params) -> Result<Option<Block>> {
    let (view, full) = (api.chain.find(params.required()?)?, params.optional()?);
    Ok(view.map(|view| convert::block(&view.block, full.unwrap_or(false))))
}

fn transaction_count(api: &Api, mut params: Params) -> Result<Option<U64>> {
    Ok(api.chain.find(params.required()?)?.map(|view| U64::from(view.block.transactions.len())))
}

fn block_receipts(api: &Api, mut params: Params) -> Result<Option<Vec<TransactionReceipt>>> {
    Ok(api.chain.find(params.required()?)?.map(|view| {
        (0..view.block.transactions.len())
            .map(|index| convert::receipt(&view.block, index))
            .collect()
    }))
}

fn transaction(api: &Api, mut params: Params) -> Result<Option<Transaction>> {
    let hash = params.required()?;
    let mined = || api.chain.mined(hash).map(|(block, index)| convert::transaction(&block, index));
    let pooled = || api.chain.pooled(hash).map(|transaction| convert::pooled(&transaction));
    // It may move from the pool to a block between the looks.
    Ok(mined().or_else(pooled).or_else(mined))
}

fn transaction_at(api: &Api, mut params: Params) -> Result<Option<Transaction>> {
    let (view, index) = (api.chain.find(params.required()?)?, params.number()?);
    let view = view.filter(|view| index < view.block.transactions.len() as u64);
    Ok(view.map(|view| convert::transaction(&view.block, index as usize)))
}

pub fn receipt(api: &Api, hash: B256) -> Option<TransactionReceipt> {
    api.chain.mined(hash).map(|(block, index)| convert::receipt(&block, index))
}

fn balance(api: &Api, mut params: Params) -> Result<U256> {
    let address = params.required()?;
    Ok(api.chain.view(params.block()?)?.state.balance(address))
}

fn nonce(api: &Api, mut params: Params) -> Result<U64> {
    let (address, block): (Address, BlockId) = (params.required()?, params.block()?);
    Ok(U64::from(if block.is_pending() {
        api.chain.next_nonce(address)
    } else {
        api.chain.view(block)?.state.nonce(address)
    }))
}

fn code(api: &Api, mut params: Params) -> Result<Bytes> {
    let (address, view) = (params.required()?, api.chain.view(params.block()?)?);
    if api.stand_ins
        && let Some(precompile) = api.chain.rules.resolve(address)
    {
        return Ok(stand_in::code(api.chain.rules.precompiles(), precompile));
    }
    Ok(view.state.code(address))
}

fn storage(api: &Api, mut params: Params) -> Result<B256> {
    let (address, slot) = (params.required()?, params.required()?);
    Ok(api.chain.view(params.block()?)?.state.storage(address, slot).into())
}
