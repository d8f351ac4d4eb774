//! The chains and the state file of `tests/stored/v2` open whole.

use std::fs;

use alloy_primitives::Address;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::running::{Running, failure};

const FORMER_EIP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/precompiles/sets/former-eip.toml");

fn stored(name: &str) -> String {
    format!("{}/tests/stored/v2/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A node writes to its file, so it gets a copy, which lasts as long as `folder`.
fn copy_into(folder: &TempDir, name: &str) -> String {
    let copy = format!("{}/{name}", folder.path().display());
    fs::write(&copy, fs::read(stored(name)).unwrap()).unwrap();
    copy
}

fn assert_answers_as_then(node: &Running, name: &str) {
    let file = fs::read(stored(&format!("{name}.answers.json"))).unwrap();
    let answers: Vec<Value> = serde_json::from_slice(&file).unwrap();
    assert!(answers.len() > 10);
    for then in answers {
        let (method, params) = (then["method"].as_str().unwrap(), &then["params"]);
        let now: Value = node.client.request(method, params.clone()).unwrap();
        assert_eq!(now, then["result"], "{name}: {method}{params}");
    }
}

fn assert_goes_on(node: Running, name: &str) {
    assert_answers_as_then(&node, name);
    let receipt = node.client.send(Address::repeat_byte(1), &[]).unwrap();
    assert_eq!((receipt.success, receipt.block_number), (true, 5));
}

#[test]
fn a_chain_resumes() {
    let folder = TempDir::new().unwrap();
    assert_goes_on(Running::start(&["--db", &copy_into(&folder, "chain.db")]), "chain");
}

#[test]
fn a_chain_keeps_the_twelve_addresses_that_eip_named() {
    let folder = TempDir::new().unwrap();
    let chain = copy_into(&folder, "eip.db");
    let (status, message) = failure(&["--port", "0", "--db", &chain, "--precompiles", "eip"]);
    assert!(status == Some(2) && message.contains("leave out --precompiles"), "{message}");
    assert_answers_as_then(&Running::start(&["--db", &chain, "--precompiles", FORMER_EIP]), "eip");
    assert_goes_on(Running::start(&["--db", &chain]), "eip");
}

#[test]
fn its_dump_loads_with_the_file_of_that_set() {
    let node = Running::start(&["--precompiles", FORMER_EIP]);
    let dump = fs::read_to_string(stored("eip.dump.hex")).unwrap();
    assert!(node.client.request::<bool>("anvil_loadState", json!([dump.trim()])).unwrap());
    assert_goes_on(node, "eip");
}

#[cfg(unix)]
#[test]
fn a_state_file_loads_and_loses_nothing_when_it_is_saved_again() {
    let folder = TempDir::new().unwrap();
    let state = copy_into(&folder, "state.json");
    let mut node = Running::start(&["--load-state", &state, "--dump-state", &state]);
    assert_answers_as_then(&node, "state");
    node.interrupt();
    assert!(node.child.wait().unwrap().success());
    assert_goes_on(Running::start(&["--state", &state]), "state");
}
