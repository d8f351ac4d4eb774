//! Sending, the pool, and the three ways of mining.

use std::time::Duration;

use alloy_consensus::{SignableTransaction, TxEip1559, TxEnvelope};
use alloy_eips::Encodable2718;
use alloy_primitives::{Address, Bytes, U256};
use alloy_signer::SignerSync;
use alloy_signer_local::PrivateKeySigner;
use extfield_node::{Config, Hardfork, Mining, dev_accounts};
use serde_json::{Value, json};

use crate::{Dev, account, contracts, number, rules};

fn manual() -> Dev {
    Dev::with(Config::new(rules(Hardfork::Osaka)).with_mining(Mining::Manual))
}

fn transfer(sender: usize, nonce: u64, gwei: u64) -> Value {
    json!({ "from": account(sender), "to": account(9), "nonce": nonce, "gasPrice": gwei * 1_000_000_000 })
}

fn signed(edit: impl FnOnce(&mut TxEip1559)) -> Bytes {
    let mut tx = TxEip1559 {
        chain_id: 31_337,
        gas_limit: 21_000,
        max_fee_per_gas: 2_000_000_000,
        to: account(9).into(),
        ..TxEip1559::default()
    };
    edit(&mut tx);
    let signer = PrivateKeySigner::from_bytes(&dev_accounts().next().unwrap().1).unwrap();
    let signature = signer.sign_hash_sync(&tx.signature_hash()).unwrap();
    TxEnvelope::from(tx.into_signed(signature)).encoded_2718().into()
}

#[test]
fn what_can_never_be_mined_is_refused_when_sent() {
    let dev = manual();
    let cases = [
        (signed(|tx| tx.gas_limit = 20_999), "intrinsic gas too low"),
        (
            signed(|tx| (tx.gas_limit, tx.input) = (40_000, vec![1; 1_000].into())),
            "calldata floor is 61000",
        ),
        (signed(|tx| tx.gas_limit = (1 << 24) + 1), "EIP-7825"),
        (signed(|tx| tx.chain_id = 1), "invalid chain id"),
        (signed(|tx| tx.value = U256::MAX), "insufficient funds"),
        (signed(|tx| tx.max_fee_per_gas = 1), "less than block base fee"),
        (signed(|tx| tx.max_priority_fee_per_gas = u128::MAX), "higher than max fee"),
        (signed(|tx| tx.nonce = u64::MAX), "nonce"),
    ];
    for (raw, words) in cases {
        let code =
            if words.contains("gas too low") || words.contains("floor") { -32000 } else { -32003 };
        dev.refuses("eth_sendRawTransaction", json!([raw]), code, words);
    }
    let blob = json!([{ "to": account(1), "blobVersionedHashes": [contracts::word(1)] }]);
    dev.refuses("eth_sendTransaction", blob, -32003, "needs its blobs");
    dev.refuses(
        "eth_sendTransaction",
        json!([{ "from": Address::ZERO }]),
        -32602,
        "unknown account",
    );

    let rich = |nonce| signed(|tx| (tx.nonce, tx.value) = (nonce, U256::from(6 * 10u128.pow(21))));
    dev.ask("eth_sendRawTransaction", json!([rich(0)]));
    dev.refuses("eth_sendRawTransaction", json!([rich(0)]), -32003, "already known");
    dev.refuses("eth_sendRawTransaction", json!([rich(1)]), -32003, "insufficient funds");
    dev.ask("evm_mine", json!([]));
    dev.refuses("eth_sendRawTransaction", json!([rich(0)]), -32003, "nonce too low");
}

#[test]
fn a_gap_holds_transactions_back_until_it_is_filled() {
    let dev = Dev::start();
    let late = [2, 1].map(|nonce| dev.send(transfer(0, nonce, 2)));
    assert_eq!((dev.height(), dev.receipt(late[0])), (0, Value::Null));
    assert_eq!(dev.ask("eth_getTransactionByHash", json!([late[0]]))["nonce"], "0x2");
    assert_eq!(dev.ask("eth_getTransactionCount", json!([account(0), "pending"])), "0x0");
    dev.send(transfer(0, 0, 2));
    assert_eq!(late.map(|hash| number(&dev.receipt(hash)["blockNumber"])), [3, 2]);
}

