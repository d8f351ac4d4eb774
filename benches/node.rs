//! The node beside Anvil, each as a process on loopback, through one keep-alive connection.
//!
//! `cargo bench --bench node [-- TRANSFERS]` prints both sets of figures, and fails if a target is
//! missed. `ANVIL` names Anvil's own binary; the default is the one that `npm ci --prefix .ci`
//! installs. `EXTFIELD` names another build of ours. Memory is read from `/proc`, so this needs Linux.

use std::net::{TcpListener, TcpStream};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use alloy_primitives::{Address, B256, hex, keccak256};
use anyhow::{Context, Result, ensure};
use extfield_node::{Client, dev_accounts};
use indicatif::ProgressIterator;
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// A node's program, with the arguments that come before `--port`.
struct Program(PathBuf, Vec<String>);

struct Server {
    child: Child,
    client: Client,
    start_up: f64,
}

impl Program {
    fn extfield() -> Self {
        let program = std::env::var("EXTFIELD").unwrap_or(env!("CARGO_BIN_EXE_extfield").into());
        Self(program.into(), vec!["node".into(), "--quiet".into()])
    }

    /// Anvil writes past states to `cache`: gigabytes, over 10,000 blocks.
    fn anvil(cache: &Path) -> Self {
        let arch = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
        let installed = format!(".ci/node_modules/@foundry-rs/anvil-linux-{arch}/bin/anvil");
        let args = ["--quiet", "--hardfork", "osaka", "--cache-path", &cache.to_string_lossy()];
        Self(std::env::var("ANVIL").unwrap_or(installed).into(), args.map(String::from).into())
    }

    fn start(&self) -> Result<Server> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let mut command = Command::new(&self.0);
        command.args(&self.1).args(["--port", &address.port().to_string()]).stdout(Stdio::null());
        let start = Instant::now();
        let child = command.spawn().with_context(|| format!("cannot run {}", self.0.display()))?;
        let mut server =
            Server { child, client: Client::new(format!("http://{address}")), start_up: 0.0 };
        while TcpStream::connect(address).is_err() {
            ensure!(start.elapsed().as_secs() < 10, "{} does not listen", self.0.display());
            std::thread::sleep(Duration::from_micros(200));
        }
        server.client.request::<Value>("eth_chainId", json!([]))?;
        server.start_up = start.elapsed().as_secs_f64();
        Ok(server)
    }
}

