//! What a release stored must keep opening, with all its contents.

mod v2;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use alloy_primitives::{Address, U256, hex};
use extfield_node::{Client, Config, Hardfork, Node, Rules};
use extfield_precompiles::PrecompileSet;
use extfield_prover::{Proof, Workload};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::extfield;
use crate::folder::Folder;
use crate::node::Running;

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/v1").join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(stored(name)).unwrap()
}

fn parsed(name: &str) -> Value {
    serde_json::from_str(&text(name)).unwrap()
}

/// A copy, since opening a database may write to it. It lasts as long as its folder.
fn copy(name: &str) -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    fs::copy(stored(name), &path).unwrap();
    (folder, path.to_str().unwrap().to_owned())
}

fn printed(output: Output) -> Value {
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Equality, except that an object may have gained fields.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (key, then) in then {
                let path = format!("{path}.{key}");
                assert_holds(now.get(key).unwrap_or_else(|| panic!("{path} is gone")), then, &path);
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            for (i, (now, then)) in now.iter().zip(then).enumerate() {
                assert_holds(now, then, &format!("{path}[{i}]"));
            }
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn workloads_keep_every_setting() {
    for name in ["whir.toml", "circle.toml"] {
        let then = text(name);
        let now = Workload::from_toml(&then).unwrap().to_toml();
        for setting in then.lines().filter(|line| !line.starts_with("version")) {
            assert!(now.lines().any(|line| line == setting), "{name} lost `{setting}`:\n{now}");
        }
    }
}

#[test]
fn proofs_verify_and_altered_ones_do_not() {
    for name in ["whir", "circle"] {
        let verify = |proof: &Path| {
            let mut command = extfield();
            command
                .args(["verify", "--json", "--proof-version", "1", "--workload"])
                .arg(stored(&format!("{name}.toml")));
            command.arg(proof).output().unwrap()
        };
        let file = format!("{name}.proof.json");
        let (mut proof, verdict) = (parsed(&file), printed(verify(&stored(&file))));
        assert_eq!(verdict["valid"], true);
        for key in ["commitment", "point", "value"] {
            assert_eq!(verdict[key], proof[key], "{name}: {key}");
        }
        let mut bytes = hex::decode(proof["proof"].as_str().unwrap()).unwrap();
        assert_eq!(verdict["proof_bytes"], bytes.len());

        *bytes.last_mut().unwrap() ^= 1;
        proof["proof"] = hex::encode_prefixed(bytes).into();
        let (_folder, altered) = copy(&file);
        fs::write(&altered, proof.to_string()).unwrap();
        assert_eq!(verify(altered.as_ref()).status.code(), Some(1), "{name}");
    }
}

#[test]
fn a_circle_stark_is_still_made_byte_for_byte_and_needs_no_flag() {
    let folder = Folder::new();
    folder.write("circle.toml", text("circle.toml"));
    folder.json("prove --workload circle.toml --out proof.json");
    assert_eq!(folder.read("proof.json"), text("circle.proof.json"));
    folder.json("verify --workload circle.toml proof.json");
}

#[test]
fn whir_format_1_is_checked_on_request_alone_and_never_made() {
    let folder = Folder::new();
    folder.write("w.toml", text("whir.toml"));
    folder.write("old.json", text("whir.proof.json"));
    let verify = "verify --workload w.toml old.json";
    folder.fails(verify, 1, "pass --proof-version 1");
    folder.fails(&format!("{verify} --proof-version 2"), 1, "of format 1");
    folder.fails(&format!("{verify} --proof-version 1"), 0, "warning: in proof format 1");
    let bits = folder.json(&format!("{verify} --proof-version 1"))["security"].clone();
    assert!(bits["binding"].as_f64().unwrap() < bits["overall"].as_f64().unwrap() - 10.0);
    // It ends before any node is asked.
    folder.fails("submit old.json --workload w.toml", 1, "of format 1");

    for command in ["prove --out never.json", "verifier --out never.json", "commit --evaluations f"]
    {
        folder.fails(&format!("{command} --workload w.toml --proof-version 1"), 2, "unexpected");
    }
    folder.json("prove --workload w.toml --out new.json");
    folder.fails("verify --workload w.toml new.json --proof-version 1", 1, "of format 2");
    folder.fails(
        "verify --workload circle-stark new.json --proof-version 2",
        2,
        "no proof version",
    );
}

#[test]
fn a_deployed_verifier_takes_the_calldata_of_its_proof() {
    let rules = Rules::new(Hardfork::Osaka, PrecompileSet::none());
    let node = Node::start(Config::new(rules)).unwrap();
    let client = node.client();
    let (verifier, _) =
        client.deploy(&hex::decode(text("whir.initcode.hex").trim()).unwrap()).unwrap();
    let proof = Proof::decode(text("whir.proof.json").as_bytes()).unwrap();
    let mut calldata = extfield_systems::calldata(&proof);
    assert_eq!(client.call(verifier, &calldata).unwrap()[..], U256::ONE.to_be_bytes::<32>());
    let middle = calldata.len() / 2;
    calldata[middle] ^= 1;
    assert!(client.call(verifier, &calldata).is_err());
}

/// The node answers as the released one did, and its chain goes on.
fn assert_resumes(client: &Client, answers: &str) {
    let answers = parsed(answers);
    let answers = answers.as_array().unwrap();
    for answer in answers {
        let (method, params) = (answer["method"].as_str().unwrap(), &answer["params"]);
        let now: Value = client.request(method, params.clone()).unwrap();
        assert_holds(&now, &answer["result"], &format!("{method}{params}"));
    }
    let mut blocks = answers.iter().filter(|answer| answer["method"] == "eth_getBlockByNumber");
    let head = &blocks.next_back().unwrap()["result"];
    assert!(client.send(Address::repeat_byte(1), &[]).unwrap().success);
    let next: Value = client.request("eth_getBlockByNumber", json!(["latest", false])).unwrap();
    assert_eq!(next["parentHash"], head["hash"]);
}

#[test]
fn a_chain_file_resumes_at_the_prices_of_its_set() {
    let (_folder, chain) = copy("chain.db");
    let prices = stored("prices.toml");
    let node = Running::start(&["--db", &chain, "--precompiles", prices.to_str().unwrap()]);
    assert_resumes(&node.client, "chain.answers.json");
}

#[test]
fn a_chain_file_with_the_built_in_prices_resumes() {
    let (_folder, chain) = copy("default.db");
    assert_resumes(&Running::start(&["--db", &chain]).client, "default.answers.json");
}

#[test]
fn a_dump_loads() {
    let node = Running::start(&["--precompiles", stored("prices.toml").to_str().unwrap()]);
    let dump = json!([text("chain.dump.hex").trim()]);
    assert!(node.client.request::<bool>("anvil_loadState", dump).unwrap());
    assert_resumes(&node.client, "chain.answers.json");
}

#[test]
#[cfg(feature = "gpu")]
fn a_plan_keeps_every_race() {
    let (_folder, plan) = copy("plan.sqlite");
    let mut command = extfield();
    // OpenGL is not compiled in, so there is no device, as when the plan was made.
    command.env("WGPU_BACKEND", "gl").args(["plan", "--show", "--json", "--db", &plan]);
    let mut races = parsed("plan.json");
    for race in races.as_array_mut().unwrap() {
        // This depends on who asks.
        race.as_object_mut().unwrap().remove("stale");
    }
    assert_holds(&printed(command.output().unwrap())["races"], &races, "races");
}

/// Each field's path, alone and with its type. A null gives no type.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    let (kind, mut found) = match value {
        Value::Null => return [path.to_owned()].into(),
        Value::Bool(_) => ("boolean", BTreeSet::new()),
        Value::Number(number) if number.is_f64() => ("float", BTreeSet::new()),
        Value::Number(_) => ("integer", BTreeSet::new()),
        Value::String(_) => ("string", BTreeSet::new()),
        Value::Array(items) => {
            ("array", items.iter().flat_map(|item| fields(item, &format!("{path}[]"))).collect())
        }
        Value::Object(items) => {
            let inner = items.iter().flat_map(|(key, item)| fields(item, &format!("{path}.{key}")));
            ("object", inner.collect())
        }
    };
    found.extend([path.to_owned(), format!("{path}: {kind}")]);
    found
}

#[track_caller]
fn assert_has_the_fields_of(now: &Value, name: &str) {
    let (now, then) = (fields(now, ""), fields(&parsed(name), ""));
    let lost: Vec<_> = then.difference(&now).collect();
    assert!(lost.is_empty(), "{name} had {lost:#?}");
}

#[test]
fn the_report_keeps_its_fields() {
    assert_has_the_fields_of(&crate::report::FULL.json, "report.json");
}

#[test]
fn the_sweep_keeps_its_fields() {
    let folder = TempDir::new().unwrap();
    let line = "sweep --variables 12 --level 80 --max-pow-bits 12 --field koalabear-ext5 --json";
    let output = extfield().current_dir(&folder).args(line.split(' ')).output().unwrap();
    assert_has_the_fields_of(&printed(output), "sweep.json");
}
