//! The `evm_` and `anvil_` methods that test clients use.

use std::time::Duration;

use alloy_primitives::{B256, Bytes, U64, U256};
use serde::Deserialize;

use super::{Api, Methods, Params};
use crate::chain::Mining;
use crate::error::Result;
use crate::state::Slot;

pub fn register(methods: &mut Methods) {
    methods.add("evm_snapshot", |api, _| api.chain.snapshot().map(U64::from));
    methods.add("evm_revert", |api, mut params| api.chain.revert(params.number()?));
    methods.add("anvil_dumpState", |api, _| api.chain.dump().map(Bytes::from));
    methods.add("anvil_loadState", |api, mut params| {
        api.chain.load(&params.required::<Bytes>()?).map(|()| true)
    });

    methods.add("evm_mine", evm_mine);
    methods.add("anvil_mine", |api, mut params| {
        api.chain.mine(params.optional_number()?.unwrap_or(1), params.optional_number()?)
    });
    methods.add("evm_setAutomine", set_automine);
    methods.add("evm_setIntervalMining", |api, mut params| {
        api.chain.set_mining(match params.number()? {
            0 => Mining::Manual,
            seconds => Mining::Timed(Duration::from_secs(seconds)),
        })
    });
    methods
        .add_quick("anvil_getAutomine", |api, _| Ok(*api.chain.mining().borrow() == Mining::Auto));
    methods.add("anvil_dropTransaction", |api, mut params| {
        let hash: B256 = params.required()?;
        Ok(api.chain.drop_transaction(hash).then_some(hash))
    });

    methods.add("evm_increaseTime", |api, mut params| api.chain.increase_time(params.number()?));
    methods.add("evm_setNextBlockTimestamp", |api, mut params| {
        api.chain.set_next_timestamp(params.number()?)
    });
    methods.add("anvil_setNextBlockBaseFeePerGas", |api, mut params| {
        params.number().map(|base_fee| api.chain.set_next_base_fee(base_fee))
    });

    methods.add("anvil_impersonateAccount", |api, mut params| {
        params.required().map(|address| api.chain.impersonate(address, true))
    });
    methods.add("anvil_stopImpersonatingAccount", |api, mut params| {
        params.required().map(|address| api.chain.impersonate(address, false))
    });
    methods.add("anvil_setBalance", |api, mut params| {
        let (address, balance) = (params.required()?, params.required()?);
        api.chain.edit(address, |account| account.balance = balance)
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
        let (address, key, value): (_, U256, U256) =
            (params.required()?, params.required()?, params.required()?);
        api.chain.edit(address, |account| account.storage.push(Slot { key, value })).map(|()| true)
    });

    // Anvil answers to these names too.
    for (alias, name) in [
        ("anvil_snapshot", "evm_snapshot"),
        ("anvil_revert", "evm_revert"),
        ("anvil_setAutomine", "evm_setAutomine"),
        ("anvil_setIntervalMining", "evm_setIntervalMining"),
        ("anvil_increaseTime", "evm_increaseTime"),
        ("anvil_setNextBlockTimestamp", "evm_setNextBlockTimestamp"),
    ] {
        methods.0.register_alias(alias, name).expect("method names are distinct");
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a timestamp, or an object with `timestamp` and `blocks`")]
enum MineOptions {
    Timestamp(U64),
    Full { timestamp: Option<U64>, blocks: Option<U64> },
}

fn evm_mine(api: &Api, mut params: Params) -> Result<&'static str> {
    let (timestamp, blocks) = match params.optional()? {
        None => (None, None),
        Some(MineOptions::Timestamp(timestamp)) => (Some(timestamp), None),
        Some(MineOptions::Full { timestamp, blocks }) => (timestamp, blocks),
    };
    if let Some(timestamp) = timestamp {
        api.chain.set_next_timestamp(timestamp.to())?;
    }
    api.chain.mine(blocks.map_or(1, |blocks| blocks.to()), None)?;
    Ok("0x0")
}

fn set_automine(api: &Api, mut params: Params) -> Result<()> {
    let current = *api.chain.mining().borrow();
    api.chain.set_mining(match (params.required()?, current) {
        (true, _) => Mining::Auto,
        (false, Mining::Auto) => Mining::Manual,
        (false, other) => other,
    })
}
