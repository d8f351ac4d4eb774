//! The `MULFIELD` opcode in calls, blocks and traces.

use alloy_primitives::hex;
use extfield_node::{Config, Hardfork};
use serde_json::json;

use crate::contracts::word;
use crate::{Dev, rules};

/// Multiplies Y^63 by Y, logs the product as a topic, and returns it.
const PRODUCT: &[u8] = &hex!("678000000000000000 6002 1f 80 5f5fa1 5f52 60205ff3");

#[test]
fn calls_blocks_and_traces_have_it() {
    let dev = Dev::with(Config::new(rules(Hardfork::Osaka).with_mulfield()));
    let to = dev.deploy(PRODUCT);
    assert_eq!(dev.ask("eth_call", json!([{ "to": to }])), json!(word(0x1b)));
    let hash = dev.client.send(to, &[]).unwrap().hash;
    assert_eq!(dev.receipt(hash)["logs"][0]["topics"], json!([word(0x1b)]));
    let step = &dev.ask("debug_traceTransaction", json!([hash]))["structLogs"][2];
    assert_eq!((&step["op"], &step["gasCost"]), (&json!("MULFIELD"), &json!(10)));
    let replayed = dev.ask("trace_replayTransaction", json!([hash, ["vmTrace"]]));
    assert_eq!(replayed["vmTrace"]["ops"][2]["cost"], 10);
}

#[test]
fn it_is_off_by_default() {
    let dev = Dev::start();
    let trace = dev.ask("debug_traceCall", json!([{ "to": dev.deploy(PRODUCT) }, "latest"]));
    assert_eq!(
        (&trace["failed"], &trace["structLogs"][2]["op"]),
        (&json!(true), &json!("Unknown"))
    );
}
