//! What gas costs, and has cost.

use alloy_consensus::{Header, Transaction as _};
use alloy_primitives::{U64, U128};
use serde_json::{Map, Value, json};

use super::api::{Api, Methods};
use super::params::Params;
use crate::block::Block;
use crate::chain::NextBlock;
use crate::error::{ChainError, Result, within};
use crate::limits;

/// One gwei. The miner takes any tip.
const USUAL_TIP: u128 = 1_000_000_000;

pub fn register(methods: &mut Methods) {
    methods.add("eth_baseFee", |api, _| Ok(U64::from(api.chain.next_base_fee())));
    methods.add("eth_blobBaseFee", |api, _| {
        Ok(U128::from(api.chain.rules.blob_fee(&api.chain.next_header())))
    });
    methods.add("eth_maxPriorityFeePerGas", |api, _| Ok(U128::from(for_next_block(api).1)));
    methods.add("eth_gasPrice", |api, _| Ok(gas_price(api)));
    methods.add("eth_feeHistory", history);
}

/// The base fee of a block, and the tip to offer in it.
pub fn suggested(api: &Api, next: &NextBlock, header: &Header) -> (u128, u128) {
    let (options, base_fee) =
        (&api.chain.options, u128::from(header.base_fee_per_gas.unwrap_or_default()));
    let usual = base_fee + if options.without_tip { 0 } else { USUAL_TIP };
    (
        base_fee,
        options.gas_price.unwrap_or(usual).max(next.least_gas_price).saturating_sub(base_fee),
    )
}

fn for_next_block(api: &Api) -> (u128, u128) {
    api.chain.with_next(|next, _| {
        suggested(api, next, &next.header(&api.chain.rules, &api.chain.head().block))
    })
}

pub fn gas_price(api: &Api) -> U128 {
    let (base_fee, tip) = for_next_block(api);
    U128::from(base_fee + tip)
}

fn history(api: &Api, mut params: Params) -> Result<Value> {
    let (count, newest) = (params.number()?.min(limits::FEE_HISTORY_BLOCKS), params.required()?);
    let percentiles: Vec<f64> = params.optional()?.unwrap_or_default();
    within(
        "the number of percentiles",
        percentiles.len() as u64,
        limits::FEE_HISTORY_PERCENTILES as u64,
    )?;
    if !percentiles.is_sorted() || percentiles.iter().any(|p| !(0.0..=100.0).contains(p)) {
        return Err(ChainError::invalid("percentiles must rise from 0 to 100"));
    }
    let (chain, last) = (&api.chain, api.chain.resolve(newest));
    let pinned = chain.remote().filter(|remote| last <= remote.number);
    if let Some(remote) = pinned.filter(|_| last < chain.head().block.number()) {
        return Ok(remote
            .ask("eth_feeHistory", json!([U64::from(count), U64::from(last), percentiles]))?);
    }
    chain.view(last.into())?;
    // The pinned block is kept without its transactions, so its tips too come from the upstream.
    let first = (last + 1).saturating_sub(count);
    let upstream = chain.remote().filter(|remote| count > 0 && first <= remote.number);
    let blocks = chain.blocks(upstream.as_ref().map_or(first, |remote| remote.number + 1)..=last);
    let child = chain
        .find((last + 1).into())?
        .map_or_else(|| chain.next_header(), |child| child.block.header.clone());
    let headers = || blocks.iter().map(|block| &block.header);
    let per_fee = |fee: &dyn Fn(&Header) -> u128| {
        Vec::from_iter(headers().chain([&child]).map(fee).map(U128::from))
    };
    let per_use = |share: &dyn Fn(&Header) -> f64| Vec::from_iter(headers().map(share));
    let most_blob_gas = chain.rules.hardfork().blobs().max_blob_gas_per_block() as f64;
    let rewards = blocks
        .iter()
        .map(|block| Vec::from_iter(tips(block, &percentiles).into_iter().map(U128::from)));
    let mut history = json!({
        "oldestBlock": U64::from(last + 1 - blocks.len() as u64),
        "baseFeePerGas": per_fee(&|header| header.base_fee_per_gas.unwrap_or_default().into()),
        "gasUsedRatio": per_use(&|header| header.gas_used as f64 / header.gas_limit as f64),
        "baseFeePerBlobGas": per_fee(&|header| chain.rules.blob_fee(header)),
        "blobGasUsedRatio": per_use(&|header| header.blob_gas_used.unwrap_or_default() as f64 / most_blob_gas),
        "reward": Vec::from_iter(rewards),
    });
    if let Some(remote) = upstream {
        let range =
            json!([U64::from(remote.number + 1 - first), U64::from(remote.number), percentiles]);
        prepend(&mut history, remote.ask("eth_feeHistory", range)?);
    }
    Ok(history)
}

/// Puts the upstream's blocks first. It may have no blobs, and leaves out rewards that nobody asked for.
fn prepend(history: &mut Value, earlier: Map<String, Value>) {
    let list = |key: &str| earlier.get(key).and_then(Value::as_array).cloned().unwrap_or_default();
    let blocks = list("gasUsedRatio").len();
    for (key, absent) in [
        ("baseFeePerGas", json!("0x0")),
        ("gasUsedRatio", json!(0.0)),
        ("baseFeePerBlobGas", json!("0x0")),
        ("blobGasUsedRatio", json!(0.0)),
        ("reward", json!([])),
    ] {
        let mut all = list(key);
        // This also drops the fees of the upstream's next block, which is not ours.
        all.resize(blocks, absent);
        all.append(history[key].as_array_mut().expect("it is a list"));
        history[key] = all.into();
    }
    if let Some(oldest) = earlier.get("oldestBlock").filter(|_| blocks > 0) {
        history["oldestBlock"] = oldest.clone();
    }
}

/// The tip paid at each percentile of a block's gas.
fn tips(block: &Block, percentiles: &[f64]) -> Vec<u128> {
    let mut paid: Vec<(u128, u64)> = (block.transactions.iter().enumerate())
        .map(|(index, included)| {
            let tip = included.envelope.effective_tip_per_gas(block.base_fee());
            (tip.unwrap_or_default(), block.gas_used_by(index))
        })
        .collect();
    paid.sort_unstable();
    let mut total = 0;
    for (_, gas) in &mut paid {
        total += *gas;
        *gas = total;
    }
    let tip_at = |percentile: &f64| {
        let threshold = (total as f64 * percentile / 100.0) as u64;
        paid.iter().find(|&&(_, gas)| gas >= threshold).map_or(0, |&(tip, _)| tip)
    };
    percentiles.iter().map(tip_at).collect()
}
