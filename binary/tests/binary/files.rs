//! Workload files and constraint files.

use extfield_air::Constraints;
use extfield_binary::Basis;
use extfield_binary::air::{Stark, Statement};
use extfield_binary::whir::Schedule;
use extfield_circuits::hash_chain;
use extfield_prover::{Proof, Protocol, Workload, WorkloadError, air};
use serde_json::{Value, json};

use crate::small::Counter;

const OPENING: &str = "protocol = 'binary-whir'\nvariables = 12\nsecurity_level = 40\npow_bits = 8\n\
                       digest_bytes = 20\nfolds = [4, 4]\nlog_inv_rates = [3, 5]";
const AIR: &str = "protocol = 'binary-air'\nconstraints = 'bits.json'\nheights = [256]";

fn read(keys: &str) -> Result<Workload, WorkloadError> {
    let protocols =
        [Protocol::of::<Schedule>(), Protocol::of::<Stark>(), Protocol::of::<air::Stark>()];
    let file = |name: &str, _| {
        Ok(if name == "bits.json" { Counter::constraints() } else { hash_chain::constraints() }
            .encode())
    };
    let header = if keys.starts_with("version") { "" } else { "version = 1\nname = 'w'\n" };
    Workload::read(&format!("{header}{keys}"), &file, &protocols)
}

#[test]
fn a_workload_is_written_as_it_was_read() {
    for keys in [OPENING, AIR] {
        let [plain, twin] =
            ["", "\nbasis = 'MulField'"].map(|basis| read(&format!("{keys}{basis}")).unwrap());
        assert_ne!(plain, twin);
        for workload in [plain, twin] {
            assert_eq!(read(&workload.to_toml()).unwrap(), workload);
        }
    }
}

/// Deployed verifiers depend on the choice.
#[test]
fn an_air_without_a_schedule_gets_100_bits_on_every_figure() {
    for log_height in 7..=24 {
        let workload = read(&AIR.replace("256", &(1 << log_height).to_string())).unwrap();
        assert!(workload.security().binding >= 100.0 && workload.security().per_term >= 100.0);
    }
    let workload = read(&AIR.replace("256", "1048576")).unwrap();
    let chosen = workload.system::<Stark>().unwrap().schedule().parameters().clone();
    assert_eq!(
        (chosen.basis, chosen.folds, chosen.log_inv_rates),
        (Basis::Ghash, vec![4; 3], vec![6, 8, 10])
    );
    assert_eq!((chosen.security_level, chosen.pow_bits, chosen.digest_bytes), (105, 20, 25));
}

#[test]
fn a_fault_is_named() {
    let schedule = "[256]\n[schedule]\nsecurity_level = 60\npow_bits = 8\ndigest_bytes = 25\nfolds = [4]\nlog_inv_rates = [6]";
    for (keys, from, to, words) in [
        (OPENING, "pow_bits", "basis = 'tower'\npow_bits", "`ghash` or `mulfield`"),
        (OPENING, "pow_bits", "soundness = 'capacity'\npow_bits", "unknown field `soundness`"),
        (OPENING, "= 12", "= 27", "`variables` has 27"),
        (OPENING, "= 40", "= 121", "`security_level` has 121"),
        (OPENING, "[4, 4]", "[1, 7]", "`folds` has 1"),
        (OPENING, "[4, 4]", "[2, 2]", "leave 8 variables"),
        (OPENING, "[3, 5]", "[3]", "one for each fold"),
        (OPENING, "[3, 5]", "[3, 1]", "raise its rate entry"),
        (OPENING, "[3, 5]", "[28, 5]", "unusable schedule"),
        (AIR, "[256]", "[64]", "from 128 to 2^24"),
        (AIR, "[256]", "[300]", "not a power of two"),
        (AIR, "[256]", "[256, 256]", "one entry"),
        (AIR, "[256]", "[256]\nsecurity_level = 118", "no usual schedule"),
        (AIR, "[256]", "[256]\ndigest = '0x00'", "asks for another"),
        (AIR, "[256]", schedule, "asks 100 of each figure"),
        (AIR, "bits.json", "prime.json", "use protocol = \"air\""),
        (AIR, "binary-air", "air", "use protocol = \"binary-air\""),
    ] {
        let refusal = read(&keys.replace(from, to)).unwrap_err().to_string();
        assert!(refusal.contains(words), "{to}: {refusal}");
    }
}

#[test]
fn what_bits_cannot_have_is_refused() {
    let changes: [(fn(&mut Value), _); 4] = [
        (|tables| tables[0]["preprocessed"] = json!([[0, 1]]), "no preprocessed columns"),
        (|tables| tables[0]["periodic"] = json!([[0, 2]]), "not below 2"),
        (
            |tables| {
                tables[0]["lookups"] =
                    json!([{ "bus": null, "tuples": [{ "fields": [0], "count": 0, "weight": 1 }] }])
            },
            "no lookups",
        ),
        (
            |tables| {
                *tables = json!([tables[0], tables[0]]);
                tables[1]["name"] = json!("second");
            },
            "one table only",
        ),
    ];
    for (change, words) in changes {
        let mut file: Value = serde_json::from_slice(&Counter::constraints().encode()).unwrap();
        change(&mut file["tables"]);
        let refusal = Constraints::decode(file.to_string().as_bytes()).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_proof_file_has_its_public_values_in_hex_and_in_one_way_only() {
    let proof =
        Proof::new(Statement { public_values: vec![1, 0, 1, 1, 0, 0, 0, 0, 0, 1] }, vec![2]);
    let file = String::from_utf8(proof.encode()).unwrap();
    let read = |file: &str| Proof::read(file.as_bytes(), [Proof::reader::<Statement>()]);
    assert_eq!(read(&file).unwrap(), proof);
    for (from, to) in [
        ("0x0d02", "0x0d06"),
        ("0x0d02", "0x0d0200"),
        (": 10", ": 17"),
        (": 10", ": 10, \"more\": 1"),
    ] {
        assert!(file.contains(from) && read(&file.replace(from, to)).is_err(), "{to}");
    }
}
