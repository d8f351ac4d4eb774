//! `extfield vectors`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::extfield;

fn committed() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("eip/vectors")
}

fn contents(folder: &Path) -> BTreeMap<OsString, String> {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let files = files.filter(|file| file.path().extension().is_some());
    files.map(|file| (file.file_name(), fs::read_to_string(file.path()).unwrap())).collect()
}

/// The exit status, and all that was printed.
fn check(name: &str, text: &str, flags: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    let output = extfield().args(["vectors", "check"]).arg(path).args(flags).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn the_committed_vectors_are_current_and_pass() {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        extfield()
            .args(["vectors", "write", "--precompiles", "minimal", "--out"])
            .arg(folder.path())
            .output()
            .unwrap()
            .status
            .success()
    );
    let files = contents(&committed());
    assert!(files == contents(folder.path()), "eip/vectors is stale: run `cargo xtask lists`");

    let paths = files.keys().map(|name| committed().join(name));
    let output = extfield()
        .args(["vectors", "check", "--json", "--precompiles", "minimal"])
        .args(paths)
        .output()
        .unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        output.status.success() && report["failed"] == 0 && report["vectors"].as_u64() > Some(100)
    );
}

#[test]
fn a_wrong_output_gas_or_error_fails() {
    let word = |value: u8| format!("{value:08x}{}", "0".repeat(56));
    let (three, nine) = (word(3), word(9));
    for (fields, status, text) in [
        (format!(r#""Input": "{three}", "Expected": "{nine}", "Gas": 50"#), 0, "1 of 1 passed"),
        (format!(r#""Input": "0x{three}", "Expected": "0x{nine}""#), 0, "1 of 1 passed"),
        (format!(r#""Input": "{three}", "Expected": "{three}""#), 1, "returned 00000009"),
        (format!(r#""Input": "{three}", "Expected": "{nine}", "Gas": 51"#), 1, "charged 50 gas"),
        (format!(r#""input": "{three}", "EXPECTED": "{nine}", "gas": 1"#), 1, "charged 50 gas"),
        (format!(r#""Input": "{three}", "ExpectedError": "x""#), 1, "succeeded"),
        (r#""Input": "", "ExpectedError": "invalid input length""#.into(), 0, "1 of 1 passed"),
        (r#""Input": "", "ExpectedError": "x""#.into(), 1, "invalid input length"),
        (r#""Input": "0", "Expected": """#.into(), 2, "Input is not hex"),
        (r#""Input": """#.into(), 2, "either Expected or ExpectedError"),
    ] {
        let file = format!("\u{feff}[\r\n{{{fields}}}\r\n]");
        let (code, printed) = check("EXT5_SQUARE (1).json", &file, &["--precompiles", "published"]);
        assert!(code == status && printed.contains(text), "{fields}: {printed}");
    }
}

#[test]
fn a_file_must_have_vectors_and_name_its_precompile() {
    let empty_batch = r#"[{"Input": "", "Expected": ""}]"#;
    let (code, printed) = check("mine.json", empty_batch, &[]);
    assert!(code == 2 && printed.contains("--operation"), "{printed}");
    assert_eq!(check("mine.json", empty_batch, &["--operation", "ext8_mul_batch"]).0, 0);
    assert_eq!(check("ext5_mul.json", "[]", &[]).0, 2);
    assert_eq!(check("ext5_mul.json", &"[".repeat(100_000), &[]).0, 2);
}
