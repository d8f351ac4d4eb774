//! The proofs, constraint files and committee of the second release.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::folder::Folder;

const MESSAGE: &str = "0x0102030401020304010203040102030401020304010203040102030401020304";

fn copy(names: &[&str]) -> Folder {
    let (folder, stored) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/v2"));
    names.iter().for_each(|name| folder.write(name, fs::read(stored.join(name)).unwrap()));
    folder
}

#[test]
fn whir_proofs_verify_and_are_still_made_byte_for_byte() {
    let folder = copy(&["whir.toml", "whir.proof.json", "many.proof.json"]);
    for (file, flags) in [("whir.proof.json", "--seed 0"), ("many.proof.json", "--index 3,1000")] {
        let stored: Value = serde_json::from_str(&folder.read(file)).unwrap();
        let commitment = stored["commitment"].as_str().unwrap();
        folder.json(&format!("verify --workload whir.toml {file} --commitment {commitment}"));
        folder.json(&format!("prove --workload whir.toml {flags} --out again.json"));
        assert_eq!(folder.read("again.json"), folder.read(file));
    }
}

#[test]
fn a_constraint_file_gives_the_same_proof() {
    let folder = copy(&["squares.toml", "squares.json", "squares.proof.json"]);
    folder.json("verify --workload squares.toml squares.proof.json --public 3 6561");
    folder.write("trace.csv", "3\n9\n81\n6561\n");
    folder.json("prove --workload squares.toml --trace trace.csv --public 3 6561 --out again.json");
    assert_eq!(folder.read("again.json"), folder.read("squares.proof.json"));
}

#[test]
fn an_air_that_reads_past_its_last_row_opens_once_its_workload_says_how() {
    let folder = copy(&["ledger.toml", "ledger.json", "ledger.proof.json"]);
    folder.write("trace.csv", "1000000,5,1000000\n5,0,0\n");
    let verify = "verify ledger.proof.json";
    for command in [verify, "prove --trace trace.csv --out never.json", "verifier --out never.json"]
    {
        folder.fails(
            &format!("{command} --workload ledger.toml"),
            2,
            "reads the next row in the last",
        );
    }
    folder.write("said.toml", folder.read("ledger.toml") + "after_last_row = \"last\"\n");
    folder.json(&format!("{verify} --workload said.toml"));
}

#[test]
fn an_aggregate_is_valid_only_for_what_the_user_names() {
    let folder = copy(&["committee.json", "aggregate.json"]);
    let flags = [
        "--committee committee.json",
        &format!("--message {MESSAGE}"),
        "--slot 1",
        "--threshold 1",
    ];
    let verify = |flags: &[&str]| format!("verify aggregate.json {}", flags.join(" "));
    let result = folder.json(&verify(&flags));
    assert_eq!((&result["signers"], &result["only_read"]), (&json!(1), &json!([])));
    for missing in 0..flags.len() {
        let others = [&["--workload xmss-16"], &flags[..missing], &flags[missing + 1..]].concat();
        folder.fails(&verify(&others), 2, flags[missing].split(' ').next().unwrap());
    }
    for (other, flag) in ["--public 1", &format!("--commitment {MESSAGE}")]
        .into_iter()
        .flat_map(|other| flags.map(|flag| (other, flag)))
    {
        folder.fails(&verify(&["--workload xmss-16", flag, other]), 2, "cannot be used with");
    }
    folder.fails(&verify(&["--workload xmss-16"]), 2, "give --committee, --message, --slot and");
    folder.fails(&verify(&[&flags[..3], &["--threshold 3"]].concat()), 1, "only 1 signers");
}
