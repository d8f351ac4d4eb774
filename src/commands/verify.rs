//! `extfield verify`.

use std::io::{self, Write};
use std::path::PathBuf;

use alloy_primitives::hex;
use anyhow::Context;
use extfield_experiments::workloads;
use extfield_prover::whir::Soundness;
use extfield_prover::{Proof, Security, Workload};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::files;

/// Far above any proof that fits in a block.
const MAX_PROOF_FILE_BYTES: u64 = 128 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The built-in workload or the workload file that the proof must satisfy
    #[arg(long, value_name = "NAME|FILE")]
    workload: String,
    /// The proof file, as `extfield prove` writes it
    #[arg(value_name = "FILE")]
    proof: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let workload = workloads::load(&args.workload).map_err(Failure::input)?;
    let proof = Proof::decode(&files::read(&args.proof, MAX_PROOF_FILE_BYTES)?)
        .with_context(|| args.proof.display().to_string())
        .map_err(Failure::input)?;
    let verdict = extfield_prover::verify(&workload, &proof);

    let name = workload.name();
    let [commitment, value] = [proof.commitment(), proof.value()].map(hex::encode_prefixed);
    let mut out = io::stdout().lock();
    let printed = if args.json {
        let result = json!({
            "workload": name,
            "valid": verdict.is_ok(),
            "reason": verdict.as_ref().err().map(ToString::to_string),
            "proof_bytes": proof.bytes().len(),
            "commitment": commitment,
            "point": hex::encode_prefixed(proof.point()),
            "value": value,
            "security": security_json(&workload),
        });
        writeln!(out, "{result:#}")
    } else if verdict.is_ok() {
        let security = security_line(&workload);
        writeln!(
            out,
            "valid for {name}\ncommitment {commitment}\nvalue      {value}\nsecurity   {security}"
        )
    } else {
        Ok(())
    };
    // The verdict goes first: a closed pipe counts as success, and must not hide a rejection.
    verdict.with_context(|| format!("{} is not a valid proof for {name}", args.proof.display()))?;
    Ok(printed?)
}

/// The three security numbers, which are always given together.
pub(super) fn security_line(workload: &Workload) -> String {
    let Security { per_term, overall, collision, .. } = workload.security();
    let refuted = workload.whir().is_some_and(|s| s.parameters().soundness == Soundness::Capacity);
    let caveat = match workload.circle() {
        Some(stark) => format!(" (both conjectured; {} bits are proven)", stark.proven_bits()),
        None if refuted => " (both under the refuted capacity conjecture)".into(),
        None => String::new(),
    };
    // Rounded down, as in the report.
    let (per_term, overall) = (per_term.floor(), (overall * 10.0).floor() / 10.0);
    format!(
        "{per_term} bits per error term, {overall:.1} overall{caveat}, {collision} against collisions"
    )
}

/// The same for JSON, where `basis` says what the first two numbers rest on.
pub(super) fn security_json(workload: &Workload) -> Value {
    let mut security = json!(workload.security());
    security["basis"] =
        workload.whir().map_or(json!("conjectured"), |s| json!(s.parameters().soundness));
    if let Some(stark) = workload.circle() {
        security["proven"] = json!(stark.proven_bits());
    }
    security
}
