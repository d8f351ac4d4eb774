//! Workload files and proof files.

use extfield_prover::{Proof, Workload, prove};

const FILE: &str = r#"version = 1
name = "test"
protocol = "whir"

field = "koalabear-ext5"
variables = 12
security_level = 100
soundness = "johnson"
pow_bits = 8
digest_bytes = 20
folds = [3, 2, 2]
log_inv_rates = [2, 3, 4]
"#;

#[test]
fn a_workload_is_written_as_it_is_read() {
    assert_eq!(crate::small().to_toml(), FILE);
    let described = crate::small().with_description("two\n\"lines\"");
    assert_eq!(Workload::from_toml(&described.to_toml()).unwrap(), described);
}

#[test]
fn a_mark_line_ends_and_letter_case_make_no_difference() {
    let saved = format!("\u{feff}{FILE}").replace('\n', "\r\n").replace("koalabear", "KoalaBear");
    let saved = saved.replace("johnson", "Johnson").replace("whir", "WHIR");
    assert_eq!(Workload::from_toml(&saved).unwrap(), crate::small());
}

#[test]
fn each_fault_in_a_workload_is_named() {
    for (good, bad, named) in [
        ("version = 1", "version = 2", "version 2"),
        ("version = 1", "", "missing field `version`"),
        ("\"test\"", "\"../test\"", "`name`"),
        ("\"whir\"", "\"fri\"", "`protocol`"),
        ("koalabear-ext5", "goldilocks", "koalabear-ext8"),
        ("johnson", "unique", "`capacity`"),
        ("pow_bits", "pow", "unknown field `pow`"),
        ("pow_bits = 8", "pow_bits = 49", "`pow_bits` has 49"),
        ("pow_bits = 8", "pow_bits = -1", "pow_bits"),
        ("variables = 12", "variables = 99999999999", "`variables`"),
        ("variables = 12", "variables = 14", "leave 7 variables"),
        ("variables = 12", "variables = 11", "must stop"),
        ("variables = 12", "variables = 6", "add up to 7"),
        ("level = 100", "level = 0", "`security_level`"),
        ("level = 100", "level = 200", "unusable schedule"),
        ("bytes = 20", "bytes = 15", "16 to 32"),
        ("[3, 2, 2]", "[]", "at least one"),
        ("[3, 2, 2]", "[3, 0, 4]", "`folds` has 0"),
        ("[2, 3, 4]", "[2, 3]", "needs 3 entries"),
        ("[2, 3, 4]", "[2, 9, 4]", "growing"),
        ("[2, 3, 4]", "[2, 3, 1]", "queries for 2^6 rows"),
        ("[2, 3, 4]", "[15, 18, 19]", "oracle 1 has 2^25 rows"),
    ] {
        let fault = Workload::from_toml(&FILE.replace(good, bad)).unwrap_err().to_string();
        assert!(fault.contains(named), "{bad}: {fault}");
    }
    let huge = FILE.to_owned() + &"\n".repeat(1 << 16);
    assert!(Workload::from_toml(&huge).unwrap_err().to_string().contains("at most"));
}

#[test]
fn a_proof_file_is_read_as_it_is_written() {
    let proof = prove(&crate::small(), 0).unwrap();
    let file = String::from_utf8(proof.encode()).unwrap();
    let saved = format!("\u{feff}{file}").replace('\n', "\r\n");
    assert_eq!(Proof::decode(saved.as_bytes()).unwrap(), proof);
    for (good, bad, named) in [
        ("\"version\": 2", "\"version\": 3", "version 3"),
        ("\"version\": 2", "\"version\": 1", "its proof is of format 2"),
        ("\"value\"", "\"values\": [], \"other\"", "either `value` or"),
        ("\"value\"", "\"values\": [\"\"], \"value\"", "not both"),
        ("\"point\": \"0x", "\"point\": \"0xzz", "`point` is not hex"),
        ("\"value\": \"0x", "\"value\": \"0x00", "`value` must be 32 bytes"),
        ("\"proof\"", "\"bytes\"", "no text under `proof`"),
        ("\"value\"", "\"point\": \"0x\", \"value\"", "`point` is given twice"),
    ] {
        let fault = Proof::decode(file.replace(good, bad).as_bytes()).unwrap_err().to_string();
        assert!(fault.contains(named), "{bad}: {fault}");
    }
}
