//! What it costs to open many points in one proof, against one.

use extfield_measure::{Table, grouped};

use super::rows::Row;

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
        "One proof can show a polynomial's values at many points. The gas is execution gas. The \
         proof's bytes leave out the points and their values, and differ only by chance.",
    );
    (!table.rows.is_empty()).then_some(table)
}
