//! Headers, past state, snapshots and dumps.

use std::collections::BTreeSet;

use alloy_consensus::proofs::{calculate_receipt_root, calculate_transaction_root};
use alloy_eips::eip7928::EMPTY_BLOCK_ACCESS_LIST_HASH;
use alloy_primitives::{Address, B256, Bytes, U64, U256, address, hex, keccak256};
use alloy_rpc_types_eth::{Block, TransactionReceipt};
use alloy_trie::TrieAccount;
use alloy_trie::root::{state_root_unhashed, storage_root_unhashed};
use extfield_node::{Config, Hardfork, Mining};
use serde_json::{Value, json};

use crate::contracts::{self, word};
use crate::{Dev, account, number, rules};

#[test]
fn headers_hold_the_roots_that_the_served_data_gives() {
    for &fork in Hardfork::ALL {
        let dev = Dev::with(Config::new(rules(fork)));
        let store = dev.deploy(contracts::STORE);
        // A contract that destroys itself as it is made leaves no account.
        dev.send(json!({ "data": "0x60015f5533ff" }));
        dev.ask("evm_setAutomine", json!([false]));
        for value in [5, 6] {
            dev.send(json!({ "to": store, "data": word(value) }));
        }
        dev.ask("evm_mine", json!([]));

        let block: Block =
            dev.client.request("eth_getBlockByNumber", json!(["latest", true])).unwrap();
        let header = &block.header;
        assert_eq!(header.hash, header.inner.hash_slow());
        let body = consensus(&block).body;
        assert_eq!(header.transactions_root, calculate_transaction_root(&body.transactions));
        assert_eq!(header.size, Some(U256::from(alloy_rlp::encode(consensus(&block)).len())));
        let listed =
            header.block_access_list_hash.is_some_and(|it| it != EMPTY_BLOCK_ACCESS_LIST_HASH);
        assert_eq!(listed, fork >= Hardfork::Amsterdam);

        let receipts: Vec<TransactionReceipt> =
            dev.client.request("eth_getBlockReceipts", json!([header.hash])).unwrap();
        let receipts: Vec<_> =
            receipts.into_iter().map(|r| r.inner.into_primitives_receipt()).collect();
        assert_eq!(header.receipts_root, calculate_receipt_root(&receipts));

        let others = [store, Address::ZERO, address!("4e59b44847b379578588920ca78fbf26c0b4956c")];
        let config = dev.ask("eth_config", json!([]))["current"]["systemContracts"].take();
        let system =
            config.as_object().unwrap().values().map(|it| it.as_str().unwrap().parse().unwrap());
        let system = system.filter(|&address| !dev.client.code(address).unwrap().is_empty());
        // The system contracts write at a block's number and at its time, in rings of 8,191.
        let heights = 0..=header.number;
        let times = heights
            .clone()
            .map(|height| number(&dev.block(format!("{height:#x}"))["timestamp"]) % 8_191);
        let keys = BTreeSet::from_iter(times.chain(heights).map(|key| B256::from(U256::from(key))));
        let accounts = (0..10).map(account).chain(others).chain(system).map(|address| {
            let read = |&key| {
                (
                    key,
                    dev.client.request::<U256>("eth_getStorageAt", json!([address, key])).unwrap(),
                )
            };
            let slots = keys.iter().map(read).filter(|(_, value)| !value.is_zero());
            let account = TrieAccount {
                nonce: number(&dev.ask("eth_getTransactionCount", json!([address]))),
                balance: dev.balance(address, "latest"),
                storage_root: storage_root_unhashed(slots),
                code_hash: keccak256(dev.client.code(address).unwrap()),
            };
            (address, account)
        });
        assert_eq!(header.state_root, state_root_unhashed(accounts), "{fork}");
    }
}

fn consensus(block: &Block) -> alloy_consensus::Block<alloy_consensus::TxEnvelope> {
    block.clone().into_consensus().map_transactions(|tx| tx.into_inner())
}

