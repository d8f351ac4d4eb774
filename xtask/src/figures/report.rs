//! Gas, from `report.json`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::checkout::Blocks;
use crate::group_by;
use crate::markdown::{grouped, saving, table, title};

#[derive(Deserialize)]
struct Report {
    rows: Vec<Row>,
    cheapest: Vec<Cheapest>,
    ablation: Vec<Step>,
    operation_costs: Vec<Cost>,
}

#[derive(Deserialize)]
struct Row {
    workload: String,
    arithmetic: String,
    execution_gas: u64,
    calldata_bytes: u64,
    tx_gas: BTreeMap<String, u64>,
    dearer: Vec<Dearer>,
}

#[derive(Deserialize)]
struct Dearer {
    factor: u32,
    execution_gas: u64,
}

#[derive(Deserialize)]
struct Cheapest {
    fork: String,
    software: Choice,
    precompiles: Choice,
}

#[derive(Deserialize)]
struct Choice {
    workload: String,
    tx_gas: u64,
}

#[derive(Deserialize)]
struct Step {
    workload: String,
    step: String,
    in_eip: Vec<String>,
    software_gas: u64,
    execution_gas: Variants,
}

#[derive(Deserialize)]
struct Variants {
    alone: u64,
    eip_with: u64,
    eip_without: u64,
}

#[derive(Deserialize)]
struct Cost {
    operation: String,
    sizes: Vec<Size>,
}

#[derive(Deserialize)]
struct Size {
    n: u64,
    software_gas: u64,
    call_gas: u64,
}

/// A workload in software, and with the precompiles.
type Pair<'a> = (&'a Row, &'a Row);

pub fn blocks(json: &str) -> Result<Blocks> {
    let report: Report = serde_json::from_str(json).context("report.json")?;
    let arm = |name: &'static str| report.rows.iter().filter(move |row| row.arithmetic == name);
    let pairs: Vec<Pair> = arm("software").zip(arm("precompiles")).collect();
    let (_, first) = pairs.first().context("the report has no rows")?;
    Ok(vec![
        ("execution", execution(&pairs)),
        ("floor", floor(&pairs, &report.cheapest)),
        ("cheapest", cheapest(&first.workload, &report.cheapest)),
        ("sensitivity", sensitivity(&pairs, &first.dearer)),
        ("ablation", ablation(&report.ablation)),
        ("costs", costs(&report.operation_costs)),
    ])
}

fn execution(pairs: &[Pair]) -> String {
    let rows = pairs.iter().map(|(software, ours)| {
        let (before, after) = (software.execution_gas, ours.execution_gas);
        vec![ours.workload.clone(), grouped(before), grouped(after), saving(before, after)]
    });
    table(&["Verifier"], &["Software", "With precompiles", "Saving"], rows)
}

fn floor(pairs: &[Pair], forks: &[Cheapest]) -> String {
    let rows = pairs.iter().map(|(software, ours)| {
        let paid = forks.iter().map(|Cheapest { fork, .. }| {
            let (before, after) = (software.tx_gas[fork], ours.tx_gas[fork]);
            format!("{} ({})", grouped(after), saving(before, after))
        });
        [ours.workload.clone(), grouped(ours.calldata_bytes)].into_iter().chain(paid).collect()
    });
    let mut figures = vec!["Calldata bytes".to_owned()];
    figures.extend(forks.iter().map(|on| format!("{}: gas (saving)", title(&on.fork))));
    table(&["Transaction"], &figures, rows)
}

fn cheapest(first: &str, forks: &[Cheapest]) -> String {
    let cell = |choice: &Choice| format!("{} ({})", grouped(choice.tx_gas), choice.workload);
    let rows = forks.iter().map(|Cheapest { fork, software, precompiles }| {
        let saved = saving(software.tx_gas, precompiles.tx_gas);
        vec![title(fork), cell(software), cell(precompiles), saved]
    });
    let figures = ["Cheapest in software", "Cheapest with precompiles", "Saving"];
    table(&[&format!("Statement of {first}")], &figures, rows)
}

fn sensitivity(pairs: &[Pair], factors: &[Dearer]) -> String {
    let rows = pairs.iter().map(|(software, ours)| {
        let dearer = ours.dearer.iter().map(|dearer| dearer.execution_gas);
        let gas = [ours.execution_gas].into_iter().chain(dearer);
        let saved = gas.map(|gas| saving(software.execution_gas, gas));
        [ours.workload.clone()].into_iter().chain(saved).collect()
    });
    let mut figures = vec!["At these prices".to_owned()];
    figures.extend(factors.iter().map(|dearer| format!("{} times", dearer.factor)));
    table(&["Execution gas saved"], &figures, rows)
}

fn ablation(steps: &[Step]) -> String {
    let rows = group_by(steps, |step| &step.step).into_iter().map(|cells| {
        let Step { step, in_eip, .. } = cells[0];
        let specified = match in_eip.join(", ") {
            kept if kept.is_empty() => "no".to_owned(),
            kept if kept == *step => "yes".to_owned(),
            kept => kept,
        };
        let saved = cells.iter().map(|Step { software_gas, execution_gas: gas, .. }| {
            let alone = saving(*software_gas, gas.alone);
            format!("{alone} / {}", saving(gas.eip_without, gas.eip_with))
        });
        [step.clone(), specified].into_iter().chain(saved).collect()
    });
    let workloads = group_by(steps, |step| &step.workload);
    let workloads: Vec<_> = workloads.iter().map(|steps| &steps[0].workload).collect();
    table(&["Candidate", "Specified"], &workloads, rows)
}

fn costs(operations: &[Cost]) -> String {
    const SHOWN: [u64; 2] = [1, 16];
    let rows = operations.iter().map(|Cost { operation, sizes }| {
        let gas = SHOWN.into_iter().flat_map(|n| {
            let size = sizes.iter().find(|size| size.n == n);
            size.map(|size| [size.software_gas, size.call_gas].map(grouped)).unwrap_or_default()
        });
        [format!("`{operation}`")].into_iter().chain(gas).collect()
    });
    let figures = SHOWN.map(|n| ["Software", "Call"].map(|way| format!("{way}, n = {n}")));
    table(&["Operation"], figures.as_flattened(), rows)
}
