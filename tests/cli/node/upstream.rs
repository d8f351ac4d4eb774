//! A fork of a provider that fails, lags or changes its mind.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use alloy_primitives::{Address, B256, U256};
use extfield_node::dev_accounts;
use extfield_rpc::ClientError;
use serde_json::{Value, json};

use super::Running;
use crate::folder::Folder;
use crate::provider::{Reply, faults, provider};

const CONTRACT: Address = Address::repeat_byte(7);

fn ask(node: &Running, method: &str, params: Value) -> Value {
    node.client.request(method, params).unwrap()
}

fn set(node: &Running, slot: u8, value: u8) {
    ask(
        node,
        "anvil_setStorageAt",
        json!([CONTRACT, U256::from(slot), B256::with_last_byte(value)]),
    );
}

fn get(node: &Running, slot: u8) -> Result<u8, ClientError> {
    let params = json!([CONTRACT, U256::from(slot), "latest"]);
    node.client.request::<B256>("eth_getStorageAt", params).map(|value| value[31])
}

/// At block 1, with 0x88 + i in each slot i below 20.
fn upstream() -> Running {
    let node = Running::start(&[]);
    ask(&node, "anvil_setCode", json!([CONTRACT, "0x00"]));
    (0..20).for_each(|slot| set(&node, slot, 0x88 + slot));
    ask(&node, "evm_mine", json!([]));
    node
}

fn behind(node: &Running, reply: impl FnMut(&str) -> Reply + Send + 'static) -> String {
    format!("http://{}", provider(node.client.clone(), reply))
}

fn fork(url: &str, cache: &Folder) -> Running {
    let cache = cache.0.path().to_str().unwrap();
    Running::start(&["--fork-url", url, "--fork-retry-backoff", "1", "--fork-cache", cache])
}

#[test]
fn passing_faults_reach_neither_an_answer_nor_the_cache() {
    let upstream = upstream();
    let all = |node: Running| Vec::from_iter((0..20).map(|slot| get(&node, slot).unwrap()));
    for seed in 0..3 {
        let (cache, is_pruned) = (Folder::new(), Arc::new(AtomicBool::new(false)));
        let (mut fault, pruned) = (faults(seed), is_pruned.clone());
        let url = behind(&upstream, move |method| match method {
            "eth_getStorageAt" if pruned.load(Relaxed) => Reply::Status(401),
            _ => fault(method),
        });
        for _ in ["from the upstream", "from the cache"] {
            assert_eq!(all(fork(&url, &cache)), Vec::from_iter(0x88..0x9c));
            is_pruned.store(true, Relaxed);
        }
    }
}

#[test]
fn a_final_error_is_not_repeated() {
    let upstream = upstream();
    let finals: [(fn() -> _, _); 3] = [
        (|| Reply::Status(401), "HTTP 401"),
        (|| Reply::Error(-32000, "missing trie node 12ab"), "archive node"),
        (|| Reply::Error(-32005, "query returned more than 10000 results"), "10000 results"),
    ];
    for (reply, cause) in finals {
        let (asked, cache) = (Arc::new(AtomicUsize::new(0)), Folder::new());
        let count = asked.clone();
        let url = behind(&upstream, move |method| match method {
            "eth_getStorageAt" => (count.fetch_add(1, Relaxed), reply()).1,
            _ => Reply::True,
        });
        let error = get(&fork(&url, &cache), 0).unwrap_err().to_string();
        assert!(error.contains(cause) && asked.load(Relaxed) == 1, "{error}");
    }
}

#[test]
fn a_node_that_lags_hides_no_block_and_its_logs_are_not_kept() {
    let (upstream, cache) = (upstream(), Folder::new());
    // LOG0 of nothing.
    ask(&upstream, "anvil_setCode", json!([CONTRACT, "0x5f5fa0"]));
    upstream.client.send(CONTRACT, &[]).unwrap();
    let mut lags = [false; 2];
    let url = behind(&upstream, move |method| {
        let (index, reply) = match method {
            "eth_getBlockByNumber" => (0, json!(null)),
            "eth_getLogs" => (1, json!([])),
            _ => return Reply::True,
        };
        lags[index] ^= true;
        if lags[index] { Reply::Result(reply) } else { Reply::True }
    });
    let logs = |node: &Running| ask(node, "eth_getLogs", json!([{ "fromBlock": "0x0" }]));
    let node = fork(&url, &cache);
    assert_eq!(ask(&node, "eth_getBlockByNumber", json!(["0x1", false]))["number"], "0x1");
    assert_eq!(logs(&node), json!([]));
    assert_eq!(logs(&fork(&url, &cache)).as_array().unwrap().len(), 1);
}

#[test]
fn a_dev_nodes_state_is_not_kept() {
    let (upstream, cache) = (upstream(), Folder::new());
    let url = upstream.client.endpoint().to_string();
    assert_eq!(get(&fork(&url, &cache), 0).unwrap(), 0x88);
    set(&upstream, 0, 1);
    assert_eq!(get(&fork(&url, &cache), 0).unwrap(), 1);
}

#[test]
fn a_dev_account_loses_the_delegation_that_it_has_upstream() {
    let (upstream, account) = (upstream(), dev_accounts().nth(1).unwrap().0);
    for address in [account, Address::repeat_byte(8)] {
        ask(&upstream, "anvil_setCode", json!([address, format!("0xef0100{CONTRACT:x}")]));
    }
    ask(&upstream, "evm_mine", json!([]));
    let cache = Folder::new();
    let node = fork(&upstream.client.endpoint().to_string(), &cache);
    let length = |address| node.client.code(address).unwrap().len();
    assert_eq!([length(account), length(Address::repeat_byte(8))], [0, 23]);
}

#[test]
fn the_fee_history_spans_the_pinned_block() {
    let (upstream, cache) = (upstream(), Folder::new());
    let tip = |node: &Running, tip: &str| {
        let from = dev_accounts().next().unwrap().0;
        let request = json!({ "from": from, "to": CONTRACT, "maxPriorityFeePerGas": tip });
        node.client.transact(request).unwrap();
    };
    ["0x2", "0x3", "0x4"].iter().for_each(|paid| tip(&upstream, paid));
    let node = fork(&upstream.client.endpoint().to_string(), &cache);
    let history = |node, count, last| ask(node, "eth_feeHistory", json!([count, last, [50]]));
    assert_eq!(history(&node, "0x2", "0x4"), history(&upstream, "0x2", "0x4"));
    for paid in ["0x5", "0x6"] {
        tip(&node, paid);
        tip(&upstream, paid);
    }
    let spanning = history(&node, "0x5", "0x6");
    assert_eq!(spanning["reward"], json!([["0x2"], ["0x3"], ["0x4"], ["0x5"], ["0x6"]]));
    assert_eq!(spanning, history(&upstream, "0x5", "0x6"));
}
