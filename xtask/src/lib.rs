//! `cargo xtask`: regenerates what is committed but derived.

mod checkout;
mod figures;
mod lists;
mod markdown;
mod record;
mod timing;

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use extfield_experiments::{Error, Progress, Report, ReportOptions, refit, refresh};
use extfield_precompiles::PrecompileSet;
use extfield_prover::{Field, Proof, Workload};

use self::checkout::Checkout;
use self::record::{Clients, Record};

/// Regenerates the lists, artifacts, proofs and tables that are stale. It needs solc.
#[derive(Parser)]
#[command(bin_name = "cargo xtask", args_conflicts_with_subcommands = true)]
struct Cli {
    /// Also compile the artifacts that seem fresh
    #[arg(long)]
    all: bool,
    #[command(subcommand)]
    task: Option<Task>,
}

#[derive(Subcommand)]
enum Task {
    /// Write nothing, and fail if a list or a generated block is stale; `cargo test` notices stale
    /// artifacts, proofs and report tables
    Check,
    /// Only what follows from the tables of operations, fields and forks, and from the prices
    Lists,
    /// Time the calls that have no price, in Rust and Go, and then write the lists
    Price {
        /// Time every call, and replace all prices
        #[arg(long)]
        all: bool,
    },
    /// Fit the sweep's gas model to the verifier as it now is
    Fit {
        /// Only this field
        field: Option<String>,
    },
}

/// Runs the task that the command line names.
pub fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in a workspace");
    match run(root, Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(root: &Path, Cli { all, task }: Cli) -> Result<()> {
    let checking = matches!(task, Some(Task::Check));
    let mut checkout = Checkout::new(root, checking);
    if let Some(Task::Fit { field }) = task {
        return fit(root, field.as_deref());
    }
    lists::write(&mut checkout)?;
    if let Some(Task::Price { all }) = task {
        timing::price(&mut checkout, all)?;
    }
    let record = Record::read(&checkout)?;
    let set = record.write_set(&mut checkout)?;
    if set != PrecompileSet::all() && !checking {
        // The old prices are compiled into this program.
        let arguments: &[_] = match (task, all) {
            (Some(_), _) => &["lists"],
            (None, true) => &["--all"],
            (None, false) => &[],
        };
        let again =
            Command::new(env!("CARGO")).current_dir(root).arg("xtask").args(arguments).status();
        ensure!(again?.success(), "the run with the new prices failed");
        return Ok(());
    }
    lists::write_priced(&mut checkout, &record)?;
    checkout.fill(&figures::of_record(&record, &Clients::read(&checkout)?)?)?;

    let report = match task {
        Some(Task::Check) => Report::run(&ReportOptions::default(), &())?.json(),
        Some(_) => return Ok(()),
        None => {
            refresh(root, all, &Log, |line| eprintln!("{line}"))?;
            checkout.read("target/report/report.json")?
        }
    };
    checkout.fill(&figures::of_report(&report)?)?;
    checkout.finish()
}

fn fit(root: &Path, name: Option<&str>) -> Result<()> {
    let fields: Vec<_> = match name {
        Some(name) => {
            vec![Field::from_name(name).with_context(|| format!("WHIR has no field {name}"))?]
        }
        None => Field::all().collect(),
    };
    Ok(refit(root, &fields, &Log)?)
}

struct Log;

impl Progress for Log {
    fn step(&self, task: &str, done: usize, total: usize) {
        if done.is_multiple_of(10) {
            eprintln!("{task}: {done} of {total}");
        }
    }

    fn prove(&self, workload: &Workload, seed: u64) -> Result<Proof, Error> {
        eprintln!("proving {} with seed {seed}", workload.name());
        ().prove(workload, seed)
    }
}

/// The items as text, with `separator` between them.
fn join(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The items in groups of one key, in the order in which the keys first come.
fn group_by<T, K: PartialEq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|group| key(&group[0]) == key(&item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
