//! The headers of blocks that are not built yet.

use alloy_consensus::{EMPTY_OMMER_ROOT_HASH, EMPTY_ROOT_HASH, Header};
use alloy_eips::eip7685::EMPTY_REQUESTS_HASH;
use alloy_eips::eip7928::EMPTY_BLOCK_ACCESS_LIST_HASH;
use alloy_primitives::{B256, keccak256};

use crate::block::Block;
use crate::hardfork::Hardfork;
use crate::rules::Rules;

/// That of an empty block, but for its state root, its time, its gas limit and its base fee.
pub fn empty(rules: &Rules, parent_hash: B256, number: u64) -> Header {
    let amsterdam = rules.hardfork() >= Hardfork::Amsterdam;
    Header {
        parent_hash,
        ommers_hash: EMPTY_OMMER_ROOT_HASH,
        transactions_root: EMPTY_ROOT_HASH,
        receipts_root: EMPTY_ROOT_HASH,
        number,
        mix_hash: keccak256(parent_hash),
        withdrawals_root: Some(EMPTY_ROOT_HASH),
        blob_gas_used: Some(0),
        excess_blob_gas: Some(0),
        parent_beacon_block_root: Some(B256::ZERO),
        requests_hash: (rules.hardfork() >= Hardfork::Prague).then_some(EMPTY_REQUESTS_HASH),
        block_access_list_hash: amsterdam.then_some(EMPTY_BLOCK_ACCESS_LIST_HASH),
        slot_number: amsterdam.then_some(number),
        ..Header::default()
    }
}

/// What the protocol gives the child of `parent`.
pub fn child(rules: &Rules, parent: &Block, timestamp: u64) -> Header {
    let Header { gas_limit, excess_blob_gas, blob_gas_used, .. } = parent.header;
    let (excess, used) = (excess_blob_gas.unwrap_or_default(), blob_gas_used.unwrap_or_default());
    let excess =
        rules.hardfork().blobs().next_block_excess_blob_gas_osaka(excess, used, parent.base_fee());
    Header {
        timestamp,
        gas_limit,
        base_fee_per_gas: Some(parent.next_base_fee()),
        excess_blob_gas: Some(excess),
        ..empty(rules, parent.hash, parent.number() + 1)
    }
}
