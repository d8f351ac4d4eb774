//! Editing accounts, and acting as any.

use std::sync::atomic::Ordering::Relaxed;

use alloy_primitives::{Address, U256};
use alloy_sol_types::{SolCall, sol};

use super::api::{Api, Methods};
use super::params::Key;
use crate::change::Slot;
use crate::error::Result;
use crate::simulate::tokens;

sol! {
    function balanceOf(address owner);
    function allowance(address owner, address spender);
}

pub fn register(methods: &mut Methods) {
    methods.add("anvil_impersonateAccount", |api, mut params| {
        params.required().map(|address| api.chain.impersonate(address, true))
    });
    methods.add("anvil_stopImpersonatingAccount", |api, mut params| {
        params.required().map(|address| api.chain.impersonate(address, false))
    });
    methods.add("anvil_autoImpersonateAccount", |api, mut params| {
        params.required().map(|enabled| api.chain.impersonates_all.store(enabled, Relaxed))
    });
    methods.add("anvil_setBalance", |api, mut params| {
        let (address, balance) = (params.required()?, params.required()?);
        api.chain.edit(address, |account| account.balance = balance)
    });
    methods.add("anvil_addBalance", |api, mut params| {
        let (address, more) = (params.required()?, params.required()?);
        api.chain.edit(address, |account| account.balance = account.balance.saturating_add(more))
    });
    methods.add("anvil_setNonce", |api, mut params| {
        let (address, nonce) = (params.required()?, params.number()?);
        api.chain.edit(address, |account| account.nonce = nonce)
    });
    methods.add("anvil_setCode", |api, mut params| {
        let (address, code) = (params.required()?, params.required()?);
        api.chain.edit(address, |account| account.set_code(code))
    });
    methods.add("anvil_setStorageAt", |api, mut params| {
        let (address, Key(key, _)) = (params.required()?, params.required()?);
        set_slot(api, (address, key), params.required()?).map(|()| true)
    });
    methods.add("anvil_dealERC20", |api, mut params| {
        let (owner, token, amount) = (params.required()?, params.required()?, params.required()?);
        set_slot(
            api,
            tokens::slot_behind(&api.chain, token, balanceOfCall { owner }.abi_encode())?,
            amount,
        )
    });
    methods.add("anvil_setERC20Allowance", |api, mut params| {
        let getter = allowanceCall { owner: params.required()?, spender: params.required()? };
        let (token, amount) = (params.required()?, params.required()?);
        set_slot(api, tokens::slot_behind(&api.chain, token, getter.abi_encode())?, amount)
    });
}

fn set_slot(api: &Api, (address, key): (Address, U256), value: U256) -> Result<()> {
    api.chain.edit(address, |account| account.storage.push(Slot { key, value }))
}
