//! What a proof says, for people and as JSON.

use alloy_primitives::hex;
use extfield_circuits::xmss;
use extfield_experiments::signatures;
use extfield_prover::whir::{self, Schedule};
use extfield_prover::{Proof, Workload};
use serde_json::{Value, json};

/// What a proof of signatures says, if it is one.
pub fn signed(workload: &Workload, proof: &Proof) -> Option<xmss::Statement> {
    signatures::seats(workload)?;
    xmss::Statement::from_public_values(&proof.statement().public_values()?)
}

/// A line for each part of a valid proof's statement.
pub fn lines(workload: &Workload, proof: &Proof) -> String {
    let line = |name: &str, value: &dyn std::fmt::Display| format!("{name:10} {value}\n");
    if let Some(xmss::Statement { message, slot, root, signers }) = signed(workload, proof) {
        return [
            line("root", &root),
            line("message", &message),
            line("slot", &slot),
            line("signers", &signers),
        ]
        .concat();
    }
    if let Some(Value::String(bytes)) = proof.statement().keys().get("public_bytes") {
        return line("public", bytes);
    }
    if let Some(values) = proof.statement().public_values() {
        return line("public", &Vec::from_iter(values.iter().map(u32::to_string)).join(","));
    }
    let Some((schedule, opening)) =
        workload.whir().zip(proof.statement_as::<whir::Statement>().ok())
    else {
        let plain = |(name, value): (String, Value)| match value {
            Value::String(text) => line(&name, &text),
            other => line(&name, &other),
        };
        return proof.statement().keys().into_iter().map(plain).collect();
    };
    let points = opening.points.chunks(opening.points.len() / opening.values.len());
    let values = points.zip(&opening.values).map(|(point, value)| {
        let place = match index(schedule, point) {
            Some(index) => line("index", &index),
            None => line("point", &hex::encode_prefixed(point)),
        };
        place + &line("value", &hex::encode_prefixed(value))
    });
    line("commitment", &hex::encode_prefixed(opening.commitment)) + &values.collect::<String>()
}

/// The same, as further keys of a JSON object.
pub fn describe(workload: &Workload, proof: &Proof, result: &mut Value) {
    result["proof_version"] = json!(proof.bytes().first());
    result["proof_bytes"] = json!(proof.bytes().len());
    for (key, value) in proof.statement().parts() {
        result[key] = value;
    }
    if let Some(xmss::Statement { message, slot, root, signers }) = signed(workload, proof) {
        (result["root"], result["message"]) = (json!(root.to_string()), json!(message.to_string()));
        (result["slot"], result["signers"]) = (json!(slot), json!(signers));
    }
    result["security"] = json!(workload.security());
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
