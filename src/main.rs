//! The `extfield` command line: parses arguments, calls a crate, prints.

mod commands;
mod failure;
mod files;
mod folder;
mod grinding;
mod input;
mod instance;
mod keys;
mod numbers;
mod progress;
mod remarks;
mod sender;
mod statement;
mod workload;

use std::process::ExitCode;

use clap::Parser;

/// A testbed for EVM precompiles that do small-field extension arithmetic.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
