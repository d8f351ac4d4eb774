//! Whether the draft's operations are enough, and whether it needs each of them.

use extfield_measure::{Table, grouped, share};
use extfield_precompiles::{Operation, PrecompileSet};
use serde::Serialize;

use super::builds::Builds;
use super::case::Case;
use super::rows::Row;
use crate::{Arithmetic, Error};

/// Execution gas of one workload.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Selection {
    workload: String,
    software_gas: u64,
    /// With every operation.
    all_gas: u64,
    /// With the draft's.
    draft_gas: u64,
    /// With every operation but one of the draft's.
    all_but: Vec<Lacking>,
}

#[derive(Clone, Debug, Serialize)]
struct Lacking {
    operation: &'static str,
    execution_gas: u64,
}

/// Every operation, less each of the draft's in turn.
pub fn all_but() -> Vec<(Operation, PrecompileSet)> {
    let all = PrecompileSet::all();
    PrecompileSet::minimal().operations().map(|one| (one, all.without(one))).collect()
}

impl Selection {
    pub fn measure(builds: &Builds, case: &Case, rows: &[Row], each: bool) -> Result<Self, Error> {
        let workload = case.workload.name();
        let row = |arm| Row::find(rows, workload, arm).measured.execution_gas;
        let gas =
            |set| Ok::<_, Error>(builds.execution_gas(&case.workload, &set, &[&case.calls[0]])?[0]);
        let lacking = all_but().into_iter().filter(|_| each).map(|(operation, set)| {
            Ok(Lacking { operation: operation.name(), execution_gas: gas(set)? })
        });
        Ok(Self {
            workload: workload.to_owned(),
            software_gas: row(Arithmetic::SOFTWARE),
            all_gas: gas(PrecompileSet::all())?,
            draft_gas: row(Arithmetic::PRECOMPILES),
            all_but: lacking.collect::<Result<_, Error>>()?,
        })
    }

    /// How much of the whole saving a build with this gas keeps.
    fn kept(&self, gas: u64) -> String {
        let saved = |gas| self.software_gas.saturating_sub(gas);
        share(saved(gas), saved(self.all_gas))
    }
}

pub(super) fn table(all: &[Selection]) -> Option<Table> {
    let figures = ["Software", "All operations", "The draft's", "Saving kept"];
    let mut table = Table::new("Are the draft's operations enough?", &["Workload"], &figures);
    for one in all {
        let gas = [one.software_gas, one.all_gas, one.draft_gas].map(grouped);
        table.row([one.workload.clone()].into_iter().chain(gas).chain([one.kept(one.draft_gas)]));
    }
    (!all.is_empty()).then(|| {
        table.note(
            "The execution gas of a verifier with no precompiles, with every operation that we \
         tried, and with the draft's. The last column is how much of the greatest saving the \
         draft's operations achieve.",
        )
    })
}

pub(super) fn necessity(all: &[Selection]) -> Option<Table> {
    let tried = Vec::from_iter(all.iter().filter(|one| !one.all_but.is_empty()));
    let names = Vec::from_iter(tried.first()?.all_but.iter().map(|lacking| lacking.operation));
    let mut table = Table::new("Does the draft need each of them?", &["Workload"], &names);
    for one in tried {
        let kept = one.all_but.iter().map(|lacking| one.kept(lacking.execution_gas));
        table.row([one.workload.clone()].into_iter().chain(kept));
    }
    Some(table.note(
        "Each column takes one operation away from all that we tried, and shows how much of the \
         saving is left. The lower the figure, the more that operation is needed.",
    ))
}
