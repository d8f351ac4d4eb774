//! Facts about the node.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use alloy_eips::eip2124::ForkHash;
use alloy_eips::eip6110::MAINNET_DEPOSIT_CONTRACT_ADDRESS;
use alloy_eips::eip7910::{EthConfig, EthForkConfig, SystemContract};
use alloy_primitives::{Address, Bytes, U64, keccak256};
use extfield_precompiles::PrecompileSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::api::{Api, Methods};
use super::fees;
use crate::chain::system_contracts;
use crate::hardfork::Hardfork;
use crate::rules::stock;

pub fn register(methods: &mut Methods) {
    methods.add_quick("web3_clientVersion", |api, _| Ok(version(api)));
    methods.add("web3_sha3", |_, mut params| params.required::<Bytes>().map(keccak256));
    methods.add_quick("net_version", |api, _| Ok(api.chain.chain_id().to_string()));
    methods.add_quick("net_listening", |_, _| Ok(true));
    methods.add_quick("net_peerCount", |_, _| Ok(U64::ZERO));
    methods.add_quick("eth_syncing", |_, _| Ok(false));
    methods.add_quick("eth_chainId", |api, _| Ok(U64::from(api.chain.chain_id())));
    methods.add_quick("eth_accounts", |api, _| {
        Ok(Vec::from_iter(api.chain.options.keys.iter().map(|(address, _)| address)))
    });
    methods.add("eth_coinbase", |api, _| Ok(api.chain.with_next(|next, _| next.coinbase)));
    methods.add("eth_config", |api, _| Ok(config(api)));
    methods.add("eth_capabilities", |api, _| Ok(capabilities(api)));
    methods.add("anvil_nodeInfo", |api, _| Ok(node_info(api)));
    methods.add("anvil_metadata", |api, _| Ok(metadata(api)));
    methods.add_quick("anvil_getGenesisTime", |api, _| Ok(api.chain.oldest().header.timestamp));
    methods.add("anvil_setLoggingEnabled", |api, mut params| {
        params.required().map(|on| api.chain.logging.store(on, Relaxed))
    });
    methods.add("extfield_precompiles", |api, _| Ok(precompiles(api.chain.rules.precompiles())));
}

/// Hardhat's helpers serve only a node whose name starts with one that they know.
fn version(api: &Api) -> String {
    let prefix = if api.chain.options.anvil_compatible { "anvil-compatible " } else { "" };
    format!("{prefix}extfield/v{}", env!("CARGO_PKG_VERSION"))
}

/// EIP-7910.
fn config(api: &Api) -> EthConfig {
    let (rules, fork) = (&api.chain.rules, api.chain.rules.hardfork());
    let stock = stock(fork).inner();
    let stock =
        stock.iter().map(|(&address, precompile)| (precompile.id().name().to_owned(), address));
    let ours = precompiles(rules.precompiles())
        .into_iter()
        .map(|precompile| (precompile.name, precompile.address));
    let mut contracts =
        BTreeMap::from_iter(system_contracts(fork).map(|(name, address, _)| (name, address)));
    if fork >= Hardfork::Prague {
        contracts.insert(SystemContract::DepositContract, MAINNET_DEPOSIT_CONTRACT_ADDRESS);
    }
    let current = EthForkConfig {
        activation_time: 0,
        blob_schedule: fork.blobs(),
        chain_id: api.chain.chain_id(),
        fork_id: ForkHash::from(api.chain.oldest().hash).0.into(),
        precompiles: stock.chain(ours).collect(),
        system_contracts: contracts,
    };
    EthConfig { current, next: None, last: None }
}

fn capabilities(api: &Api) -> Value {
    let (head, is_fork) = (api.chain.head().block, api.chain.remote().is_some());
    let since = |number: u64| json!({ "disabled": false, "oldestBlock": U64::from(if is_fork { 0 } else { number }) });
    let (blocks, state) = (since(api.chain.oldest().number()), since(api.chain.oldest_state()));
    json!({
        "head": { "number": U64::from(head.number()), "hash": head.hash },
        "state": state, "tx": blocks, "logs": blocks, "receipts": blocks, "blocks": blocks,
        "stateproofs": if is_fork { json!({ "disabled": true }) } else { state.clone() },
    })
}

fn node_info(api: &Api) -> Value {
    let (head, next, remote) =
        (api.chain.head().block, api.chain.next_header(), api.chain.remote());
    json!({
        "currentBlockNumber": U64::from(head.number()),
        "currentBlockTimestamp": head.header.timestamp,
        "currentBlockHash": head.hash,
        "hardFork": format!("{:?}", api.chain.rules.hardfork()),
        "transactionOrder": "fees",
        "environment": {
            "baseFee": next.base_fee_per_gas.map(U64::from),
            "chainId": api.chain.chain_id(),
            "gasLimit": U64::from(next.gas_limit),
            "gasPrice": fees::gas_price(api),
        },
        "forkConfig": {
            "forkUrl": remote.as_ref().map(|remote| remote.upstream.endpoint()),
            "forkBlockNumber": remote.as_ref().map(|remote| remote.number),
            "forkRetryBackoff": remote.map(|_| api.chain.options.fork.backoff.as_millis() as u64),
        },
    })
}

fn metadata(api: &Api) -> Value {
    let (head, chain_id) = (api.chain.head().block, api.chain.chain_id());
    let forked = api.chain.remote().map(|remote| {
        json!({ "chainId": chain_id, "forkBlockNumber": remote.number, "forkBlockHash": remote.hash })
    });
    json!({
        "clientVersion": version(api),
        "chainId": chain_id,
        "instanceId": api.chain.instance(),
        "latestBlockNumber": head.number(),
        "latestBlockHash": head.hash,
        "forkedNetwork": forked,
        "snapshots": api.chain.snapshots(),
    })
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
