//! The arguments that name a workload and its proof format.

use anyhow::anyhow;
use extfield_experiments::{signatures, workloads};
use extfield_prover::whir::Schedule;
use extfield_prover::{ProofVersion, Workload};

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct WorkloadArgs {
    /// A built-in workload or a workload file
    #[arg(long, value_name = "NAME|FILE")]
    workload: String,
    /// The proof format; 1 is for verifiers that are deployed already [default: the latest]
    #[arg(long, value_name = "N")]
    proof_version: Option<ProofVersion>,
}

impl WorkloadArgs {
    pub fn load(&self) -> Outcome<Workload> {
        load(&self.workload, self.proof_version)
    }
}

/// The workload of this name or in this file, in the given proof format or else its latest.
pub fn load(name_or_path: &str, version: Option<ProofVersion>) -> Outcome<Workload> {
    let workload = workloads::load(name_or_path).map_err(Failure::input)?;
    match version {
        Some(version) => workload.with_proof_version(version).map_err(Failure::input),
        None => Ok(workload),
    }
}

/// The schedule of a workload that commits to a polynomial, which `what` needs.
pub fn schedule<'a>(workload: &'a Workload, what: &str) -> Outcome<&'a Schedule> {
    workload.whir().ok_or_else(|| Failure::input(anyhow!("{what} needs a WHIR workload")))
}

/// Says so if the workload's proof format has a known fault.
pub fn warn(workload: &Workload) {
    if let Some(caution) = workload.caution() {
        eprintln!("warning: {caution}.");
    }
}

/// The most members that a workload of signatures serves.
pub fn seats(workload: &Workload) -> Outcome<usize> {
    let fault = || anyhow!("{} proves no signatures; the xmss- workloads do", workload.name());
    signatures::seats(workload).ok_or_else(|| Failure::input(fault()))
}
