//! Logs and filters.

use serde_json::{Value, json};

use crate::contracts::{self, word};
use crate::{Dev, number};

/// Each log's block, index and whether it is removed.
fn places(logs: Value) -> Vec<(u64, u64, bool)> {
    let place = |log: &Value| {
        (number(&log["blockNumber"]), number(&log["logIndex"]), log["removed"] == true)
    };
    logs.as_array().unwrap().iter().map(place).collect()
}

#[test]
fn logs_are_found_by_range_hash_address_and_topic() {
    let dev = Dev::start();
    let [a, b] = [(); 2].map(|()| dev.deploy(contracts::STORE));
    dev.client.send(a, &word(1).0).unwrap();
    dev.ask("evm_setAutomine", json!([false]));
    for (to, value) in [(b, 1), (a, 2)] {
        dev.send(json!({ "to": to, "data": word(value) }));
    }
    dev.ask("evm_mine", json!([]));

    let find = |filter: Value| places(dev.ask("eth_getLogs", json!([filter])));
    let [first, second, third] = [(3, 0, false), (4, 0, false), (4, 1, false)];
    assert_eq!(find(json!({})), [second, third]);
    assert_eq!(find(json!({ "fromBlock": "0x0", "address": a })), [first, third]);
    assert_eq!(
        find(json!({ "fromBlock": "earliest", "toBlock": "0x4", "topics": [word(1)] })),
        [first, second]
    );
    assert_eq!(find(json!({ "blockHash": dev.block("0x3")["hash"] })), [first]);
    assert_eq!(find(json!({ "fromBlock": "0x5" })), []);
    dev.refuses("eth_getLogs", json!([{ "fromBlock": "0x2", "toBlock": "0x1" }]), -32602, "range");
}

#[test]
fn a_filter_reports_each_change_once_even_across_a_revert() {
    let dev = Dev::start();
    let store = dev.deploy(contracts::STORE);
    let logs = dev.ask("eth_newFilter", json!([{ "address": store, "fromBlock": "0x0" }]));
    let blocks = dev.ask("eth_newBlockFilter", json!([]));
    let pending = dev.ask("eth_newPendingTransactionFilter", json!([]));
    let changes = |id: &Value| dev.ask("eth_getFilterChanges", json!([id]));

    let snapshot = dev.ask("evm_snapshot", json!([]));
    let hash = dev.client.send(store, &word(1).0).unwrap().hash;
    assert_eq!(places(changes(&logs)), [(2, 0, false)]);
    assert_eq!(
        (changes(&blocks), changes(&pending)),
        (json!([dev.block("0x2")["hash"]]), json!([hash]))
    );
    assert_eq!(changes(&logs), json!([]));

    dev.ask("evm_revert", json!([snapshot]));
    dev.client.send(store, &word(2).0).unwrap();
    assert_eq!(places(changes(&logs)), [(2, 0, true), (2, 0, false)]);
    assert_eq!(places(dev.ask("eth_getFilterLogs", json!([logs]))), [(2, 0, false)]);
    assert_eq!(dev.ask("eth_uninstallFilter", json!([logs])), true);
    dev.refuses("eth_getFilterChanges", json!([logs]), -32000, "filter not found");
}
