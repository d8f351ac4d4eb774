//! `submit` through a provider that fails, and on a chain where the proof cannot be mined.

use std::mem;

use alloy_primitives::{Address, U64, U256};
use extfield_node::{Config, Hardfork, Node, Options, Rules, dev_accounts};
use extfield_precompiles::PrecompileSet;
use serde_json::json;

use super::{node, with_proof};
use crate::folder::Folder;
use crate::provider::{Reply, faults, provider};

const KEYSTORE: &str = "--keystore key --password-file password";

fn sender() -> Address {
    dev_accounts().next().unwrap().0
}

fn paid_for(node: &Node) -> u64 {
    let params = json!([sender(), "latest"]);
    node.client().request::<U64>("eth_getTransactionCount", params).unwrap().to()
}

fn with_key(workload: &str) -> Folder {
    let folder = with_proof(workload);
    folder.write("key", include_str!("dev-keystore.json"));
    folder.write("password", "password");
    folder
}

fn submit(
    workload: &str,
    node: &Node,
    reply: impl FnMut(&str) -> Reply + Send + 'static,
) -> String {
    let address = provider(node.client(), reply);
    format!("submit proof.json --workload {workload} --rpc-url http://{address}")
}

#[test]
fn passing_faults_change_neither_the_result_nor_the_bill() {
    let folder = with_key("binary-keccak");
    let run = |reply: Box<dyn FnMut(&str) -> Reply + Send>| {
        let node = node(PrecompileSet::all());
        let sent = folder.json(&format!("{} {KEYSTORE}", submit("binary-keccak", &node, reply)));
        (["verifier", "deployment_gas", "gas_used"].map(|key| sent[key].clone()), paid_for(&node))
    };
    let clean = run(Box::new(|_| Reply::True));
    assert_eq!(clean.1, 3, "a table, the verifier and the proof");
    for seed in 0..3 {
        let (mut fault, mut is_first) = (faults(seed), true);
        // A node that has never answered is taken for a wrong URL.
        let reply = move |it: &str| if mem::take(&mut is_first) { Reply::True } else { fault(it) };
        assert_eq!(run(Box::new(reply)), clean, "seed {seed}");
    }
}

#[test]
fn a_transaction_whose_reply_is_lost_is_paid_for_once() {
    let lose_first = || {
        let mut is_first = true;
        move |method: &str| match method.starts_with("eth_send") && mem::take(&mut is_first) {
            true => Reply::Lost,
            false => Reply::True,
        }
    };
    let folder = with_key("whir-ext4");
    let (ours, theirs) = (node(PrecompileSet::all()), node(PrecompileSet::all()));
    folder.text(&format!("{} {KEYSTORE}", submit("whir-ext4", &ours, lose_first())));
    // Only the node knows the hash of what it signs.
    folder.fails(&submit("whir-ext4", &theirs, lose_first()), 1, "with nonce 0 of");
    assert_eq!([paid_for(&ours), paid_for(&theirs)], [2, 1]);
}

#[test]
fn a_keystore_of_ethers_opens() {
    let (node, folder) = (node(PrecompileSet::all()), with_key("whir-ext4"));
    folder.write("key", folder.read("key").replace("crypto", "Crypto"));
    let sent = folder.json(&format!("{} {KEYSTORE}", submit("whir-ext4", &node, |_| Reply::True)));
    assert_eq!(sent["from"], json!(sender()));
}

#[test]
fn a_receipt_that_does_not_come_leaves_the_hash() {
    let (node, folder) = (node(PrecompileSet::all()), with_proof("whir-ext4"));
    let instead = |reply: fn() -> Reply| {
        move |method: &str| {
            if method == "eth_getTransactionReceipt" { reply() } else { Reply::True }
        }
    };
    let refused = submit("whir-ext4", &node, instead(|| Reply::Status(401)));
    folder.fails(&refused, 1, "was sent and may be mined, but its receipt cannot be read");
    let pending = submit("whir-ext4", &node, instead(|| Reply::Result(json!(null))));
    folder.fails(&format!("{pending} --wait 0"), 1, "was sent but not mined in time");
}

#[test]
fn an_outage_while_waiting_loses_no_deployment() {
    let (node, mut polls) = (node(PrecompileSet::all()), 0);
    let line = submit("whir-ext4", &node, move |method| {
        polls += u32::from(method == "eth_getTransactionReceipt");
        if (1..30).contains(&polls) { Reply::Status(503) } else { Reply::True }
    });
    with_proof("whir-ext4").text(&line);
    assert_eq!(paid_for(&node), 2);
}

#[test]
fn nothing_is_deployed_for_a_proof_that_cannot_be_mined() {
    let start = |options| {
        let rules = Rules::new(Hardfork::Osaka, PrecompileSet::all()).with_gas_limit(10_000_000);
        Node::start(Config::new(rules).with_options(options)).unwrap()
    };
    let node = start(Options::default());
    let line = submit("xmss-1024-fast", &node, |_| Reply::True);
    with_proof("xmss-1024-fast").fails(&line, 1, "a node's pool takes 131,072");
    // Each deployment fits in a block, and the proof does not.
    let line = submit("binary-keccak", &node, |_| Reply::True) + " --arithmetic software";
    with_proof("binary-keccak").fails(
        &line,
        1,
        "nothing was sent: the proof's transaction would fail",
    );

    let poor = start(Options { balance: Some(U256::from(10u64.pow(16))), ..Options::default() });
    let line = submit("binary-keccak", &poor, |_| Reply::True);
    with_proof("binary-keccak").fails(&line, 1, "has 10000000000000000 wei, and needs");
    assert_eq!([paid_for(&node), paid_for(&poor)], [0, 0]);

    let line = submit("xmss-1024-fast", &node, |_| Reply::True) + " --pool-limit 200000";
    with_proof("xmss-1024-fast").text(&line);
}
