//! What it costs to open many points in one proof, against one.

use extfield_prover::whir::Witness;
use extfield_prover::{Proof, Prover, Workload};
use serde::Serialize;

use super::rows::Row;
use crate::table::grouped;
use crate::{Error, Table};

/// The points of the committed proofs.
const POINTS: u64 = 16;

/// A row's verifier on a proof that opens many points.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct ManyPoints {
    pub points: usize,
    pub execution_gas: u64,
    pub proof_bytes: usize,
    pub single_proof_bytes: usize,
}

/// Opens the polynomial of seed zero at the points of the first seeds.
pub(crate) fn prove(workload: &Workload) -> Result<Proof, Error> {
    let schedule = workload.whir().ok_or_else(|| Error::input("only WHIR opens many points"))?;
    let points: Vec<_> =
        (0..POINTS).flat_map(|seed| Witness::random_point(schedule, seed)).collect();
    Witness::with_points(schedule, Witness::random_evaluations(schedule, 0), &points)
        .and_then(|witness| Prover::new().open(schedule, &witness))
        .map_err(|error| Error::Prover(error.to_string()))
}

pub(super) fn table(rows: &[Row]) -> Option<Table> {
    let figures =
        ["Points", "Gas for one", "Gas for all", "Ratio", "Proof bytes for one", "For all"];
    let mut table = Table::new("Many points in one proof", &["Workload", "Arithmetic"], &figures);
    for row in rows {
        let Some(many) = &row.many_points else { continue };
        let (one, all) = (row.measured.execution_gas, many.execution_gas);
        table.row([
            row.workload.clone(),
            row.arithmetic.clone(),
            many.points.to_string(),
            grouped(one),
            grouped(all),
            format!("{:.2}", all as f64 / one as f64),
            grouped(many.single_proof_bytes),
            grouped(many.proof_bytes),
        ]);
    }
    let table = table.note(
        "Gas is execution gas. The points and their values come on top of the proof's bytes, which \
         differ only by the luck of the queries.",
    );
    (!table.rows.is_empty()).then_some(table)
}