#[test]
fn a_block_takes_the_best_tips_first_and_replacements_only() {
    let dev = manual();
    let replaced = dev.send(transfer(0, 0, 3));
    dev.refuses("eth_sendTransaction", json!([transfer(0, 0, 2)]), -32003, "underpriced");
    let sent = [(0, 0, 4), (0, 1, 9), (1, 0, 5), (2, 0, 4)]
        .map(|(i, n, fee)| dev.send(transfer(i, n, fee)));
    assert_eq!(dev.ask("eth_getTransactionByHash", json!([replaced])), Value::Null);
    assert_eq!(dev.ask("eth_getTransactionCount", json!([account(0), "pending"])), "0x2");

    let order = json!([sent[2], sent[0], sent[1], sent[3]]);
    assert_eq!((&dev.block("pending")["transactions"], dev.height()), (&order, 0));
    dev.ask("evm_mine", json!([]));
    assert_eq!(dev.block("latest")["transactions"], order);
    let history = dev.ask("eth_feeHistory", json!(["0x9", "latest", [0, 100]]));
    let tips = [4_000_000_000u64, 9_000_000_000].map(|price| format!("{:#x}", price - 875_000_000));
    assert_eq!((&history["oldestBlock"], &history["reward"][1]), (&json!("0x0"), &json!(tips)));
}

#[test]
fn what_does_not_fit_waits_for_the_next_block() {
    let dev = Dev::with(
        Config::new(rules(Hardfork::Osaka).with_gas_limit(50_000)).with_mining(Mining::Manual),
    );
    let sent = [0, 1, 2].map(|nonce| dev.send(transfer(0, nonce, 2)));
    dev.ask("anvil_mine", json!([1]));
    assert_eq!(dev.receipt(sent[2]), Value::Null);
    dev.ask("evm_setAutomine", json!([true]));
    assert_eq!(sent.map(|hash| number(&dev.receipt(hash)["blockNumber"])), [1, 1, 2]);
}

#[test]
fn concurrent_sends_each_have_a_receipt_on_return() {
    let dev = Dev::start();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                for _ in 0..25 {
                    assert_eq!(dev.receipt(dev.send(json!({ "to": account(1) })))["status"], "0x1");
                }
            });
        }
    });
    assert_eq!(dev.height(), 200);
}

#[test]
fn a_synchronous_send_waits_for_the_timed_block() {
    let timed = Mining::Timed(Duration::from_millis(20));
    let dev = Dev::with(Config::new(rules(Hardfork::Osaka)).with_mining(timed));
    assert_eq!(dev.ask("eth_sendRawTransactionSync", json!([signed(|_| {})]))["status"], "0x1");
    dev.ask("evm_setIntervalMining", json!([0]));
    let refuses = |raw, code, words| {
        dev.refuses("eth_sendRawTransactionSync", json!([raw, 30]), code, words).unwrap()
    };
    assert_eq!(refuses(signed(|tx| tx.nonce = 5), 6, "gap"), "0x1");
    refuses(signed(|tx| (tx.nonce, tx.max_fee_per_gas) = (1, 1)), 5, "base fee");
    assert_eq!(
        dev.ask("txpool_contentFrom", json!([account(0)])),
        json!({ "pending": {}, "queued": {} })
    );
    let hash = refuses(signed(|tx| tx.nonce = 1), 4, "not mined");
    assert_eq!(dev.ask("anvil_dropTransaction", json!([hash])), hash);
}

#[test]
fn the_request_chooses_the_type() {
    let dev = Dev::start();
    let requests = [
        (json!({ "gasPrice": "0x77359400" }), "0x0"),
        (json!({ "type": "0x0" }), "0x0"),
        (json!({ "type": "0x1" }), "0x1"),
        (json!({ "accessList": [] }), "0x2"),
        (json!({ "maxFeePerGas": "0x3b9ac9ff" }), "0x2"),
    ];
    for (mut request, kind) in requests {
        request["to"] = json!(account(1));
        assert_eq!(dev.receipt(dev.send(request))["type"], kind);
    }
}

#[test]
fn contracts_can_be_impersonated_without_their_hashes_colliding() {
    let dev = Dev::start();
    let senders = [dev.deploy(contracts::LOAD), dev.deploy(contracts::LOAD)];
    let hashes = senders.map(|sender| {
        dev.ask("anvil_setBalance", json!([sender, "0xffffffffffffffff"]));
        dev.ask("anvil_impersonateAccount", json!([sender]));
        dev.send(json!({ "from": sender, "to": account(0), "gasPrice": "0x77359400" }))
    });
    assert_eq!(hashes.map(|hash| dev.receipt(hash)["from"].clone()), senders.map(|s| json!(s)));
    dev.ask("anvil_stopImpersonatingAccount", json!([senders[0]]));
    dev.refuses("eth_sendTransaction", json!([{ "from": senders[0] }]), -32602, "unknown account");
}
