//! `extfield verifier`. No test here has a compiler.

use std::fs;
use std::path::Path;
use std::process::Output;

use alloy_primitives::{hex, keccak256};
use serde_json::Value;

use crate::extfield;
use crate::folder::Folder;
use crate::submit::with_proof;

const OWN: &str = "version = 1\nname = \"own\"\nprotocol = \"whir\"\nfield = \"koalabear-ext5\"\n\
    variables = 13\nsecurity_level = 60\nsoundness = \"johnson\"\npow_bits = 8\n\
    digest_bytes = 24\nfolds = [5, 3]\nlog_inv_rates = [3, 6]\n";

fn verifier(folder: &Path, flags: &[&str]) -> Output {
    fs::write(folder.join("own.toml"), OWN).unwrap();
    let fixed = ["verifier", "--out", "out", "--solc", "./no-such-solc"];
    let workload =
        ["--workload", "whir-ext5"].into_iter().filter(|_| !flags.contains(&"--workload"));
    extfield().current_dir(folder).args(fixed).args(workload).args(flags).output().unwrap()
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
fn there_is_no_default_workload() {
    let folder = Folder::new();
    folder.fails("verifier --out never.json", 2, "--workload");
}

#[test]
fn a_file_in_the_way_is_found_before_the_compiler_is_run() {
    for name in ["abi.json", "deploy.sh", "solc-input.json"] {
        let folder = Folder::new();
        fs::create_dir(folder.path("out")).unwrap();
        folder.write(&format!("out/{name}"), "mine");
        let output = verifier(folder.0.path(), &["--workload", "own.toml"]);
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(stderr.contains(name) && !stderr.contains("compiling"), "{stderr}");
    }
}

/// The stand-in for `cast` notes each transaction, and answers as the real one does.
#[cfg(unix)]
#[test]
fn the_script_prints_an_address_only_if_the_verifier_was_deployed() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new();
    folder.text("verifier --workload air-lookup --out out");
    // A table of one byte keeps the test short.
    folder.write("out/deploy.sh", folder.read("out/deploy.sh").replace("tables=0", "tables=1"));
    folder.write("out/table-0.hex", "0x00");
    let [selector, opcode] = ["MissingPrecompile(address)", "MissingOpcode()"]
        .map(|error| hex::encode(&keccak256(error)[..4]));
    let sig = format!("case $2 in *Opcode*) echo 0x{opcode};; *) echo 0x{selector};; esac");
    let deploy = |call: &str, send: &str| {
        let cases = format!("sig) {sig};; call) {call};; send) echo >>sent; {send};;");
        folder.write("cast", format!("#!/bin/sh\ncase $1 in {cases} esac\n"));
        folder.write("sent", "");
        fs::set_permissions(folder.path("cast"), fs::Permissions::from_mode(0o755)).unwrap();
        let path = format!("{}:{}", folder.0.path().display(), std::env::var("PATH").unwrap());
        let mut script = std::process::Command::new("sh");
        script
            .args(["out/deploy.sh", "--rpc-url", "node"])
            .current_dir(&folder.0)
            .env("PATH", path);
        let output = script.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.success(), !stdout.is_empty(), "{stdout}{stderr}");
        (stdout + &stderr, folder.read("sent").len())
    };
    let receipt = |status| format!("echo contractAddress 0xabc; echo 'status  {status}'");
    let (printed, sent) = deploy("exit 1", &receipt("1 (success)"));
    assert!(printed.starts_with("0xabc\n") && sent > 1, "{printed}");
    for send in [receipt("0 (failed)"), "exit 1".to_owned(), "exit 0".to_owned()] {
        let (printed, sent) = deploy("exit 1", &send);
        assert!(printed.contains("table 0 was not deployed") && sent == 1, "{printed}");
    }
    let revert =
        format!("[ $3 = node ] && echo 'data: \"0x{selector}{:064x}\"' >&2; exit 1", 0x801);
    let (printed, sent) = deploy(&revert, &receipt("1 (success)"));
    assert!(printed.contains("no precompile at 0x801") && sent == 0, "{printed}");
    let (printed, sent) = deploy(&format!("echo 0x{opcode} >&2; exit 1"), &receipt("1 (success)"));
    assert!(printed.contains("no opcode MULFIELD") && sent == 0, "{printed}");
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

#[test]
fn the_opcodes_verifier_is_for_proofs_in_its_basis() {
    let folder = Folder::new();
    let command =
        |workload: &str| format!("verifier --workload {workload} --arithmetic mulfield --out out");
    folder.fails(&command("binary-opening"), 2, "add `-mulfield`");
    assert!(folder.text(&command("binary-opening-mulfield")).starts_with("BinaryWhirVerifier in"));
}
