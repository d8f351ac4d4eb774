//! What every command does with a user's files.

mod keys;
mod numbers;
mod output;

use std::fs;

use serde_json::{Value, json};

use crate::folder::Folder;
use crate::measure::initcode;
use crate::prove::{WORKLOAD, tiny};

const MEASURE: &str = "measure --contract contract --calldata data";
const PROVE: &str = "prove --workload tiny.toml";
const SWEEP: &str = "sweep --variables 10 --level 60 --field koalabear-ext4 --max-pow-bits";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn with_contract() -> Folder {
    let folder = Folder::new();
    folder.write("contract", initcode("00"));
    folder
}

#[test]
fn calldata_is_never_taken_as_raw_in_silence() {
    let folder = with_contract();
    for file in [utf16("a9059cbb\r\n"), "a905\u{a0}9cbb".into()] {
        folder.write("data", &file);
        assert_eq!(folder.json(MEASURE)["calldata_bytes"], 4);
        let raw = folder.json(&format!("{MEASURE} --calldata-format raw"));
        assert_eq!(raw["calldata_bytes"], file.len());
    }
    folder.write("data", &utf16("a9059cbb")[2..]);
    folder.fails(MEASURE, 2, "could be raw bytes, or text");
    folder.fails(&format!("{MEASURE} --calldata-format hex"), 2, "not a hex digit");
    folder.write("data", "0xa9059cbb\n0x1\n0x2\n");
    folder.fails(MEASURE, 2, "line 3: an odd number of hex digits");
}

#[test]
fn a_point_in_other_rows_is_refused_by_its_row() {
    let folder = tiny();
    let prove = format!("{PROVE} --point z.txt --out never.json");
    folder.write("z.txt", "1 2 3\n4 5 6\n7 8 9\n10 11 12\n");
    folder.fails(&prove, 2, "line 1: row 1 has 3 numbers");
    folder.write("z.txt", "1 2 3 4\n\n5 6 7\n8 9 10 11 12\n");
    folder.fails(&prove, 2, "line 3: row 2 has 3 numbers");
}

#[test]
fn no_input_is_overwritten() {
    let folder = tiny();
    folder.write("f.txt", "0 1 2 3 4 5 6 7");
    folder.fails(&format!("{PROVE} --out ./tiny.toml"), 2, "it is an input too");
    folder.fails(&format!("{PROVE} --evaluations f.txt --out f.txt"), 2, "it is an input too");
    assert_eq!([folder.read("tiny.toml"), folder.read("f.txt")], [WORKLOAD, "0 1 2 3 4 5 6 7"]);
    folder.text(&format!("{PROVE} --out proof.json"));
    folder.fails("calldata proof.json --out proof.json", 2, "it is an input too");
    folder.write("contract", initcode("00"));
    let measure = "measure --contract contract --calldata proof.json --flame-graph contract";
    folder.fails(measure, 2, "it is an input too");
}

#[test]
fn a_proof_and_a_workload_in_utf16_are_read() {
    let folder = tiny();
    folder.text(&format!("{PROVE} --out proof.json"));
    for name in ["proof.json", "tiny.toml"] {
        folder.write(name, utf16(&folder.read(name)));
    }
    assert_eq!(folder.json("verify --workload tiny.toml proof.json")["valid"], true);
}

#[test]
fn a_second_run_into_a_folder_leaves_no_mix_and_removes_only_its_own() {
    let folder = Folder::new();
    folder.text("verifier --workload whir-ext5 --out out");
    folder.write("out/src/Mine.sol", "mine");
    folder.text("verifier --workload circle-stark --sources-only --out out");
    for gone in ["initcode.hex", "artifact.json", "src/WhirVerifier.sol", "src/whir"] {
        assert!(!folder.path("out").join(gone).exists(), "{gone}");
    }
    assert_eq!(folder.read("out/src/Mine.sol"), "mine");
    folder.write("out/initcode.hex", "mine");
    folder.fails(
        "verifier --workload whir-ext5 --sources-only --out out",
        2,
        "initcode.hex was not written by",
    );
    assert_eq!(folder.read("out/initcode.hex"), "mine");

    let points = |bits| folder.json(&format!("{SWEEP} {bits}"))["points"].as_array().unwrap().len();
    let first = points(24);
    folder.write("sweep/mine.toml", "mine");
    let second = points(0);
    let files = fs::read_dir(folder.path("sweep")).unwrap().map(|file| file.unwrap().path());
    let files = files.filter(|file| file.extension().is_some_and(|end| end == "toml"));
    assert!(second < first);
    assert_eq!(files.count(), second + 1);
}

#[test]
fn a_folder_that_cannot_be_written_is_found_before_the_work() {
    let folder = Folder::new();
    folder.write("file", "");
    fs::create_dir(folder.path("locked")).unwrap();
    for command in ["report", "sweep"] {
        let page = folder.path(&format!("locked/{command}.json"));
        fs::write(&page, "").unwrap();
        let mut permissions = page.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(page, permissions).unwrap();
        for out in ["file/inner", "locked"] {
            let output = folder.run(&format!("{command} --out {out}"));
            let stderr = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.code() == Some(2) && stderr.contains("cannot write"), "{stderr}");
            assert_eq!(stderr.lines().count(), 1, "{stderr}");
        }
    }
}

