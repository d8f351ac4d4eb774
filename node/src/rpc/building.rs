//! Blocks that are built and not kept.

use alloy_consensus::{Header, Transaction as _};
use alloy_eips::Encodable2718;
use alloy_eips::eip4895::Withdrawal;
use alloy_eips::eip7594::BlobTransactionSidecarEip7594;
use alloy_primitives::{Address, B256, Bytes, U64, U256};
use alloy_rpc_types_eth as wire;
use alloy_rpc_types_eth::simulate::SimulatePayload;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::api::{Api, Methods};
use super::fault::Fault;
use super::params::Params;
use super::{convert, send};
use crate::block::PlacedLog;
use crate::chain::{Builder, Sealed, header};
use crate::error::{ChainError, Result};
use crate::simulate::blocks::{self, Called, Simulated};

pub fn register(methods: &mut Methods) {
    methods.add("eth_simulateV1", |api, mut params| {
        let (payload, base): (SimulatePayload, _) =
            (params.required()?, api.chain.find(params.block()?)?);
        let (full, base) =
            (payload.return_full_transactions, base.ok_or(ChainError::NotFound("header"))?);
        let blocks = blocks::simulate(&api.chain.rules, &base, payload)?;
        Ok(Vec::from_iter(blocks.into_iter().map(|block| simulated(block, full))))
    });
    methods.add("testing_buildBlockV1", build_block);
}

#[derive(Serialize)]
struct WireSimulated {
    #[serde(flatten)]
    block: wire::Block,
    calls: Vec<WireCalled>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WireCalled {
    return_data: Bytes,
    logs: Vec<wire::Log>,
    gas_used: U64,
    max_used_gas: U64,
    status: U64,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Fault>,
}

fn simulated(Simulated { block, overrides, calls }: Simulated, full: bool) -> WireSimulated {
    let mut indices = 0..;
    let call = |(transaction, Called { output, logs, gas_spent }): (usize, Called)| {
        let place = |(log, index)| {
            convert::log(PlacedLog { block: block.clone(), transaction, index, log })
        };
        let fault = |error| match error {
            ChainError::Halted(reason) => {
                Fault::new(-32015, format!("vm execution error: {reason}"))
            }
            other => other.into(),
        };
        WireCalled {
            logs: logs.into_iter().zip(&mut indices).map(place).collect(),
            gas_used: U64::from(block.gas_used_by(transaction)),
            max_used_gas: U64::from(gas_spent),
            status: U64::from(output.is_ok()),
            return_data: output.as_ref().cloned().unwrap_or_default(),
            error: output.err().map(fault),
        }
    };
    let calls = calls.into_iter().enumerate().map(call).collect();
    WireSimulated {
        block: convert::block(&block, full)
            .with_withdrawals(Some(overrides.withdrawals.unwrap_or_default())),
        calls,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attributes {
    timestamp: U64,
    prev_randao: B256,
    suggested_fee_recipient: Address,
    withdrawals: Option<Vec<Withdrawal>>,
    parent_beacon_block_root: Option<B256>,
}

/// Without a list of transactions, the block is empty.
fn build_block(api: &Api, mut params: Params) -> Result<Value> {
    let (rules, parent) = (&api.chain.rules, api.chain.view(params.required::<B256>()?.into())?);
    let (asked, raw): (Attributes, Option<Vec<Bytes>>) = (params.required()?, params.optional()?);
    let (extra_data, withdrawals) =
        (params.optional()?.unwrap_or_default(), asked.withdrawals.unwrap_or_default());
    if asked.timestamp.to::<u64>() <= parent.block.header.timestamp {
        return Err(ChainError::invalid("the timestamp is not later than the parent's"));
    }
    let header = Header {
        mix_hash: asked.prev_randao,
        beneficiary: asked.suggested_fee_recipient,
        parent_beacon_block_root: Some(asked.parent_beacon_block_root.unwrap_or_default()),
        extra_data,
        ..header::child(rules, &parent.block, asked.timestamp.to())
    };
    let (mut builder, mut bundle) =
        (Builder::new(rules, parent.draft(), header)?, BlobTransactionSidecarEip7594::default());
    builder.withdraw(withdrawals.clone());
    for bytes in raw.unwrap_or_default() {
        let transaction = send::decode(&bytes)?;
        builder.push(&transaction)?;
        if let Some(sidecar) = send::sidecar(&transaction) {
            let sidecar = sidecar.clone().try_into_eip7594().map_err(ChainError::invalid)?;
            bundle.blobs.extend(sidecar.blobs);
            bundle.commitments.extend(sidecar.commitments);
            bundle.cell_proofs.extend(sidecar.cell_proofs);
        }
    }
    let Sealed { block, requests, .. } = builder.seal()?;
    let tips = block.transactions.iter().enumerate().map(|(index, included)| {
        let tip = included.envelope.effective_tip_per_gas(block.base_fee()).unwrap_or_default();
        U256::from(tip) * U256::from(block.gas_used_by(index))
    });
    let (header, transactions) = (
        &block.header,
        block.transactions.iter().map(|it| Bytes::from(it.envelope.encoded_2718())),
    );
    let payload = json!({
        "parentHash": header.parent_hash,
        "feeRecipient": header.beneficiary,
        "stateRoot": header.state_root,
        "receiptsRoot": header.receipts_root,
        "logsBloom": header.logs_bloom,
        "prevRandao": header.mix_hash,
        "blockNumber": U64::from(header.number),
        "gasLimit": U64::from(header.gas_limit),
        "gasUsed": U64::from(header.gas_used),
        "timestamp": asked.timestamp,
        "extraData": header.extra_data,
        "baseFeePerGas": U64::from(block.base_fee()),
        "blockHash": block.hash,
        "transactions": Vec::from_iter(transactions),
        "withdrawals": withdrawals,
        "blobGasUsed": header.blob_gas_used.map(U64::from),
        "excessBlobGas": header.excess_blob_gas.map(U64::from),
    });
    Ok(json!({
        "executionPayload": payload,
        "blockValue": tips.sum::<U256>(),
        "blobsBundle": { "commitments": bundle.commitments, "proofs": bundle.cell_proofs, "blobs": bundle.blobs },
        "shouldOverrideBuilder": false,
        "executionRequests": requests,
    }))
}