impl Server {
    fn mebibytes(&self) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let peak =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
        Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
    }

    /// Seconds for a call to the identity precompile, which both nodes have.
    fn call(&self, bytes: usize, count: u32) -> Result<f64> {
        let data = hex::encode_prefixed(vec![7; bytes]);
        let params = json!([{ "to": Address::with_last_byte(4), "data": data }, "latest"]);
        let start = Instant::now();
        for _ in 0..count {
            let output: Box<RawValue> = self.client.request("eth_call", params.clone())?;
            ensure!(output.get().len() == data.len() + 2, "a wrong answer");
        }
        Ok(start.elapsed().as_secs_f64() / f64::from(count))
    }

    /// Seconds for a transfer, over a range of them. Each is sent once the last has its receipt.
    fn transfers(&self, range: Range<usize>, recipient: fn(usize) -> Address) -> Result<f64> {
        let from = dev_accounts().next().context("no account")?.0;
        let (start, count) = (Instant::now(), range.len());
        for index in range.progress() {
            let transfer =
                json!([{ "from": from, "to": recipient(index), "value": "0x1", "gas": "0x5208" }]);
            let hash: B256 = self.client.request("eth_sendTransaction", transfer)?;
            let sent = Instant::now();
            let receipt = || {
                self.client
                    .request::<Option<Box<RawValue>>>("eth_getTransactionReceipt", json!([hash]))
            };
            while receipt()?.is_none() {
                ensure!(sent.elapsed().as_secs() < 60, "a transfer is not mined");
                std::thread::sleep(Duration::from_micros(100));
            }
        }
        Ok(start.elapsed().as_secs_f64() / count as f64)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median of each side's measurements, taken in turns so that both meet the same noise.
fn in_turns<T>(sides: &[T; 2], measure: impl Fn(&T) -> Result<f64>) -> Result<[f64; 2]> {
    let mut samples = [Vec::new(), Vec::new()];
    for turn in 0..2 * 15 {
        samples[turn % 2].push(measure(&sides[turn % 2])?);
    }
    Ok(samples.map(median))
}

/// Seconds for a block among the last thousand of `height`, and among the first thousand. Two
/// nodes mine them in turns, as the machine's load may change while a chain grows. Each transfer
/// makes a new account, so the state grows too.
fn last_and_first(program: &Program, height: usize) -> Result<[f64; 2]> {
    let fresh = |index: usize| Address::from_word(keccak256(index.to_be_bytes()));
    let nodes = [(program.start()?, height - 1_000), (program.start()?, 0)];
    nodes[0].0.transfers(0..nodes[0].1, fresh)?;
    let mut samples = [Vec::new(), Vec::new()];
    for offset in (0..1_000).step_by(10) {
        for ((node, first), samples) in nodes.iter().zip(&mut samples) {
            samples.push(node.transfers(first + offset..first + offset + 10, fresh)?);
        }
    }
    Ok(samples.map(median))
}

/// Prints a row, and says whether the ratio is at most `target`.
fn row(what: &str, [ours, theirs]: [f64; 2], unit: f64, target: f64) -> bool {
    let (ratio, ours, theirs) = (ours / theirs, ours * unit, theirs * unit);
    let verdict = if ratio <= target { "holds" } else { "MISSED" };
    println!("{what:<44}{ours:>10.1}{theirs:>10.1}{ratio:>8.3}  {target:<4} {verdict}");
    ratio <= target
}

fn main() -> Result<ExitCode> {
    // `cargo test --benches` passes no `--bench`, and should not take minutes.
    if !std::env::args().any(|arg| arg == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let transfers = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(10_000usize).max(1);
    let cache = tempfile::tempdir()?;
    let programs = [Program::extfield(), Program::anvil(cache.path())];
    let both = || anyhow::Ok([programs[0].start()?, programs[1].start()?]);
    let memory = |[ours, anvil]: &[Server; 2]| anyhow::Ok([ours.mebibytes()?, anvil.mebibytes()?]);

    println!("{:<44}{:>10}{:>10}{:>8}  most", "", "extfield", "Anvil", "ratio");
    let mut holds =
        row("start-up, ms", in_turns(&programs, |it| Ok(it.start()?.start_up))?, 1e3, 1.0);
    let servers = both()?;
    holds &= row("idle memory, MiB", memory(&servers)?, 1.0, 1.0);
    holds &= row("eth_call, µs", in_turns(&servers, |it| it.call(64, 1_000))?, 1e6, 1.0);
    holds &=
        row("eth_call with 100 KB, µs", in_turns(&servers, |it| it.call(100_000, 100))?, 1e6, 1.0);

    let servers = both()?;
    let one = |_| Address::repeat_byte(1);
    let mean = [servers[0].transfers(0..transfers, one)?, servers[1].transfers(0..transfers, one)?];
    holds &= row(&format!("a mined transfer, mean of {transfers}, µs"), mean, 1e6, 0.1);
    holds &= row("peak memory after them, MiB", memory(&servers)?, 1.0, 1.0);

    println!(
        "\n{:<44}{:>10}{:>10}{:>8}  most",
        "extfield alone, µs a block", "last", "first", "ratio"
    );
    for height in [10_000, 100_000] {
        let ends = last_and_first(&programs[0], height)?;
        holds &= row(&format!("a thousand of {height} blocks"), ends, 1e6, 1.5);
    }
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
