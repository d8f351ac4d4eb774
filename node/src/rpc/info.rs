//! Facts about the node, and fees.

use alloy_consensus::Transaction as _;
use alloy_primitives::{Address, U64, U128};
use alloy_rpc_types_eth::FeeHistory;
use extfield_precompiles::PrecompileSet;
use serde::Serialize;

use super::{Api, Methods, Params};
use crate::chain::Block;
use crate::error::{ChainError, Result, within};
use crate::{accounts, limits};

/// One gwei. The miner takes any tip.
pub const SUGGESTED_TIP: u128 = 1_000_000_000;
/// No block holds blobs, so their fee stays at its least.
const BLOB_BASE_FEE: u128 = 1;

pub fn register(methods: &mut Methods) {
    methods.add_quick("web3_clientVersion", |_, _| {
        Ok(concat!("extfield/v", env!("CARGO_PKG_VERSION")))
    });
    methods.add_quick("net_version", |api, _| Ok(api.chain.rules.chain_id().to_string()));
    methods.add_quick("net_listening", |_, _| Ok(true));
    methods.add_quick("eth_syncing", |_, _| Ok(false));
    methods.add_quick("eth_chainId", |api, _| Ok(U64::from(api.chain.rules.chain_id())));
    methods.add_quick("eth_accounts", |_, _| {
        Ok(accounts::dev_accounts().map(|(address, _)| address).collect::<Vec<_>>())
    });
    methods.add_quick("eth_maxPriorityFeePerGas", |_, _| Ok(U128::from(SUGGESTED_TIP)));
    methods.add_quick("eth_blobBaseFee", |_, _| Ok(U128::from(BLOB_BASE_FEE)));
    methods.add("eth_gasPrice", |api, _| {
        Ok(U128::from(u128::from(api.chain.next_base_fee()) + SUGGESTED_TIP))
    });
    methods.add("eth_feeHistory", fee_history);
    methods.add("extfield_precompiles", |api, _| Ok(precompiles(api.chain.rules.precompiles())));
}

/// One form of one operation on one field.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Precompile {
    address: Address,
    name: String,
    field: &'static str,
    field_id: u16,
    flags: u32,
    gas: Terms,
}

#[derive(Serialize)]
struct Terms {
    base: f64,
    item: f64,
    row: f64,
    cell: f64,
}

fn precompiles(set: &PrecompileSet) -> Vec<Precompile> {
    let listed = set.entries().filter_map(|(operation, flags, field, price)| {
        let [base, item, row, cell] = price.milligas().map(|term| term as f64 / 1e3);
        Some(Precompile {
            address: Address::left_padding_from(&operation.address(field)?.to_be_bytes()),
            name: operation.precompile_name(field),
            field: field.name(),
            field_id: field.id(),
            flags,
            gas: Terms { base, item, row, cell },
        })
    });
    listed.collect()
}

fn fee_history(api: &Api, mut params: Params) -> Result<FeeHistory> {
    // The specification lets a node return fewer blocks than were asked for.
    let (count, newest) = (params.number()?.min(limits::FEE_HISTORY_BLOCKS), params.required()?);
    let percentiles: Vec<f64> = params.optional()?.unwrap_or_default();
    let most = limits::FEE_HISTORY_PERCENTILES as u64;
    within("the number of percentiles", percentiles.len() as u64, most)?;
    if !percentiles.is_sorted() || percentiles.iter().any(|p| !(0.0..=100.0).contains(p)) {
        return Err(ChainError::invalid("percentiles must rise from 0 to 100"));
    }
    let blocks = api.chain.blocks_ending(newest, count)?;
    let (Some(oldest), Some(last)) = (blocks.first(), blocks.last()) else {
        return Ok(FeeHistory::default());
    };
    let child = api.chain.find((last.number() + 1).into())?;
    let next_fee = child.map_or_else(|| api.chain.next_base_fee(), |child| child.block.base_fee());
    let fees = blocks.iter().map(|block| block.base_fee()).chain([next_fee]);
    let fullness = |block: &Block| block.header.gas_used as f64 / block.header.gas_limit as f64;
    Ok(FeeHistory {
        oldest_block: oldest.number(),
        base_fee_per_gas: fees.map(u128::from).collect(),
        gas_used_ratio: blocks.iter().map(|block| fullness(block)).collect(),
        base_fee_per_blob_gas: vec![BLOB_BASE_FEE; blocks.len() + 1],
        blob_gas_used_ratio: vec![0.0; blocks.len()],
        reward: Some(blocks.iter().map(|block| tips(block, &percentiles)).collect()),
    })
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
