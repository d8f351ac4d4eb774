//! Reading accounts and their storage, at any block.

use std::collections::BTreeMap;

use alloy_eips::BlockId;
use alloy_primitives::{Address, B256, Bytes, U64};
use serde_json::json;

use super::api::{Api, Methods};
use super::params::{Key, KeyForm, Params};
use crate::error::{ChainError, Result, within};
use crate::state::State;
use crate::{limits, stand_in};

pub fn register(methods: &mut Methods) {
    methods.add("eth_getBalance", |api, params| {
        let (address, state) = account(api, params)?;
        Ok(state.balance(address)?)
    });
    methods.add("eth_getCode", |api, params| {
        let (address, state) = account(api, params)?;
        code(api, address, &state)
    });
    methods.add("eth_getAccountInfo", |api, params| {
        let (address, state) = account(api, params)?;
        let (balance, nonce) = (state.balance(address)?, U64::from(state.nonce(address)?));
        Ok(json!({ "balance": balance, "nonce": nonce, "code": code(api, address, &state)? }))
    });
    methods.add("eth_getAccount", |api, params| {
        let (address, state) = account(api, params)?;
        let it = state.proof(address, &[])?;
        Ok(json!({ "nonce": U64::from(it.nonce), "balance": it.balance, "storageRoot": it.storage_hash, "codeHash": it.code_hash }))
    });
    methods.add("eth_getTransactionCount", nonce);
    methods.add("eth_getStorageAt", |api, mut params| {
        let (address, Key(key, _)) = (params.required()?, params.required()?);
        Ok(B256::from(api.chain.view(params.block()?)?.state.storage(address, key)?))
    });
    methods.add("eth_getStorageValues", storage_values);
    methods.add("eth_getProof", |api, mut params| {
        let (address, keys): (_, Vec<Key>) =
            (params.required()?, params.optional()?.unwrap_or_default());
        within("the number of storage keys", keys.len() as u64, limits::STORAGE_KEYS)?;
        let state = api.chain.view(params.block()?)?.state;
        let mut proof = state.proof(address, &Vec::from_iter(keys.iter().map(|key| key.0)))?;
        for (slot, key) in
            proof.storage_proof.iter_mut().zip(keys).filter(|(_, key)| key.1 == KeyForm::Word)
        {
            slot.key = B256::from(key.0).into();
        }
        Ok(proof)
    });
}

fn account(api: &Api, mut params: Params) -> Result<(Address, State)> {
    Ok((params.required()?, api.chain.view(params.block()?)?.state))
}

fn nonce(api: &Api, mut params: Params) -> Result<U64> {
    let (address, block): (Address, BlockId) = (params.required()?, params.block()?);
    Ok(U64::from(if block.is_pending() {
        api.chain.next_nonce(address)?
    } else {
        api.chain.view(block)?.state.nonce(address)?
    }))
}

fn code(api: &Api, address: Address, state: &State) -> Result<Bytes> {
    match api.chain.rules.resolve(address).filter(|_| api.stand_ins) {
        Some(precompile) => Ok(stand_in::code(api.chain.rules.precompiles(), precompile)),
        None => Ok(state.code(address)?),
    }
}

fn storage_values(api: &Api, mut params: Params) -> Result<BTreeMap<Address, Vec<B256>>> {
    let asked: BTreeMap<Address, Vec<Key>> = params.required()?;
    match asked.values().map(Vec::len).sum::<usize>() {
        0 => return Err(ChainError::invalid("empty request: it names no storage key")),
        keys => within("the number of storage keys", keys as u64, limits::STORAGE_KEYS)?,
    }
    let state = api.chain.view(params.block()?)?.state;
    let values = |(address, keys): (Address, Vec<Key>)| {
        let values = keys.iter().map(|key| state.storage(address, key.0).map(B256::from));
        Ok((address, values.collect::<Result<_, _>>()?))
    };
    asked.into_iter().map(values).collect()
}
