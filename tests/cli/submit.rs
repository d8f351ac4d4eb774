//! From a proof file to calldata and a receipt, and the libraries on their own.

use std::fs;

use alloy_primitives::hex;
use extfield_node::{Config, Hardfork, Node, Rules};
use extfield_precompiles::{Field, PrecompileSet};
use serde_json::{Value, json};

use crate::folder::Folder;

fn with_proof(workload: &str) -> Folder {
    let folder = Folder::new();
    let proofs = concat!(env!("CARGO_MANIFEST_DIR"), "/experiments/proofs");
    fs::copy(format!("{proofs}/{workload}.0.json"), folder.path("proof.json")).unwrap();
    folder
}

fn node(set: PrecompileSet) -> Node {
    Node::start(Config::new(Rules::new(Hardfork::Osaka, set))).unwrap()
}

#[test]
fn each_kind_of_proof_costs_at_a_node_what_measure_says() {
    let node = node(PrecompileSet::all());
    for workload in ["whir-ext5-small", "circle-stark", "xmss-16"] {
        let folder = with_proof(workload);
        folder.text(&format!("verifier --workload {workload} --out out"));
        let calldata = folder.read("out/calldata.hex");
        assert_eq!(folder.text("calldata proof.json"), calldata);
        folder.text("calldata proof.json --raw --out raw");
        assert_eq!(fs::read(folder.path("raw")).unwrap(), hex::decode(calldata.trim()).unwrap());

        let measured = folder.json("measure --contract out/artifact.json --calldata proof.json");
        let submit = format!("submit proof.json --rpc-url {}", node.url());
        let first = folder.json(&format!("{submit} --workload {workload}"));
        let again =
            folder.json(&format!("{submit} --address {}", first["verifier"].as_str().unwrap()));
        assert_eq!(first["deployment_gas"], measured["deployment_gas"]["osaka"]);
        assert_eq!(again["deployment_gas"], Value::Null);
        assert_eq!([&first["gas_used"], &again["gas_used"]], [&measured["tx_gas"]["osaka"]; 2]);
    }
}

#[test]
fn nothing_is_sent_that_would_fail_or_prove_nothing() {
    let (node, folder) = (node(PrecompileSet::none()), with_proof("whir-ext5-small"));
    let submit = format!("submit proof.json --rpc-url {}", node.url());
    folder.fails(&format!("{submit} --workload whir-ext5"), 1, "not a valid proof for whir-ext5");
    folder.fails(&format!("{submit} --workload whir-ext5-small"), 1, "--arithmetic software");
    folder.fails(&format!("{submit} --address 0x{:040}", 77777), 1, "has no code");
    let key = "ab".repeat(32);
    folder.write("key", &key);
    let output = folder.run(&format!("{submit} --workload whir-ext5-small --keystore key"));
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(stderr.contains("no keystore") && !stderr.contains(&key[..8]), "{stderr}");
    assert_eq!(node.client().request::<String>("eth_blockNumber", json!([])).unwrap(), "0x0");

    let sent = folder.json(&format!("{submit} --workload whir-ext5-small --arithmetic software"));
    let submit = format!("{submit} --address {}", sent["verifier"].as_str().unwrap());
    with_proof("whir-ext5").fails(&submit, 1, "is it this workload's verifier?");
}

#[test]
fn the_libraries_are_written_for_every_field() {
    for field in Field::ALL {
        let folder = Folder::new();
        let texts = ["software", "precompiles"].map(|arithmetic| {
            folder.text(&format!("libraries --field {field} --arithmetic {arithmetic} --out ."));
            let files = fs::read_dir(folder.path("field")).unwrap();
            String::from_iter(files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()))
        });
        assert!(texts[0].contains("library ") && texts[0] != texts[1], "{field}");
    }
}
