//! `extfield commit`.

use std::io::{self, Write};
use std::path::PathBuf;

use alloy_primitives::hex;
use extfield_prover::Prover;
use serde_json::json;

use crate::failure::Outcome;
use crate::input::workload::WorkloadArgs;
use crate::input::{Input, numbers, workload};
use crate::output::progress;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workload: WorkloadArgs,
    /// The data: a text file of 2^variables numbers
    #[arg(long, value_name = "FILE")]
    evaluations: PathBuf,
    /// Add zeros to data that is shorter than that
    #[arg(long)]
    pad: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, input: &Input) -> Outcome {
    let workload = args.workload.load(input)?;
    let schedule = workload::schedule(&workload, "`commit`")?;
    let evaluations = numbers::evaluations(input, &args.evaluations, schedule, args.pad)?;
    let prover = Prover::new().progress(progress::listener(workload.name()));
    let commitment = hex::encode_prefixed(prover.commit(schedule, evaluations)?);
    // This clears the progress bar.
    drop(prover);
    let mut out = io::stdout().lock();
    if args.json {
        let result = json!({
            "workload": workload.name(),
            "proof_version": workload.proof_version().number(),
            "commitment": commitment,
            "security": workload.security(),
        });
        return Ok(writeln!(out, "{result:#}")?);
    }
    eprintln!("security: {}", workload.security());
    Ok(writeln!(out, "{commitment}")?)
}
