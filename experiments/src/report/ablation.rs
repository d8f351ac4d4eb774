//! What each operation saves, by building the verifier with it and without it.

use std::slice;
use std::sync::LazyLock;

use extfield_measure::{Table, distinct, grouped, saving};
use extfield_precompiles::{Operation, PrecompileSet};
use serde::Serialize;

use super::builds::Builds;
use super::case::Case;
use crate::{Arithmetic, Error};

/// The operations that come and go together, in the order in which they are added.
pub static STEPS: LazyLock<Vec<(&str, &[Operation])>> = LazyLock::new(|| {
    use Operation::*;
    let headerless: [(_, &[_]); 3] = [
        ("MUL", &[Mul]),
        ("SQUARE, ADD, SUB, MUL_BASE", &[Square, Add, Sub, MulBase]),
        ("batch forms", &[MulBatch, SquareBatch, MulBaseBatch]),
    ];
    let generic = Operation::ALL.iter().filter(|operation| operation.is_generic());
    headerless.into_iter().chain(generic.map(|one| (one.name(), slice::from_ref(one)))).collect()
});

/// An operation helps a workload if it saves this share of the execution gas.
const HELPS: f64 = 0.02;

/// The builds of one step: first their sets of precompiles, then their execution gas.
#[derive(Clone, Debug, Serialize)]
pub struct Variants<T> {
    /// Only this step's operations.
    pub alone: T,
    /// This step and all before it.
    pub cumulative: Option<T>,
    /// The EIP's set, with this step added if the set has none of it.
    pub eip_with: T,
    /// The EIP's set, less this step.
    pub eip_without: T,
}

impl Variants<PrecompileSet> {
    /// The sets of the step at this place in [`STEPS`].
    pub fn of(step: usize, cumulative: bool) -> Self {
        let (all, eip, none) =
            (PrecompileSet::all(), Arithmetic::precompiles().set, PrecompileSet::none());
        let add = |set: &PrecompileSet, steps: &[(&str, &[Operation])], source| {
            let operations = steps.iter().flat_map(|(_, operations)| *operations);
            operations.fold(set.clone(), |set, &operation| set.with(operation, source))
        };
        let this = &STEPS[step..=step];
        let eip_without = add(&eip, this, &none);
        Self {
            alone: add(&none, this, &all),
            cumulative: cumulative.then(|| add(&none, &STEPS[..=step], &all)),
            eip_with: if eip_without == eip { add(&eip, this, &all) } else { eip },
            eip_without,
        }
    }

    /// Each set, with a word for its file's name.
    pub fn labelled(self) -> impl Iterator<Item = (&'static str, PrecompileSet)> {
        let cumulative = self.cumulative.map(|set| ("up-to", set));
        [("only", self.alone), ("with", self.eip_with), ("without", self.eip_without)]
            .into_iter()
            .chain(cumulative)
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Ablation {
    pub workload: String,
    pub step: &'static str,
    /// Those of the step's operations that the EIP specifies.
    pub in_eip: Vec<&'static str>,
    pub software_gas: u64,
    pub execution_gas: Variants<u64>,
}

impl Ablation {
    pub fn measure(
        builds: &Builds,
        case: &Case,
        step: usize,
        cumulative: bool,
        software_gas: u64,
    ) -> Result<Self, Error> {
        let gas =
            |set| Ok::<_, Error>(builds.execution_gas(&case.workload, &set, &[&case.calls[0]])?[0]);
        let sets = Variants::of(step, cumulative);
        let (name, operations) = STEPS[step];
        let eip = PrecompileSet::minimal();
        let in_eip = eip.operations().filter(|operation| operations.contains(operation));
        Ok(Self {
            workload: case.workload.name().to_owned(),
            step: name,
            in_eip: in_eip.map(Operation::name).collect(),
            software_gas,
            execution_gas: Variants {
                alone: gas(sets.alone)?,
                cumulative: sets.cumulative.map(gas).transpose()?,
                eip_with: gas(sets.eip_with)?,
                eip_without: gas(sets.eip_without)?,
            },
        })
    }

    fn membership(&self) -> String {
        let operations = STEPS.iter().find(|step| step.0 == self.step).map(|step| step.1.len());
        match self.in_eip.len() {
            0 => "no".to_owned(),
            count if Some(count) == operations => "yes".to_owned(),
            _ => self.in_eip.join(", "),
        }
    }

    fn helps(&self) -> bool {
        let Variants { alone, eip_with, eip_without, .. } = self.execution_gas;
        let saves = |before: u64, after: u64| after as f64 <= before as f64 * (1.0 - HELPS);
        saves(self.software_gas, alone) || saves(eip_without, eip_with)
    }
}

/// The steps of the workload that was also built cumulatively.
pub(super) fn table(all: &[Ablation]) -> Option<Table> {
    let steps: Vec<_> = all.iter().filter(|step| step.execution_gas.cumulative.is_some()).collect();
    let first = steps.first()?;
    let mut table = Table::new(
        format!("Execution gas of {}, as operations are added or taken away", first.workload),
        &["Operations", "In the EIP"],
        &["Added in turn", "Alone", "EIP set with", "EIP set without", "Difference"],
    );
    table.row(["software".to_owned(), String::new(), grouped(first.software_gas)]);
    for step in steps {
        let Variants { alone, cumulative, eip_with, eip_without } = step.execution_gas;
        let gas = [cumulative?, alone, eip_with, eip_without].map(grouped);
        let difference = grouped(i128::from(eip_without) - i128::from(eip_with));
        let words = [step.step.to_owned(), step.membership()];
        table.row(words.into_iter().chain(gas).chain([difference]));
    }
    Some(table.note(
        "Each figure comes from a verifier that was compiled for just those operations. Added in \
         turn has this row's operations and all above it, and Alone has only this row's. The \
         next two columns have the EIP's operations with this row's and without them. One \
         operation can often do another's work, so the differences do not add up to the whole \
         saving.",
    ))
}

/// Operations against workloads.
pub(super) fn matrix(all: &[Ablation]) -> Option<Table> {
    let workloads = distinct(all.iter().map(|step| step.workload.as_str()));
    if workloads.len() < 2 {
        return None;
    }
    let title = "What each operation saves in each workload";
    let mut table = Table::new(title, &["Operations", "In the EIP", "Helps"], &workloads);
    for (name, _) in STEPS.iter() {
        let cells: Vec<_> = all.iter().filter(|step| step.step == *name).collect();
        let helped: Vec<_> = cells.iter().filter(|c| c.helps()).map(|c| &*c.workload).collect();
        let verdict = match helped.len() {
            0 => "none".to_owned(),
            count if count == cells.len() => "all".to_owned(),
            count if count > 2 && count + 1 == cells.len() => {
                let others = cells.iter().filter(|cell| !cell.helps());
                format!("all but {}", others.map(|cell| &*cell.workload).collect::<String>())
            }
            _ => format!("only {}", helped.join(", ")),
        };
        let savings = cells.iter().map(|cell| {
            let gas = &cell.execution_gas;
            let alone = saving(cell.software_gas, gas.alone);
            format!("{alone} / {}", saving(gas.eip_without, gas.eip_with))
        });
        table.row([(*name).to_owned(), cells[0].membership(), verdict].into_iter().chain(savings));
    }
    Some(table.note(
        "Each cell has two savings in execution gas. The first is for a verifier with only this \
         operation, against one with none. The second is for adding it to the EIP's other \
         operations. It helps a workload if either is at least 2%.",
    ))
}
