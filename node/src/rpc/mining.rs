//! When blocks are mined, and what their headers hold.

use std::ops::RangeInclusive;
use std::time::Duration;

use alloy_primitives::{U64, U128};
use serde::Deserialize;

use super::api::{Api, Methods};
use super::convert;
use super::params::Params;
use crate::chain::{Mining, NextBlock};
use crate::error::{ChainError, Result, within};
use crate::limits;

/// The most that `evm_mine_detailed` shows.
const DETAILED_BLOCKS: u64 = 1_000;

pub fn register(methods: &mut Methods) {
    methods.add("evm_mine", |api, params| {
        mine(api, params, limits::BLOCKS_PER_REQUEST).map(|_| "0x0")
    });
    methods.add("evm_mine_detailed", |api, params| {
        let blocks = api.chain.blocks(mine(api, params, DETAILED_BLOCKS)?);
        Ok(Vec::from_iter(blocks.iter().map(|block| convert::block(block, true))))
    });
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
    methods.add_quick("anvil_getIntervalMining", |api, _| match *api.chain.mining().borrow() {
        Mining::Timed(interval) => Ok(Some(interval.as_secs())),
        _ => Ok(None),
    });

    methods.add("evm_increaseTime", |api, mut params| {
        let seconds = params.number()?;
        api.chain.with_next(|next, parent| next.clock.advance(seconds, parent))
    });
    methods.add("evm_setNextBlockTimestamp", |api, mut params| {
        set_next_timestamp(api, params.number()?)
    });
    methods.add("evm_setTime", |api, mut params| {
        let time = params.number()?;
        api.chain.with_next(|next, _| next.clock.jump(time))
    });
    methods.add("anvil_setBlockTimestampInterval", |api, mut params| {
        set_interval(api, params.number()?)
    });
    // viem gives Hardhat milliseconds.
    methods.add("hardhat_setBlockTimestampInterval", |api, mut params| {
        set_interval(api, params.number()? / 1_000)
    });
    methods.add("anvil_removeBlockTimestampInterval", |api, _| {
        Ok(api.chain.with_next(|next, _| next.clock.interval.take().is_some()))
    });

    methods.add("anvil_setNextBlockBaseFeePerGas", |api, mut params| {
        set(api, params.number()?, |next, fee| next.base_fee = Some(fee))
    });
    methods.add("anvil_setNextBlockPrevRandao", |api, mut params| {
        set(api, params.required()?, |next, randao| next.randao = Some(randao))
    });
    methods.add("anvil_setCoinbase", |api, mut params| {
        set(api, params.required()?, |next, address| next.coinbase = address)
    });
    methods.add("anvil_setMinGasPrice", |api, mut params| {
        set(api, params.required::<U128>()?, |next, price| next.least_gas_price = price.to())
    });
    methods.add("evm_setBlockGasLimit", |api, mut params| match params.number()? {
        gas @ 21_000..=limits::BLOCK_GAS => {
            set(api, gas, |next, gas| next.gas_limit = Some(gas)).map(|()| true)
        }
        _ => Err(ChainError::invalid(format!(
            "a block's gas limit is from 21000 to {}",
            limits::BLOCK_GAS
        ))),
    });
}

fn set<T>(api: &Api, value: T, change: fn(&mut NextBlock, T)) -> Result<()> {
    api.chain.with_next(|next, _| change(next, value));
    Ok(())
}

fn set_next_timestamp(api: &Api, timestamp: u64) -> Result<()> {
    api.chain.with_next(|next, parent| next.clock.set_next(timestamp, parent))
}

fn set_interval(api: &Api, seconds: u64) -> Result<()> {
    within("the interval in seconds", seconds, u32::MAX.into())?;
    set(api, seconds as u32, |next, seconds| next.clock.interval = Some(seconds))
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a timestamp, or an object with `timestamp` and `blocks`")]
enum MineOptions {
    Timestamp(U64),
    Full { timestamp: Option<U64>, blocks: Option<U64> },
}

/// Gives the new blocks' numbers.
fn mine(api: &Api, mut params: Params, most: u64) -> Result<RangeInclusive<u64>> {
    let (timestamp, blocks) = match params.optional()? {
        None => (None, None),
        Some(MineOptions::Timestamp(timestamp)) => (Some(timestamp), None),
        Some(MineOptions::Full { timestamp, blocks }) => (timestamp, blocks),
    };
    let (count, height) = (blocks.map_or(1, |blocks| blocks.to()), api.chain.head().block.number());
    within("the number of blocks to mine", count, most)?;
    timestamp.map_or(Ok(()), |timestamp| set_next_timestamp(api, timestamp.to()))?;
    api.chain.mine(count, None).map(|()| height + 1..=height + count)
}

fn set_automine(api: &Api, mut params: Params) -> Result<()> {
    let current = *api.chain.mining().borrow();
    api.chain.set_mining(match (params.required()?, current) {
        (true, _) => Mining::Auto,
        (false, Mining::Auto) => Mining::Manual,
        (false, other) => other,
    })
}