#[test]
fn every_past_block_keeps_its_state() {
    let dev = Dev::start();
    let store = dev.deploy(contracts::STORE);
    for value in 2..20 {
        dev.client.send(store, &word(value).0).unwrap();
    }
    for block in 2..20 {
        let hash = json!({ "blockHash": dev.block(U64::from(block))["hash"] });
        assert_eq!(
            dev.ask("eth_getStorageAt", json!([store, "0x0", U64::from(block)])),
            json!(word(block))
        );
        assert_eq!(dev.ask("eth_getStorageAt", json!([store, word(0), hash])), json!(word(block)));
    }
    assert_eq!(dev.ask("eth_getCode", json!([store, "earliest"])), "0x");
    let hash_of_seven = json!({ "data": hex::encode_prefixed(hex!("6007 40 5f52 60205ff3")) });
    assert_eq!(dev.ask("eth_call", json!([hash_of_seven])), dev.block("0x7")["hash"]);
}

#[test]
fn a_revert_restores_state_history_pool_time_and_fee() {
    let dev = Dev::with(Config::new(rules(Hardfork::Osaka)).with_mining(Mining::Manual));
    let waiting = dev.send(json!({ "to": account(1) }));
    dev.ask("anvil_setBalance", json!([account(2), "0x1"]));
    dev.ask("evm_setNextBlockTimestamp", json!([4_000_000_000u64]));
    dev.ask("anvil_setNextBlockBaseFeePerGas", json!(["0x5"]));
    let first = dev.ask("evm_snapshot", json!([]));

    dev.ask("anvil_setBalance", json!([account(2), "0x2"]));
    let lost = dev.send(json!({ "to": account(3) }));
    dev.ask("evm_mine", json!([]));
    let (lost_block, second) = (dev.block("latest"), dev.ask("evm_snapshot", json!([])));
    dev.ask("evm_increaseTime", json!([1_000_000]));
    assert_eq!(dev.ask("evm_revert", json!([first])), true);

    assert_eq!((dev.height(), dev.balance(account(2), "latest")), (0, U256::from(1)));
    assert_eq!(dev.ask("eth_getTransactionByHash", json!([lost])), Value::Null);
    assert_eq!(dev.ask("eth_getBlockByHash", json!([lost_block["hash"], false])), Value::Null);
    dev.ask("evm_mine", json!([]));
    let block = dev.block("latest");
    assert_eq!((number(&block["timestamp"]), number(&block["baseFeePerGas"])), (4_000_000_000, 5));
    assert_eq!(block["transactions"], json!([waiting]));
    for used in [first, second] {
        assert_eq!(dev.ask("evm_revert", json!([used])), false);
    }
}

#[test]
fn time_only_moves_forward() {
    let dev = Dev::start();
    let time = || number(&dev.block("latest")["timestamp"]);
    let start = time();
    dev.ask("anvil_mine", json!([1_000, 12]));
    assert_eq!(time(), start + 12_000);
    dev.ask("anvil_mine", json!([1_000]));
    let before = time();
    dev.ask("evm_increaseTime", json!([600]));
    dev.ask("evm_mine", json!([]));
    assert!((600..700).contains(&(time() - before)));
    dev.refuses("evm_setNextBlockTimestamp", json!([time()]), -32602, "not later");
}

#[test]
fn a_dump_carries_the_whole_chain_and_a_bad_one_changes_nothing() {
    let (source, target) = (Dev::start(), Dev::start());
    let store = source.deploy(contracts::STORE);
    let hash = source.client.send(store, &word(1).0).unwrap().hash;
    source.ask("anvil_setBalance", json!([store, "0x7"]));
    let dump: Bytes = source.client.request("anvil_dumpState", json!([])).unwrap();

    let forgotten = target.send(json!({ "to": account(1) }));
    for (index, words) in [(0, "not made by"), (8, "version 3"), (dump.len() - 40, "damaged")] {
        let mut altered = dump.to_vec();
        altered[index] += 1;
        target.refuses("anvil_loadState", json!([Bytes::from(altered)]), -32602, words);
    }
    let other = Dev::with(Config::new(rules(Hardfork::Prague)));
    other.refuses("anvil_loadState", json!([dump]), -32602, "--hardfork osaka, not prague");
    assert_ne!(target.receipt(forgotten), Value::Null);

    assert_eq!(target.ask("anvil_loadState", json!([dump])), true);
    assert_eq!(
        (target.receipt(hash), target.receipt(forgotten)),
        (source.receipt(hash), Value::Null)
    );
    assert_eq!(target.block("latest"), source.block("latest"));
    assert_eq!(
        [target.balance(store, "0x1"), target.balance(store, "latest")],
        [0, 7].map(U256::from)
    );
    assert_eq!(target.client.send(store, &word(2).0).unwrap().block_number, 3);
}
