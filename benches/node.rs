//! The node beside Anvil, each as a process on loopback, through one keep-alive connection.
//!
//! `cargo bench --bench node` prints both sets of figures, and fails if a target is
//! missed. `ANVIL` names Anvil's own binary; the default is the one that `npm ci --prefix .ci`
//! installs. `EXTFIELD` names another build of ours. Memory is read from `/proc`, so this needs Linux.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use alloy_primitives::{Address, hex, keccak256};
use anyhow::{Context, Result, ensure};
use extfield_node::dev_accounts;
use indicatif::ProgressIterator;
use serde_json::{Value, json};

/// A node's program, with the arguments that come before `--port`.
struct Program(PathBuf, Vec<String>);

struct Server {
    child: Child,
    url: String,
    connection: Option<RefCell<BufReader<TcpStream>>>,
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

    fn with(&self, args: &[&str]) -> Self {
        Self(
            self.0.clone(),
            self.1.iter().cloned().chain(args.iter().map(|&arg| arg.into())).collect(),
        )
    }

    fn start(&self) -> Result<Server> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let mut command = Command::new(&self.0);
        command.args(&self.1).args(["--port", &address.port().to_string()]).stdout(Stdio::null());
        let start = Instant::now();
        let child = command.spawn().with_context(|| format!("cannot run {}", self.0.display()))?;
        let mut server =
            Server { child, url: format!("http://{address}"), connection: None, start_up: 0.0 };
        let stream = loop {
            if let Ok(stream) = TcpStream::connect(address) {
                break stream;
            }
            ensure!(start.elapsed().as_secs() < 120, "{} does not listen", self.0.display());
            std::thread::sleep(Duration::from_micros(200));
        };
        stream.set_nodelay(true)?;
        server.connection = Some(BufReader::new(stream).into());
        server.ask("eth_chainId", json!([]))?;
        server.start_up = start.elapsed().as_secs_f64();
        Ok(server)
    }
}

fn request(method: &str, params: Value) -> Vec<u8> {
    let body = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string();
    let head = "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json";
    format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).into()
}

impl Server {
    /// A client library would take as long as the node does, and so hide the difference.
    fn exchange(&self, request: &[u8], body: &mut Vec<u8>) -> Result<()> {
        let connection = &mut *self.connection.as_ref().context("not connected")?.borrow_mut();
        connection.get_mut().write_all(request)?;
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            ensure!(connection.read_line(&mut head)? > 0, "the node hung up");
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        body.resize(length.context("no content-length")?.parse()?, 0);
        Ok(connection.read_exact(body)?)
    }

    fn ask(&self, method: &str, params: Value) -> Result<Value> {
        let mut body = Vec::new();
        self.exchange(&request(method, params), &mut body)?;
        let mut reply: Value = serde_json::from_slice(&body)?;
        ensure!(reply["error"].is_null(), "{method}: {reply}");
        Ok(reply["result"].take())
    }

