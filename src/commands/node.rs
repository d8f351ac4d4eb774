//! `extfield node`: the dev node.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use extfield_node::{Config, Hardfork, Mining, Node, Rules, StartError, Summary, dev_accounts};
use extfield_precompiles::PrecompileSet;

use crate::failure::{Failure, Outcome};

/// Lines that may wait for a slow terminal. Later ones are dropped, so that mining never waits.
const CONSOLE_BACKLOG: usize = 4_096;

#[derive(clap::Args)]
pub struct Args {
    /// The IP address to listen on. Whoever can reach it controls the chain
    #[arg(long, default_value = "127.0.0.1", value_parser = host)]
    host: IpAddr,
    /// The port for HTTP and WebSocket; 0 picks a free one
    #[arg(long, short, default_value_t = 8545)]
    port: u16,
    /// The chain id
    #[arg(long, default_value_t = 31_337, value_parser = clap::value_parser!(u64).range(1..1 << 53))]
    chain_id: u64,
    #[arg(long, default_value_t, help = Hardfork::choices(|_| true))]
    hardfork: Hardfork,
    /// all, eip, published, none, or a TOML file of operations and prices [default: what the --db
    /// file was made with, or else all]
    #[arg(long, value_name = "NAME|FILE")]
    precompiles: Option<String>,
    /// The limit on a contract's code [default: the fork's]
    #[arg(long, value_name = "BYTES")]
    code_size_limit: Option<usize>,
    /// The block gas limit [default: 60000000, from Amsterdam on 200000000]
    #[arg(long, value_name = "GAS", value_parser = clap::value_parser!(u64).range(21_000..=10_000_000_000))]
    gas_limit: Option<u64>,
    /// Mine a block at this interval, and not for each transaction
    #[arg(long, short, value_name = "SECONDS", value_parser = interval)]
    block_time: Option<Duration>,
    /// Mine only when asked, by evm_mine or anvil_mine
    #[arg(long, conflicts_with = "block_time")]
    no_mining: bool,
    /// Keep the chain in this file, and resume it from there
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    /// Serve Solidity stand-ins for the precompiles from eth_getCode, for forge and cast run
    #[arg(long)]
    stand_ins: bool,
    /// Print the stand-ins' Solidity, for forge's vm.etch, and exit
    #[arg(long, exclusive = true)]
    print_stand_ins: bool,
    /// Also answer under these host names; * for any
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// Answer web pages of these origins, such as http://localhost:3000; * for any
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    allow_origin: Vec<String>,
    /// Print nothing but warnings and errors
    #[arg(long, short, visible_alias = "silent")]
    quiet: bool,
}

fn host(text: &str) -> Result<IpAddr, String> {
    if text.eq_ignore_ascii_case("localhost") {
        return Ok(Ipv4Addr::LOCALHOST.into());
    }
    text.parse().map_err(|_| "expected an IP address, or localhost".to_owned())
}

fn interval(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|&seconds| seconds >= 0.001);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or_else(|| "expected a number of seconds, 0.001 at least".to_owned())
}

impl Args {
    fn set_name(&self) -> &str {
        self.precompiles.as_deref().unwrap_or("all")
    }

    fn rules(&self) -> Outcome<Rules> {
        let set = PrecompileSet::load(self.set_name()).map_err(Failure::input)?;
        let mut rules = Rules::new(self.hardfork, set).with_chain_id(self.chain_id);
        if let Some(bytes) = self.code_size_limit {
            rules = rules.with_code_size_limit(bytes);
        }
        if let Some(gas) = self.gas_limit {
            rules = rules.with_gas_limit(gas);
        }
        Ok(rules)
    }

    fn config(&self, rules: Rules) -> Config {
        let mining = match self.block_time {
            Some(interval) => Mining::Timed(interval),
            None if self.no_mining => Mining::Manual,
            None => Mining::Auto,
        };
        let mut config = Config::new(rules)
            .with_address((self.host, self.port).into())
            .with_mining(mining)
            .with_stand_ins(self.stand_ins);
        config = self.allow_host.iter().fold(config, Config::allow_host);
        config = self.allow_origin.iter().fold(config, Config::allow_origin);
        match (&self.db, &self.precompiles) {
            (Some(path), Some(_)) => config.with_database(path),
            (Some(path), None) => config.with_database_and_its_precompiles(path),
            (None, _) => config,
        }
    }

    fn warn(&self) {
        if !self.host.is_loopback() {
            let host = self.host;
            eprintln!("warning: {host} is not loopback: whoever can reach it controls the chain");
        }
        if self.allow_origin.iter().any(|origin| origin == "*") {
            eprintln!("warning: any web page that you open can control the chain");
        }
    }
}

pub fn run(args: Args) -> Outcome {
    if args.print_stand_ins {
        return Ok(io::stdout().write_all(extfield_node::STAND_IN_SOURCE.as_bytes())?);
    }
    let rules = args.rules()?;
    let mut config = args.config(rules.clone());
    let (console, lines) = mpsc::sync_channel::<Summary>(CONSOLE_BACKLOG);
    if !args.quiet {
        config = config.with_observer(move |summary| drop(console.try_send(summary)));
    }

    args.warn();
    keep_freed_memory();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let stopped = runtime.block_on(async { stop_signal() })?;
    let node = Node::start(config).map_err(|error| match error {
        StartError::Database { .. } => Failure::input(error),
        _ => error.into(),
    })?;
    if !args.quiet {
        // A closed standard output ends the log, and not the node.
        let _ = banner(&args, &rules, &node);
        std::thread::spawn(move || {
            lines.iter().try_for_each(|line| writeln!(io::stdout(), "{line}"))
        });
    }
    runtime.block_on(stopped);
    Ok(())
}

/// glibc hands freed memory back to the kernel above a threshold, which it raises to twice the
/// largest block freed so far (see mallopt(3)). At the default, page faults double the cost of a
/// request that carries a proof. This block is never touched, so it takes no memory itself.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
}

fn banner(args: &Args, asked: &Rules, node: &Node) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(
        out,
        "Funded accounts and their keys. The keys are public: never use them elsewhere."
    )?;
    for (address, key) in dev_accounts() {
        writeln!(out, "  {address} {key}")?;
    }
    let rules = node.rules();
    let stored = rules.precompiles() != asked.precompiles();
    let set = if stored { "those of the --db file" } else { args.set_name() };
    let count = rules.precompiles().addresses().len();
    writeln!(
        out,
        "Chain {}, {}, precompiles: {set} ({count} addresses)",
        rules.chain_id(),
        rules.hardfork()
    )?;
    writeln!(out, "Listening on {}", node.address())
}

/// Ends at Ctrl-C or SIGTERM. The handlers are in place when this returns.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Ends at Ctrl-C. The handler is in place when this returns.
#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
