//! `extfield verifier`. No test here has a compiler.

use std::fs;
use std::path::Path;
use std::process::Output;

use alloy_primitives::{hex, keccak256};
use serde_json::Value;

use crate::extfield;
use crate::submit::with_proof;

const OWN: &str = "version = 1\nname = \"own\"\nprotocol = \"whir\"\nfield = \"koalabear-ext5\"\n\
    variables = 13\nsecurity_level = 60\nsoundness = \"johnson\"\npow_bits = 8\n\
    digest_bytes = 24\nfolds = [5, 3]\nlog_inv_rates = [3, 6]\n";

fn verifier(folder: &Path, flags: &[&str]) -> Output {
    fs::write(folder.join("own.toml"), OWN).unwrap();
    let fixed = ["verifier", "--out", "out", "--solc", "./no-such-solc"];
    extfield().current_dir(folder).args(fixed).args(flags).output().unwrap()
}

#[test]
fn writes_a_built_in_verifier_without_a_compiler() {
    let folder = tempfile::tempdir().unwrap();
    let output = verifier(folder.path(), &["--arithmetic", "software", "--json"]);
    assert!(output.status.success(), "{output:?}");
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(summary["runtime_bytes"].as_u64().unwrap() <= 24_576);
    let read = |name| fs::read_to_string(folder.path().join("out").join(name)).unwrap();
    assert!(read("src/WhirVerifier.sol").contains("contract WhirVerifier"));
    assert!(read("abi.json").contains("\"verify\""));
    assert!(read("initcode.hex").starts_with("0x") && read("calldata.hex").starts_with("0x"));
}

#[test]
fn a_schedule_of_ones_own_needs_a_compiler_for_its_bytecode_only() {
    let folder = tempfile::tempdir().unwrap();
    let output = verifier(folder.path(), &["--workload", "own.toml"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("npm install -g solc@"));
    assert!(!folder.path().join("out").exists());

    let output = verifier(folder.path(), &["--workload", "own.toml", "--sources-only"]);
    assert!(output.status.success(), "{output:?}");
    assert!(folder.path().join("out/src/WhirVerifier.sol").exists());
}

#[test]
fn unknown_names_are_refused_with_the_choices() {
    let folder = tempfile::tempdir().unwrap();
    for (flag, choice) in [("--workload", "whir-ext8"), ("--arithmetic", "published-set")] {
        let output = verifier(folder.path(), &[flag, "nonsense"]);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(choice), "{output:?}");
    }
}

#[test]
fn a_built_in_verifier_of_format_1_needs_no_compiler_and_comes_with_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let output = verifier(folder.path(), &["--proof-version", "1"]);
    assert!(output.status.success(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("dishonest committer"));
    let abi = fs::read_to_string(folder.path().join("out/abi.json")).unwrap();
    assert!(abi.contains("\"verify\"") && !abi.contains("verifyMany"));
}

#[test]
fn the_libraries_of_a_field_without_a_verifier_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["libraries", "--field", "CM31", "--out", "out"];
    assert!(extfield().current_dir(&folder).args(flags).output().unwrap().status.success());
    let field = fs::read_to_string(folder.path().join("out/field/Field.sol")).unwrap();
    assert!(field.contains("P = 0x7fffffff;") && field.contains("DEGREE = 2;"));
}

/// No test can grind this long, so the committed proof shows that bits beyond one lane count.
#[test]
fn a_nonce_with_33_of_its_36_bits_is_refused() {
    let state = hex!("3bc8db075bae5e6658e94f86f4939ac08f7d1a5018a5475918b4ca2b92280b00");
    let zeros = |nonce: u64| {
        let hash = keccak256([&state[..], &nonce.to_be_bytes()].concat());
        u64::from_be_bytes(*hash.first_chunk().unwrap()).trailing_zeros()
    };
    let [solution, near] = [90_317_323_579, 4_851_518_734];
    assert!(zeros(solution) >= 36 && zeros(near) == 33);

    let folder = with_proof("whir-tiny");
    let [solution, near] = [solution, near].map(|nonce| format!("{nonce:016x}"));
    folder.write("near.json", folder.read("proof.json").replace(&solution, &near));
    folder.fails("verify near.json --workload whir-tiny", 1, "`oracle 0 query nonce` does not");
    for arithmetic in ["software", "precompiles"] {
        folder.text(&format!("verifier --workload whir-tiny --arithmetic {arithmetic} --out ."));
        let measure = "measure --contract artifact.json --calldata near.json";
        folder.fails(measure, 1, "InsufficientWork");
    }
}