#[test]
fn an_escape_character_stays_text() {
    let folder = tiny();
    let is_text = |line: &str| {
        let output = folder.run(line);
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed.contains("[31m") && !printed.contains('\x1b'), "{line}: {printed:?}");
    };
    folder.write("key.toml", format!("{WORKLOAD}\"\\u001b[31m\" = 1"));
    is_text("prove --workload key.toml --out never.json");

    folder.text("verifier --workload whir-ext5 --out out");
    let artifact = folder.read("out/artifact.json");
    folder.write("contract", artifact.replace("Merkle.open", "Merkle.\\u001b[31m<open>"));
    is_text("measure --contract contract --calldata out/calldata.hex --top 99 --flame-graph g.svg");
    let graph = folder.read("g.svg");
    assert!(graph.contains("[31m&lt;open") && !graph.contains('\x1b'));
}

#[test]
fn json_of_too_many_items_is_refused_unparsed() {
    let folder = with_contract();
    folder.write("data", "");
    folder.write("contract", format!("{{\"bytecode\":[{}0]}}", "[],".repeat(10_000_001)));
    folder.fails(MEASURE, 2, "items");
}

#[test]
fn a_fork_that_refuses_the_transaction_says_why() {
    let folder = with_contract();
    folder.write("data", "ff".repeat(270_000));
    let measured = folder.json(MEASURE);
    assert_eq!(measured["success"], json!({ "cancun": true, "osaka": true, "amsterdam": false }));
    assert_eq!(measured["refusal"]["osaka"], Value::Null);
    let text = folder.text(MEASURE);
    let row = text.lines().find(|line| line.contains("Amsterdam")).unwrap();
    assert!(row.contains("refused") && row.contains("floor"), "{text}");
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    use std::thread;

    use super::*;

    #[test]
    fn a_link_a_pipe_and_a_device_are_written_through() {
        let folder = tiny();
        let kind = |name| folder.path(name).symlink_metadata().unwrap().file_type();
        std::os::unix::fs::symlink("proof.json", folder.path("link")).unwrap();
        folder.text(&format!("{PROVE} --out link"));
        let proof = folder.read("proof.json");
        assert!(kind("link").is_symlink() && proof.contains("commitment"));

        assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
        let pipe = folder.path("pipe");
        let reader = thread::spawn(|| fs::read_to_string(pipe).unwrap());
        folder.text(&format!("{PROVE} --out pipe"));
        assert!(!kind("pipe").is_file());
        assert_eq!(reader.join().unwrap(), proof);
        assert!(folder.text(&format!("{PROVE} --out /dev/stdout")).starts_with(&proof));
    }

    #[test]
    fn an_interrupted_report_leaves_no_draft() {
        let folder = Folder::new();
        let mut command = folder.command("report --workload whir-ext5 --out .");
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let names = || {
            let files = fs::read_dir(&folder.0).unwrap();
            Vec::from_iter(files.map(|file| file.unwrap().file_name().into_string().unwrap()))
        };
        // The signal comes as the first file is being written.
        while names().is_empty() && child.try_wait().unwrap().is_none() {
            thread::yield_now();
        }
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).output().unwrap();
        child.wait().unwrap();
        let names = names();
        assert!(names.iter().all(|name| !name.starts_with(".tmp")), "{names:?}");
        assert!(folder.read("report.html").trim_end().ends_with("</html>"));
    }

    #[test]
    fn a_killed_grind_resumes() {
        let folder = Folder::new();
        let hard = WORKLOAD.replace("level = 40", "level = 70").replace("bits = 6", "bits = 48");
        folder.write("hard.toml", hard);
        let tried = || {
            let saved = fs::read(folder.path("proof.json.grind")).ok()?;
            let saved: Value = serde_json::from_slice(&saved).unwrap();
            saved["searches"].as_object()?.values().filter_map(Value::as_u64).max()
        };
        let run_past = |least: u64| {
            let mut command = folder.command("prove --workload hard.toml --out proof.json");
            let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
            while tried().is_none_or(|tried| tried == least) {
                assert!(child.try_wait().unwrap().is_none());
                thread::sleep(std::time::Duration::from_millis(20));
            }
            child.kill().unwrap();
            child.wait().unwrap();
            let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
            (tried().unwrap(), lines.any(|line| line.unwrap().contains("resuming")))
        };
        let (first, resumed) = run_past(0);
        assert!(!resumed);
        // A search that began again would not come near this.
        let far = 1 << 40;
        let saved = folder.read("proof.json.grind");
        folder.write("proof.json.grind", saved.replace(&format!(" {first}"), &format!(" {far}")));
        let (second, resumed) = run_past(far);
        assert!(resumed && second > far);
    }

    #[test]
    fn the_memory_for_a_users_evaluations_is_predicted() {
        let folder = Folder::new();
        let large = (WORKLOAD.replace("variables = 3", "variables = 24"))
            .replace("[1]", "[6, 6, 6]")
            .replace("[4]", "[1, 4, 7]");
        folder.write("large.toml", large);
        folder.write("f.txt", "1234567890\n".repeat(1 << 24));
        let mut command =
            folder.command("prove --workload large.toml --evaluations f.txt --out p --json");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut peak = 0.0;
        while child.try_wait().unwrap().is_none() {
            let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
            peak = line.map_or(peak, |kib| {
                1024.0 * kib.trim_matches([' ', '\t', 'k', 'B']).parse::<f64>().unwrap()
            });
            thread::sleep(std::time::Duration::from_millis(5));
        }
        let result: Value =
            serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        let predicted = result["expected"]["memory_bytes"].as_f64().unwrap();
        assert!((predicted / peak - 1.0).abs() < 0.2, "{predicted} against {peak}");
    }
}
