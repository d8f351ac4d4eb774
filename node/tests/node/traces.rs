//! Traces, and the console's split of gas.

use std::sync::mpsc;

use extfield_node::{Config, Hardfork};
use serde_json::json;

use crate::contracts::{self, EXT5_SQUARE, element, word};
use crate::{Dev, number, rules};

#[test]
fn a_precompiles_frame_shows_its_gas_or_its_reason() {
    let dev = Dev::start();
    let caller = dev.deploy(&contracts::forward(EXT5_SQUARE));
    let frame = |input: &[u8]| {
        let hash = dev.client.send_with_gas(caller, input, 100_000).unwrap().hash;
        dev.ask("debug_traceTransaction", json!([hash, { "tracer": "callTracer" }]))["calls"][0]
            .clone()
    };
    let good = frame(&element(3).0);
    assert_eq!((&good["to"], number(&good["gasUsed"])), (&json!(EXT5_SQUARE), 50));
    let reason = rules(Hardfork::Osaka).precompiles().run(0x0502, &[1], 1_000).unwrap_err();
    assert_eq!(frame(&[1])["error"], format!("precompile failed: {reason}"));
}

#[test]
fn a_transaction_is_traced_in_the_state_in_which_it_ran() {
    let dev = Dev::start();
    let store = dev.deploy(contracts::STORE);
    dev.ask("evm_setAutomine", json!([false]));
    let hashes = [1, 2, 3].map(|value| dev.send(json!({ "to": store, "data": word(value) })));
    dev.ask("evm_mine", json!([]));
    dev.ask("anvil_setStorageAt", json!([store, "0x0", word(9)]));

    let before =
        dev.ask("debug_traceTransaction", json!([hashes[1], { "tracer": "prestateTracer" }]));
    assert_eq!(before[format!("{store:#x}")]["storage"][word(0).to_string()], json!(word(1)));
    let steps = dev.ask("debug_traceTransaction", json!([hashes[1]]));
    assert_eq!(steps["gas"], number(&dev.receipt(hashes[1])["gasUsed"]));
    assert_eq!(steps["structLogs"][4]["op"], "SSTORE");
    dev.refuses(
        "debug_traceTransaction",
        json!([hashes[1], { "tracer": "{}" }]),
        -32602,
        "callTracer",
    );
}

#[test]
fn the_console_splits_a_transactions_gas() {
    let (console, lines) = mpsc::channel();
    let config = Config::new(rules(Hardfork::Osaka));
    let dev =
        Dev::with(config.with_observer(move |summary| console.send(summary.to_string()).unwrap()));
    let caller = dev.deploy(&contracts::forward(EXT5_SQUARE));
    assert!(lines.recv().unwrap().ends_with(&format!("; created {caller}")));
    let hash = dev.client.send(caller, &element(3).0).unwrap().hash;
    let split = "base 21000, calldata 140, execution 150, precompiles 50, floor 21350 (paid)";
    assert_eq!(lines.recv().unwrap(), format!("block 2 {hash} gas 21350: {split}"));
    dev.client.send_with_gas(EXT5_SQUARE, &[1], 30_000).unwrap();
    assert!(lines.recv().unwrap().contains("floor 21040; failed: precompile failed: "));
}
