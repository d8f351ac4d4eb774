//! `extfield plan`, and `extfield prove` with `--backend gpu` and `auto`.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const WORKLOAD: &str = r#"
version = 1
name = "tiny"
protocol = "whir"
field = "koalabear-ext4"
variables = 4
security_level = 40
soundness = "johnson"
pow_bits = 6
digest_bytes = 20
folds = [1]
log_inv_rates = [4]
"#;
const PLAN: &str = "plan --workload tiny.toml --max-log-size 8";
const PROVE: &str = "prove --workload tiny.toml --out proof.json --backend";

/// A folder that holds `tiny.toml` and the cache.
struct Machine {
    folder: TempDir,
    gpu: bool,
}

impl Machine {
    fn without_gpu() -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("tiny.toml"), WORKLOAD).unwrap();
        Self { folder, gpu: false }
    }

    fn with_gpu() -> Option<Self> {
        if let Err(error) = extfield_gpu::Gpu::open() {
            assert!(std::env::var_os("EXTFIELD_REQUIRE_GPU").is_none(), "{error}");
            let test = std::thread::current().name().unwrap_or("a test").to_owned();
            _ = writeln!(std::io::stderr(), "SKIPPED on the GPU, as there is none: {test}");
            return None;
        }
        Some(Self { gpu: true, ..Self::without_gpu() })
    }

    fn command(&self, line: &str) -> Command {
        let mut command = crate::extfield();
        command.current_dir(&self.folder).args(line.split(' '));
        command.env("XDG_CACHE_HOME", self.folder.path().join("cache"));
        if !self.gpu {
            // OpenGL is not compiled in.
            command.env("WGPU_BACKEND", "gl");
        }
        command
    }

    /// Standard output and standard error.
    fn run(&self, line: &str, status: i32) -> [String; 2] {
        let output = self.command(line).output().unwrap();
        let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}: {}", texts[1]);
        texts
    }

    fn races(&self, line: &str) -> Vec<Value> {
        let plan: Value = serde_json::from_str(&self.run(&format!("{line} --json"), 0)[0]).unwrap();
        plan["races"].as_array().unwrap().clone()
    }

    /// The proof file, and standard error.
    fn prove(&self, backend: &str) -> (Vec<u8>, String) {
        let [_, notes] = self.run(&format!("{PROVE} {backend}"), 0);
        let path = self.folder.path().join("proof.json");
        let proof = fs::read(&path).unwrap();
        fs::remove_file(path).unwrap();
        (proof, notes)
    }
}

#[test]
fn with_no_device_gpu_fails_and_auto_uses_the_cpu() {
    let machine = Machine::without_gpu();
    assert!(machine.run(&format!("{PROVE} gpu"), 1)[1].contains("no GPU was found"));
    assert!(!machine.folder.path().join("proof.json").exists());
    let (proof, notes) = machine.prove("auto");
    assert!(notes.contains("the CPU proves"), "{notes}");
    assert_eq!(proof, machine.prove("cpu").0);
}

#[test]
#[cfg(unix)]
fn the_plan_lies_in_the_cache_folder() {
    let machine = Machine::without_gpu();
    let file = machine.folder.path().join("cache/extfield/plan.sqlite");
    assert!(machine.run("plan --show", 0)[0].contains("Nothing has raced"));
    assert!(!file.exists());
    let raced = machine.races(PLAN);
    assert!(file.exists());
    assert_eq!(machine.races("plan --show"), raced);

    let fewer_threads = machine.command("plan --show").env("RAYON_NUM_THREADS", "77").output();
    assert!(String::from_utf8(fewer_threads.unwrap().stdout).unwrap().contains("stale (outdated)"));
}

#[test]
fn two_processes_share_a_plan() {
    let (machine, line) = (Machine::without_gpu(), format!("{PLAN} --db shared"));
    let start = || machine.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    for mut process in [start().unwrap(), start().unwrap()] {
        assert!(process.wait().unwrap().success());
    }
    assert!(machine.run("plan --show --db shared", 0)[0].contains("15 steps, none stale"));
}

#[test]
fn an_unreadable_plan_stops_no_proof() {
    let machine = Machine::without_gpu();
    let (proof, notes) = machine.prove("auto --db tiny.toml");
    assert!(notes.contains("cannot use the plan file tiny.toml"), "{notes}");
    assert_eq!(proof, machine.prove("cpu").0);
    assert!(machine.run("plan --db tiny.toml", 2)[1].contains("not a database"));
    assert_eq!(fs::read_to_string(machine.folder.path().join("tiny.toml")).unwrap(), WORKLOAD);
}

#[test]
fn a_device_races_and_proves() {
    let Some(machine) = Machine::with_gpu() else { return };
    for race in machine.races(&format!("{PLAN} --db plan")) {
        let entries = race["entries"].as_array().unwrap();
        assert!(
            entries.len() > 1 && entries.iter().all(|entry| entry["fault"].is_null()),
            "{race}"
        );
    }
    let expected = machine.prove("cpu").0;
    assert_eq!(machine.prove("gpu").0, expected);
    assert_eq!(machine.prove("auto --db plan").0, expected);
    let races = machine.races("plan --show --db plan");
    assert_eq!(races.iter().find(|race| race["stage"] == "commit").unwrap()["live_samples"], 1);
}
