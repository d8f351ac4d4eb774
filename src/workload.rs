//! The argument that names a workload.

use anyhow::anyhow;
use extfield_experiments::{signatures, workloads};
use extfield_prover::Workload;
use extfield_prover::whir::Schedule;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct WorkloadArgs {
    /// A built-in workload or a workload file
    #[arg(long, value_name = "NAME|FILE")]
    workload: String,
}

impl WorkloadArgs {
    pub fn load(&self) -> Outcome<Workload> {
        load(&self.workload)
    }
}

/// The workload of this name or in this file.
pub fn load(name_or_path: &str) -> Outcome<Workload> {
    workloads::load(name_or_path).map_err(Failure::input)
}

/// The schedule of a workload that commits to a polynomial, which `what` needs.
pub fn schedule<'a>(workload: &'a Workload, what: &str) -> Outcome<&'a Schedule> {
    workload.whir().ok_or_else(|| Failure::input(anyhow!("{what} needs a WHIR workload")))
}

/// The most members that a workload of signatures serves.
pub fn seats(workload: &Workload) -> Outcome<usize> {
    let fault = || anyhow!("{} proves no signatures; the xmss- workloads do", workload.name());
    signatures::seats(workload).ok_or_else(|| Failure::input(fault()))
}
