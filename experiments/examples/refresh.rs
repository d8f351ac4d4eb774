//! Rebuilds stale artifacts, missing proofs and the docs' tables in this checkout.
//!
//! `--all` compiles every artifact again. `--fit [FIELD]` refits the sweep's gas model instead.

use std::env;
use std::path::Path;
use std::process::ExitCode;

use extfield_experiments::{Error, Progress, refit, refresh};
use extfield_prover::{Field, Proof, Workload};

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

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in a workspace");
    let log = |line| eprintln!("{line}");
    let arguments: Vec<_> = env::args().skip(1).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => refresh(root, false, &Log, log),
        ["--all"] => refresh(root, true, &Log, log),
        ["--fit"] => refit(root, &Field::all().collect::<Vec<_>>(), &Log),
        ["--fit", name] if let Some(field) = Field::from_name(name) => refit(root, &[field], &Log),
        _ => {
            eprintln!("usage: refresh [--all | --fit [FIELD]]");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
