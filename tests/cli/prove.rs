//! `extfield prove` and `extfield verify`.

use serde_json::Value;

use crate::folder::Folder;

pub const WORKLOAD: &str = r#"
version = 1
name = "tiny"
protocol = "whir"
field = "koalabear-ext4"
variables = 3
security_level = 40
soundness = "johnson"
pow_bits = 6
digest_bytes = 20
folds = [1]
log_inv_rates = [4]
"#;

pub fn tiny() -> Folder {
    let folder = Folder::new();
    folder.write("tiny.toml", WORKLOAD);
    folder
}

#[test]
fn both_back_ends_write_the_same_file_and_it_verifies() {
    let folder = tiny();
    let proved = folder.json("prove --workload tiny.toml --seed 9 --out cpu.json");
    folder.json("prove --workload tiny.toml --seed 9 --out new/reference.json --backend reference");
    assert_eq!(folder.read("cpu.json"), folder.read("new/reference.json"));
    let verified = folder.json("verify --workload tiny.toml cpu.json");
    assert_eq!((&verified["valid"], &verified["value"]), (&Value::Bool(true), &proved["value"]));
    assert_eq!(verified["security"]["collision"], 80.0);
}

#[test]
fn a_wrong_proof_is_a_failed_check_and_a_wrong_file_is_bad_input() {
    let folder = tiny();
    folder.json("prove --workload tiny.toml --out proof.json");
    let mut proof: Value = serde_json::from_str(&folder.read("proof.json")).unwrap();
    proof["value"] = format!("0x{:064}", 0).into();
    folder.write("wrong.json", proof.to_string());
    folder.fails("verify --workload tiny.toml wrong.json", 1, "not a valid proof for tiny");
    folder.fails("verify --workload whir-ext5 proof.json", 1, "not a valid proof for whir-ext5");
    folder.fails("verify --workload tiny.toml tiny.toml", 2, "not a proof file");
    folder.fails("verify --workload tiny.toml absent.json", 2, "cannot read absent.json");
    folder.fails("prove --workload whir-ext8 --out tiny.toml/never.json", 2, "cannot write");
    folder.fails("prove --workload absent --out never.json", 2, "whir-ext5");
}

#[test]
fn own_evaluations_are_opened_at_an_own_point_however_they_are_saved() {
    let folder = tiny();
    let prove = "prove --workload tiny.toml --evaluations f.txt --point z.txt --out proof.json";
    // f = 4a + 2b + c, at (10, X, 1).
    folder.write("z.txt", "10 0 0 0\n0 1 0 0\n1 0 0 0\n");
    for text in [
        "0\n1\n2\n3\n4\n5\n6\n7\n",
        "\u{feff}# f\r\n0;1;2;3\r\n\r\n4;5;6;7.0\r\n",
        r#"[0, 1, 2, 3, "4", "0x5", "0X06", 7]"#,
    ] {
        folder.write("f.txt", text);
        assert_eq!(folder.json(prove)["value"], format!("0x{:08x}{:08x}{:048}", 41, 2, 0));
    }
    folder.json("verify --workload tiny.toml proof.json");
}

#[test]
fn faults_in_own_evaluations_are_named() {
    let folder = tiny();
    for (text, cause) in [
        ("1,200,5\n3,400,9", "decimals or thousands"),
        ("0 1 2", "has 3 numbers and the workload needs 8"),
        ("value\n0 1 2 3 4 5 6 7", "line 1: `value`"),
        ("0 1 2 3\n4 5 6 2130706433", "line 2: `2130706433`"),
        ("0,1,2,3,4,5,6,#N/A", "`#N/A`"),
        ("0 1 2 3 4 5 6 1.23E+09", "write every digit"),
        ("0 1 2 3 4 5 6 -7", "`-7`"),
        (&" ".repeat(1 << 17), "larger than the limit"),
    ] {
        folder.write("f.txt", text);
        folder.fails("prove --workload tiny.toml --evaluations f.txt --out never.json", 2, cause);
    }
}

#[test]
fn a_dry_run_only_estimates_and_a_huge_workload_is_refused() {
    let folder = tiny();
    let result = folder.json("prove --workload whir-ext8 --out never.json --dry-run");
    assert!(result["expected"]["seconds"].as_f64().unwrap() > 0.0);
    let huge = (WORKLOAD.replace("koalabear-ext4", "babybear-ext5"))
        .replace("variables = 3", "variables = 30")
        .replace("[1]", "[10, 10, 10]")
        .replace("[4]", "[7, 17, 27]");
    folder.write("huge.toml", &huge);
    folder.fails(
        "prove --workload huge.toml --backend reference --out never.json",
        1,
        "this machine has",
    );
}

