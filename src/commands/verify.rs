//! `extfield verify`.

use std::io::{self, Write};
use std::path::PathBuf;

use alloy_primitives::hex;
use anyhow::{Context, anyhow};
use extfield_circuits::xmss::{Committee, Message, Statement};
use extfield_experiments::{input, signatures};
use extfield_prover::whir::Schedule;
use extfield_prover::{Proof, ProofVersion, Workload};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::{keys, workload};

#[derive(clap::Args)]
pub struct Args {
    /// The built-in workload or the workload file that the proof must satisfy
    #[arg(long, value_name = "NAME|FILE", required_unless_present = "committee")]
    workload: Option<String>,
    /// The proof file, as `extfield prove` writes it
    #[arg(value_name = "FILE")]
    proof: PathBuf,
    /// Refuse every other proof format [default: take any, and warn of format 1]
    #[arg(long, value_name = "N")]
    proof_version: Option<ProofVersion>,
    /// Of signatures: the proof must be for this committee file. It picks a built-in workload
    #[arg(long, value_name = "FILE")]
    committee: Option<PathBuf>,
    /// Of signatures: the proof must be for these 32 bytes
    #[arg(long, value_name = "HEX")]
    message: Option<Message>,
    /// Of signatures: the proof must be for this slot
    #[arg(long, value_name = "N")]
    slot: Option<u32>,
    /// Of signatures: the proof must count at least so many signers [default: 1]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    threshold: Option<u32>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    /// The named workload, or else a built-in one for the committee: the proof's own, if it has one.
    fn workload(&self, committee: Option<&Committee>, proof: &Proof) -> Outcome<Workload> {
        if let Some(name) = &self.workload {
            return workload::load(name, self.proof_version);
        }
        let serving =
            || signatures::serving(committee.map_or(1, |committee| committee.keys().len()));
        let own = serving().find(|workload| extfield_prover::verify_exact(workload, proof).is_ok());
        workload::load(
            own.or_else(|| serving().next()).expect("the largest serves all").name(),
            self.proof_version,
        )
    }

    /// How a proof of signatures differs from what the flags ask.
    fn mismatch(&self, committee: Option<&Committee>, found: Statement) -> Option<String> {
        let Statement { message, slot, root, signers } = found;
        let faults = [
            (
                committee.is_some_and(|c| c.root() != root),
                format!("it is for another committee, {root}"),
            ),
            (
                self.message.is_some_and(|m| m != message),
                format!("it is for another message, {message}"),
            ),
            (self.slot.is_some_and(|s| s != slot), format!("it is for another slot, {slot}")),
            (self.threshold.unwrap_or(1) > signers, format!("it counts only {signers} signers")),
        ];
        faults.into_iter().find_map(|(differs, fault)| differs.then_some(fault))
    }
}

pub fn run(args: Args) -> Outcome {
    let proof = input::read_proof(&args.proof).map_err(Failure::input)?;
    let committee = args.committee.as_deref().map(keys::committee).transpose()?;
    let workload = args.workload(committee.as_ref(), &proof)?.in_version_of(&proof);
    let mut verdict = extfield_prover::verify_exact(&workload, &proof).map_err(anyhow::Error::from);
    let asked =
        committee.is_some() || args.message.is_some() || args.slot.or(args.threshold).is_some();
    if asked || signatures::seats(&workload).is_some() {
        workload::seats(&workload)?;
        let mismatch = match signed(&workload, &proof) {
            Some(found) => args.mismatch(committee.as_ref(), found),
            None => Some("its public values are not those of signatures".to_owned()),
        };
        verdict = verdict.and(mismatch.map_or(Ok(()), |fault| Err(anyhow!(fault))));
    }
    if verdict.is_ok() {
        workload::warn(&workload);
    }

    let name = workload.name();
    let mut out = io::stdout().lock();
    let printed = if args.json {
        let mut result = json!({
            "workload": name,
            "valid": verdict.is_ok(),
            "reason": verdict.as_ref().err().map(ToString::to_string),
        });
        describe(&workload, &proof, &mut result);
        writeln!(out, "{result:#}")
    } else if verdict.is_ok() {
        writeln!(out, "valid for {name}\n{}", statement(&workload, &proof))
    } else {
        Ok(())
    };
    // The verdict goes first: a closed pipe counts as success, and must not hide a rejection.
    verdict.with_context(|| format!("{} is not a valid proof for {name}", args.proof.display()))?;
    Ok(printed?)
}

fn signed(workload: &Workload, proof: &Proof) -> Option<Statement> {
    Statement::from_public_values(signatures::seats(workload).and(proof.public_values())?)
}

/// What a valid proof says, and how far that can be trusted.
pub(super) fn statement(workload: &Workload, proof: &Proof) -> String {
    if let Some(Statement { message, slot, root, signers }) = signed(workload, proof) {
        return format!(
            "root       {root}\nmessage    {message}\nslot       {slot}\nsigners    {signers}\nsecurity   {}",
            workload.security()
        );
    }
    if let Some(values) = proof.public_values() {
        let values = Vec::from_iter(values.iter().map(u32::to_string)).join(",");
        return format!("public     {values}\nsecurity   {}", workload.security());
    }
    let points = proof.point().chunks(proof.point().len() / proof.values().len());
    let values = points.zip(proof.values()).map(|(point, value)| {
        let place = match workload.whir().and_then(|schedule| index(schedule, point)) {
            Some(index) => format!("index      {index}"),
            None => format!("point      0x{}", hex::encode(point)),
        };
        format!("{place}\nvalue      0x{}\n", hex::encode(value))
    });
    format!(
        "commitment 0x{}\n{}security   {}",
        hex::encode(proof.commitment()),
        values.collect::<String>(),
        workload.security()
    )
}

/// The same, as further keys of a JSON object.
pub(super) fn describe(workload: &Workload, proof: &Proof, result: &mut Value) {
    result["proof_version"] = json!(proof.bytes().first());
    result["proof_bytes"] = json!(proof.bytes().len());
    if let Some(values) = proof.public_values() {
        result["public_values"] = json!(values);
    } else {
        result["commitment"] = json!(hex::encode_prefixed(proof.commitment()));
        result["point"] = json!(hex::encode_prefixed(proof.point()));
        result["value"] = json!(hex::encode_prefixed(proof.value()));
        result["values"] = proof.values().iter().map(hex::encode_prefixed).collect();
    }
    if let Some(Statement { message, slot, root, signers }) = signed(workload, proof) {
        (result["root"], result["message"]) = (json!(root.to_string()), json!(message.to_string()));
        (result["slot"], result["signers"]) = (json!(slot), json!(signers));
    }
    result["security"] = json!(workload.security());
    result["warning"] = json!(workload.caution());
}

/// The entry of the data that a point opens, if all its coordinates are 0 or 1.
fn index(schedule: &Schedule, point: &[u8]) -> Option<u64> {
    point.chunks(4 * schedule.field().degree()).try_fold(0, |index, coordinate| match coordinate {
        [0, 0, 0, bit @ (0 | 1), rest @ ..] if rest.iter().all(|&byte| byte == 0) => {
            Some(2 * index + u64::from(*bit))
        }
        _ => None,
    })
}