    fn mebibytes(&self) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let peak =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
        Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
    }

    /// Seconds for a call to the identity precompile, which both nodes have.
    fn identity(&self, bytes: usize, count: u32) -> Result<f64> {
        let data = hex::encode_prefixed(vec![7; bytes]);
        self.call(json!({ "to": Address::with_last_byte(4), "data": data }), &data, count)
    }

    fn call(&self, call: Value, output: &str, count: u32) -> Result<f64> {
        let params = json!([call, "latest"]);
        ensure!(self.ask("eth_call", params.clone())? == output, "a wrong answer");
        let (request, mut body, start) = (request("eth_call", params), Vec::new(), Instant::now());
        for _ in 0..count {
            self.exchange(&request, &mut body)?;
        }
        let seconds = start.elapsed().as_secs_f64();
        ensure!(serde_json::from_slice::<Value>(&body)?["result"] == output, "a wrong answer");
        Ok(seconds / f64::from(count))
    }

    /// Seconds for a transfer, over a range of them. Each is sent once the last has its receipt.
    fn transfers(&self, range: Range<usize>, recipient: fn(usize) -> Address) -> Result<f64> {
        let from = dev_accounts().next().context("no account")?.0;
        let (start, count) = (Instant::now(), range.len());
        for index in range.progress() {
            let transfer =
                json!([{ "from": from, "to": recipient(index), "value": "0x1", "gas": "0x5208" }]);
            let hash = self.ask("eth_sendTransaction", transfer)?;
            let sent = Instant::now();
            while self.ask("eth_getTransactionReceipt", json!([hash]))?.is_null() {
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

fn fresh(index: usize) -> Address {
    Address::from_word(keccak256(index.to_be_bytes()))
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

/// Seconds for each mebibyte to open a chain file of so many blocks, each with a transfer.
fn reopening(program: &Program, blocks: usize) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let program = program.with(&["--db", &folder.path().join("chain.db").to_string_lossy()]);
    program.start()?.transfers(0..blocks, fresh)?;
    let seconds = median((0..3).map(|_| Ok(program.start()?.start_up)).collect::<Result<_>>()?);
    let mebibytes = folder.path().join("chain.db").metadata()?.len() as f64 / f64::from(1 << 20);
    println!("  {blocks} blocks: {mebibytes:.0} MiB open in {seconds:.2} s");
    Ok(seconds / mebibytes)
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
    let cache = tempfile::tempdir()?;
    let programs = [Program::extfield(), Program::anvil(cache.path())];
    let both = || anyhow::Ok([programs[0].start()?, programs[1].start()?]);
    let memory = |[ours, anvil]: &[Server; 2]| anyhow::Ok([ours.mebibytes()?, anvil.mebibytes()?]);

    println!("{:<44}{:>10}{:>10}{:>8}  most", "", "extfield", "Anvil", "ratio");
    let mut holds =
        row("start-up, ms", in_turns(&programs, |it| Ok(it.start()?.start_up))?, 1e3, 1.0);
    let servers = both()?;
    holds &= row("idle memory, MiB", memory(&servers)?, 1.0, 1.0);
    holds &= row("eth_call, µs", in_turns(&servers, |it| it.identity(64, 1_000))?, 1e6, 0.5);
    holds &= row(
        "eth_call with 100 KB, µs",
        in_turns(&servers, |it| it.identity(100_000, 100))?,
        1e6,
        0.5,
    );

    // The contract returns its first slot.
    let (upstream, contract, word) =
        (&servers[1], Address::repeat_byte(0xc0), hex::encode_prefixed([7; 32]));
    upstream.ask("anvil_setCode", json!([contract, "0x5f545f5260205ff3"]))?;
    upstream.ask("anvil_setStorageAt", json!([contract, "0x0", word]))?;
    let [ours, anvil] = programs
        .each_ref()
        .map(|it| it.with(&["--fork-url", &upstream.url, "--no-storage-caching"]).start());
    let cached = in_turns(&[ours?, anvil?], |it| it.call(json!({ "to": contract }), &word, 1_000))?;
    holds &= row("a cached call on a fork, µs", cached, 1e6, 0.5);

    let servers = both()?;
    let one = |_| Address::repeat_byte(1);
    let mut mean = [0.0; 2];
    for turn in 0..2 * 20 {
        mean[turn % 2] += servers[turn % 2].transfers(0..50, one)? / 20.0;
    }
    holds &= row("a mined transfer, mean of the first 1,000, µs", mean, 1e6, 0.5);
    holds &= row("peak memory after them, MiB", memory(&servers)?, 1.0, 1.0);

    println!(
        "\n{:<44}{:>10}{:>10}{:>8}  most",
        "extfield alone, µs a block", "last", "first", "ratio"
    );
    for height in [10_000, 100_000] {
        let ends = last_and_first(&programs[0], height)?;
        holds &= row(&format!("a thousand of {height} blocks"), ends, 1e6, 1.5);
    }
    let [short, long] = [reopening(&programs[0], 10_000)?, reopening(&programs[0], 100_000)?];
    holds &= row("reopening, ms a MiB: the longer, the shorter", [long, short], 1e3, 1.25);
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