#[test]
fn short_data_is_committed_once_and_opened_at_many_places() {
    let folder = tiny();
    folder.write("f.txt", "10,11,12,13,14");
    let data = "--workload tiny.toml --evaluations f.txt";
    folder.fails(&format!("commit {data}"), 2, "--pad adds zeros");
    let printed = String::from_utf8(folder.run(&format!("commit {data} --pad")).stdout).unwrap();
    folder.write("f8.txt", "10 11 12 13 14 0 0 0");
    let whole = folder.json("commit --workload tiny.toml --evaluations f8.txt");
    assert_eq!(whole["commitment"], printed.trim());

    // Two points in one file and one in another: the corners 1, 2 and 4.
    folder.write("a.txt", "0 0 0 0  0 0 0 0  1 0 0 0\n0 0 0 0  1 0 0 0  0 0 0 0\n");
    folder.write("b.txt", "1 0 0 0  0 0 0 0  0 0 0 0");
    let places = "--point a.txt --point b.txt --index 3,7 --index 0";
    let proved = folder.json(&format!("prove {data} --pad {places} --out proof.json"));
    let verified = folder.json("verify --workload tiny.toml proof.json");
    let values = [11, 12, 14, 13, 0, 10].map(|value| format!("0x{value:08x}{:056}", 0));
    for result in [proved, verified] {
        assert_eq!(result["commitment"], printed.trim());
        assert_eq!(result["values"], serde_json::json!(values));
        assert!(result["security"]["binding"].as_f64() > Some(35.0) && result["warning"].is_null());
    }

    let text =
        String::from_utf8(folder.run("verify --workload tiny.toml proof.json").stdout).unwrap();
    assert!(text.contains(&format!("index      4\nvalue      {}\n", values[2])), "{text}");

    let prove = format!("prove {data} --pad --out never.json");
    folder.fails(&format!("{prove} --index 8"), 2, "the last is 7");
    folder.fails(&format!("{prove} --point f.txt"), 2, "needs 12 for each point");
    folder.fails("commit --workload circle-stark --evaluations f.txt", 2, "needs a WHIR workload");
    folder.write("f.txt", "# nothing");
    folder.fails(&format!("commit {data} --pad"), 2, "has no numbers");
}

#[test]
fn verify_says_what_it_compared_and_what_it_only_read() {
    let folder = tiny();
    let proved = folder.json("prove --workload tiny.toml --out proof.json");
    let verify = "verify --workload tiny.toml proof.json";
    assert!(folder.text(verify).contains("only read  commitment, points, values"));
    let stated = format!("{verify} --commitment {}", proved["commitment"].as_str().unwrap());
    assert!(
        folder.text(&stated).contains("these are yours: commitment\nonly read  points, values")
    );
    assert_eq!(folder.json(&stated)["compared"], serde_json::json!(["commitment"]));
    folder.fails(&format!("{verify} --commitment 0x{:064}", 1), 1, "for another commitment");
    folder.fails(&format!("{verify} --public 1"), 2, "no public values");
}

#[test]
fn a_computation_is_checked_against_the_public_values_that_are_given() {
    let folder = Folder::new();
    folder.write("c.toml", include_str!("../stored/v1/circle.toml"));
    let proved = folder.json("prove --workload c.toml --out proof.json");
    let [a, b, last] = [0, 1, 2].map(|i| proved["public_values"][i].as_u64().unwrap());
    let verify = "verify --workload c.toml proof.json";
    assert!(folder.text(verify).contains("only read  public values"));
    assert!(!folder.text(&format!("{verify} --public {a} {b} {last}")).contains("only read"));
    folder.fails(&format!("{verify} --public {a} {b} {}", last ^ 1), 1, "public value 2");
    folder.fails(&format!("{verify} --public {a} {b}"), 2, "needs 3");
    folder.fails(&format!("{verify} --commitment 0x{:064}", 1), 2, "about no commitment");
    folder.fails("verify --workload whir-ext5 proof.json", 1, "another proof system");
}

#[test]
fn no_command_falls_back_on_a_workload() {
    for command in
        ["commit --evaluations f.txt", "prove --out never.json", "verifier --out never.json"]
    {
        tiny().fails(command, 2, "--workload");
    }
}

#[test]
#[cfg(not(feature = "gpu"))]
fn a_build_without_the_gpu_says_how_to_get_it() {
    for line in ["prove --workload tiny.toml --backend gpu --out never.json", "plan --show"] {
        tiny().fails(line, 2, "--features gpu");
    }
}
