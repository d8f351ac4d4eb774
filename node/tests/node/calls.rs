//! Calls and estimates.

use alloy_primitives::{Address, hex};
use alloy_sol_types::{Revert, SolError};
use serde_json::{Value, json};

use crate::contracts::{self, EXT5_SQUARE, element, word};
use crate::{Dev, account, number};

#[test]
fn every_clients_way_of_asking_gives_one_answer() {
    let dev = Dev::start();
    let (x, hash) = (element(3), &dev.block("latest")["hash"]);
    let calls = [
        json!({ "to": EXT5_SQUARE, "data": x }),
        json!({ "to": EXT5_SQUARE, "input": x, "nonce": "0x63", "from": account(0) }),
        json!({ "to": EXT5_SQUARE, "input": x, "data": x, "gas": "0x2000000", "from": null }),
        json!({ "to": EXT5_SQUARE, "data": x, "from": account(1), "gasPrice": "0x38d7ea4c68000" }),
    ];
    for call in calls {
        assert_eq!(dev.ask("eth_call", json!([call])), json!(element(9)));
        for block in [json!(null), json!("pending"), json!("0x0"), json!({ "blockHash": hash })] {
            assert_eq!(dev.ask("eth_call", json!([call, block])), json!(element(9)));
        }
    }
    assert_eq!(dev.ask("eth_chainId", Value::Null), "0x7a69");
    dev.refuses("eth_getBalance", json!({}), -32602, "array");
    dev.refuses("eth_getBalance", json!([]), -32602, "missing parameter 1");
    dev.refuses("eth_getBalance", json!(["0x12"]), -32602, "parameter 1: invalid string length");
    dev.refuses("eth_call", json!([{ "input": "0x01", "data": "0x02" }]), -32602, "input");
    dev.refuses("eth_call", json!([{ "to": EXT5_SQUARE }, "0x9"]), -32602, "block 0x9 not found");
}

#[test]
fn a_failure_has_one_shape_and_says_why() {
    let dev = Dev::start();
    let (reverter, reason) = (dev.deploy(contracts::REVERT), Revert::from("no").abi_encode());
    let reason = hex::encode_prefixed(reason);
    for method in ["eth_call", "eth_estimateGas"] {
        let data =
            dev.refuses(method, json!([{ "to": reverter, "data": reason }]), 3, "reverted: no");
        assert_eq!(data, Some(json!(reason)));
        let call = json!([{ "to": EXT5_SQUARE, "data": element(u32::MAX) }]);
        dev.refuses(method, call, -32000, "precompile failed: ");
        let call = json!([{ "to": Address::with_last_byte(9), "data": "0x01" }]);
        dev.refuses(method, call, -32000, "precompile failed: wrong input length for blake2");
    }
    assert!(!dev.client.send(reverter, &[]).unwrap().success);
}

#[test]
fn an_estimate_is_the_least_limit_that_succeeds() {
    let dev = Dev::start();
    let store = dev.deploy(contracts::STORE);
    let nested = (0..5).fold(store, |target, _| dev.deploy(&contracts::forward(target)));
    // The second value earns a refund.
    for (target, value) in [(store, 1), (store, 0), (nested, 1), (nested, 0)] {
        let gas = dev.client.estimate_gas(target, &word(value).0).unwrap();
        assert!(!dev.client.send_with_gas(target, &word(value).0, gas - 1).unwrap().success);
        assert!(dev.client.send_with_gas(target, &word(value).0, gas).unwrap().success);
    }
    let spin = json!([{ "to": dev.deploy(contracts::SPIN) }]);
    dev.refuses("eth_estimateGas", spin, -32000, "exceeds allowance (16777216)");
}

/// A call is first tried within a moment, and abandoning it must not change its answer.
#[test]
fn a_long_call_gives_its_own_answer_even_if_it_swallows_failures() {
    let dev = Dev::start();
    // Counts down from 65,536 and returns 7.
    let slow = dev.deploy(&hex!("62010000 5b 600190038060045760075f5260205ff3"));
    let swallow = [&hex!("60205f5f5f5f73")[..], slow.as_slice(), &hex!("5af1 60205ff3")].concat();
    assert_eq!(dev.client.call(dev.deploy(&swallow), &[]).unwrap()[..], word(7)[..]);
    // MODEXP of 2^3 mod 5.
    let modexp = [&word(1)[..], &word(1)[..], &word(1)[..], &[2, 3, 5]].concat();
    assert_eq!(dev.client.call(Address::with_last_byte(5), &modexp).unwrap()[..], [3]);
}

#[test]
fn overrides_last_for_one_call_and_keep_the_precompiles() {
    let dev = Dev::start();
    let load = dev.deploy(contracts::LOAD);
    dev.ask("anvil_setStorageAt", json!([load, "0x0", word(1)]));
    let call = |state: Value, block: Value| {
        dev.ask("eth_call", json!([{ "to": load }, "latest", state, block]))
    };
    let slot = |key| json!({ word(key).to_string(): word(7) });
    let with = |change: Value| json!({ load.to_string(): change });
    assert_eq!(call(with(json!({ "stateDiff": slot(0) })), Value::Null), json!(word(7)));
    assert_eq!(call(with(json!({ "stateDiff": slot(1) })), Value::Null), json!(word(1)));
    assert_eq!(call(with(json!({ "state": slot(1) })), Value::Null), json!(word(0)));
    let timestamp = with(json!({ "code": "0x425f5260205ff3" }));
    assert_eq!(call(timestamp, json!({ "time": "0x63" })), json!(word(99)));
    assert_eq!(call(Value::Null, Value::Null), json!(word(1)));

    let forward = with(json!({ "code": hex::encode_prefixed(contracts::forward(EXT5_SQUARE)) }));
    let params = json!([{ "to": load, "data": element(3) }, "latest", forward]);
    assert_eq!(dev.ask("eth_call", params), json!(element(9)));
    let store = with(json!({ "code": hex::encode_prefixed(contracts::STORE), "state": {} }));
    let estimate =
        dev.ask("eth_estimateGas", json!([{ "to": load, "data": word(2) }, "latest", store]));
    assert!(number(&estimate) > 43_000);
}

#[test]
fn an_access_list_names_what_a_transaction_touches() {
    let dev = Dev::start();
    let store = dev.deploy(contracts::STORE);
    let mut request = json!({ "to": dev.deploy(&contracts::forward(store)), "data": word(1) });
    let listed = dev.ask("eth_createAccessList", json!([request]));
    assert_eq!(listed["accessList"], json!([{ "address": store, "storageKeys": [word(0)] }]));
    request["accessList"] = listed["accessList"].clone();
    assert_eq!(dev.receipt(dev.send(request))["gasUsed"], listed["gasUsed"]);
}

#[test]
fn the_active_set_is_listed_with_its_prices() {
    let listed = Dev::start().ask("extfield_precompiles", json!([]));
    let mac = listed.as_array().unwrap().iter().find(|entry| {
        entry["name"] == "EXTFIELD_MAC" && entry["field"] == "koalabear-ext5" && entry["flags"] == 1
    });
    let expected = json!({
        "address": "0x0000000000000000000000000000000000000f01",
        "name": "EXTFIELD_MAC", "field": "koalabear-ext5", "fieldId": 5, "flags": 1,
        "gas": { "base": 50.0, "item": 2.0, "row": 0.0, "cell": 0.0 },
    });
    assert_eq!(mac, Some(&expected));
}
