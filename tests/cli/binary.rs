//! The commands on workloads over GF(2^128).

use alloy_primitives::{B256, hex, keccak256};
use extfield_experiments::workloads::{committed_proofs, named};
use serde_json::json;

use crate::folder::Folder;

const PROVE: &str = "prove --workload parity.toml --trace bits.csv";
const VERIFY: &str = "verify --workload parity.toml proof.json";

/// 128 rows of a bit and the parity so far. The first bit and the last parity are public.
fn parity() -> Folder {
    let nodes = json!([
        {"main": 0}, {"main": 1}, {"main_next": 0}, {"main_next": 1}, {"public": 0}, {"public": 1},
        "first_row", "transition", "last_row",
        {"add": [0, 4]}, {"mul": [6, 9]}, {"add": [0, 1]}, {"mul": [6, 11]},
        {"add": [1, 2]}, {"add": [13, 3]}, {"mul": [7, 14]}, {"add": [1, 5]}, {"mul": [8, 16]},
    ]);
    let table = json!({
        "name": "parity", "width": 2, "public_values": 2, "nodes": nodes,
        "constraints": [10, 12, 15, 17], "lookups": [], "periodic": [], "preprocessed": [],
    });
    let folder = Folder::new();
    folder.write("c.json", json!({ "version": 1, "field": "gf2", "tables": [table] }).to_string());
    let keys = "constraints = 'c.json'\nheights = [128]\nsecurity_level = 20";
    folder
        .write("parity.toml", format!("version = 1\nname = 'p'\nprotocol = 'binary-air'\n{keys}"));
    folder.write("bits.csv", "1,1\n1,0\n".repeat(64));
    folder
}

#[test]
fn a_trace_of_bits_is_proved_with_its_public_values_as_bits_or_bytes() {
    let folder = parity();
    assert!(
        folder
            .text(&format!("{PROVE} --public 1 0 --out proof.json"))
            .contains("public     0x01\n")
    );
    folder.json(&format!("{PROVE} --public 0x01 --out again.json"));
    assert_eq!(folder.read("again.json"), folder.read("proof.json"));

    for public in ["1 0", "1,0", "0X01", "0x01 0x00"] {
        assert_eq!(folder.json(&format!("{VERIFY} --public {public}"))["valid"], true, "{public}");
    }
    folder.fails(&format!("{VERIFY} --public 0x03"), 1, "public value 1, counted from 0, is 0");
    folder.fails(&format!("{VERIFY} --public 0x05"), 2, "sets a bit after them");
    folder.fails(&format!("{VERIFY} --public 0x0100"), 2, "has 2 bytes, not 1");
    folder.fails("verify --workload binary-opening proof.json", 1, "another proof system");
}

#[test]
fn what_is_no_true_trace_of_bits_gets_no_proof() {
    let folder = parity();
    folder.fails(&format!("{PROVE} --public 1 1 --out p.json"), 2, "constraint 3 in row 127");
    folder.fails(&format!("{PROVE} --public 1 2 --out p.json"), 2, "from 0 to 1");
    folder.fails("prove --workload parity.toml --out p.json", 2, "needs --trace");
    folder.write("bits.csv", "1,1\n1,2\n".repeat(64));
    folder.fails(&format!("{PROVE} --public 1 0 --out p.json"), 2, "from 0 to 1");
    assert!(!folder.path("p.json").exists());
}

#[test]
fn the_built_in_chain_ends_in_a_librarys_digest_and_all_have_100_bits() {
    let folder = Folder::new();
    for name in
        ["binary-opening", "binary-opening-mulfield", "binary-keccak", "binary-keccak-mulfield"]
    {
        let workload = named(name).unwrap();
        let (security, proof) = (workload.security(), &committed_proofs(&workload)[0]);
        let figures = [security.per_term, security.overall, security.collision, security.binding];
        assert!(security.basis.is_proven() && figures.iter().all(|&bits| bits >= 100.0), "{name}");
        assert!(extfield_systems::calldata(proof).len() <= 128_000);

        folder.write("proof.json", proof.encode());
        let public = proof.statement().keys().get("public_bytes").map(|bytes| {
            let start = B256::from_slice(&hex::decode(bytes.as_str().unwrap()).unwrap()[..32]);
            format!("--public {start} {}", (0..2621).fold(start, |digest, _| keccak256(digest)))
        });
        assert_eq!(public.is_some(), name.contains("keccak"));
        let line = format!("verify --workload {name} proof.json {}", public.unwrap_or_default());
        assert_eq!(folder.json(line.trim_end())["valid"], true, "{name}");
    }
}
