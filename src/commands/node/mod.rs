//! `extfield node`: the dev node.

mod flags;
mod state_file;

use std::io::{self, Write};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::anyhow;
use extfield_node::{Keys, Node, Notice, Notices, Rules, StartError};

pub use self::flags::Args;
use crate::failure::{Failure, Outcome};

/// Lines that may wait for a slow terminal. Later ones are dropped, so that mining never waits.
const CONSOLE_BACKLOG: usize = 4_096;

pub fn run(args: Args) -> Outcome {
    if args.print_stand_ins {
        return Ok(io::stdout().write_all(extfield_node::STAND_IN_SOURCE.as_bytes())?);
    }
    let (mut options, saved) = (args.options()?, args.state.read()?);
    let (rules, keys) = (args.rules(&options)?, options.keys.clone());
    let (console, lines) = mpsc::sync_channel::<String>(CONSOLE_BACKLOG);
    let (logs, warnings) = (console.clone(), printer(io::stderr(), "warning: "));
    options.notices = Notices::to(move |notice| match notice {
        Notice::Log(text) => drop(logs.try_send(text)),
        Notice::Warning(text) => drop(warnings.try_send(text)),
    });
    let mut config = args.config(rules.clone(), options);
    if !args.quiet {
        config = config.with_observer(move |summary| drop(console.try_send(summary.to_string())));
    }

    args.warn();
    keep_freed_memory();
    if let Some(bytes) = saved {
        config = config.with_state(bytes);
    }
    let node = Node::start(config).map_err(|error| match error {
        StartError::Database { .. } | StartError::State(_) => Failure::input(error),
        _ => error.into(),
    })?;
    // Only now, so that Ctrl-C still ends a start that waits for an upstream.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut stopped = Box::pin(runtime.block_on(async { stop_signal() })?);
    if !args.quiet {
        // A closed standard output ends the log, and not the node.
        let _ = banner(&args, &rules, &keys, &node);
        std::thread::spawn(move || {
            lines.iter().try_for_each(|line| writeln!(io::stdout(), "{line}"))
        });
    }
    let interval = args.state.state_interval.unwrap_or(Duration::MAX);
    while runtime.block_on(async { tokio::time::timeout(interval, &mut stopped).await }).is_err() {
        if let Err(failure) = args.state.write(&node) {
            failure.report();
        }
    }
    args.state.write(&node)?;
    node.stalled()
        .map_or(Ok(()), |fault| Err(anyhow!("the last block was not mined: {fault}").into()))
}

/// Prints on a thread of its own, as a pipe that nobody reads must not stop the node.
fn printer(mut out: impl Write + Send + 'static, prefix: &'static str) -> mpsc::SyncSender<String> {
    let (sender, lines) = mpsc::sync_channel(CONSOLE_BACKLOG);
    std::thread::spawn(move || lines.iter().try_for_each(|line| writeln!(out, "{prefix}{line}")));
    sender
}

/// glibc hands freed memory back to the kernel above a threshold, which it raises to twice the
/// largest block freed so far (see mallopt(3)). At the default, page faults double the cost of a
/// request that carries a proof. This block is never touched, so it takes no memory itself.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
}

fn banner(args: &Args, asked: &Rules, keys: &Keys, node: &Node) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let public = if keys.iter().next() == Keys::default().iter().next() {
        " The keys are public: never use them elsewhere."
    } else {
        ""
    };
    writeln!(out, "Funded accounts and their keys.{public}")?;
    for (address, key) in keys.iter() {
        writeln!(out, "  {address} {key}")?;
    }
    let rules = node.rules();
    let stored = rules.precompiles() != asked.precompiles();
    let set = if stored { "those of the --db file" } else { args.set_name() };
    let count = rules.precompiles().addresses().len();
    writeln!(
        out,
        "Chain {}, {}, precompiles: {set} ({count} addresses)",
        node.chain_id(),
        rules.hardfork()
    )?;
    if let Some((upstream, block)) = node.fork() {
        writeln!(out, "Forked from {upstream} at block {block}")?;
    }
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
