//! The draft's gas, from `report.json`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use extfield_measure::{grouped, saving};
use serde::Deserialize;

use crate::checkout::Blocks;
use crate::markdown::table;

/// The workloads that the draft argues from.
const SHOWN: [&str; 5] =
    ["xmss-1024", "air-hash-chain", "air-lookup", "circle-stark-100", "whir-100-strict"];
const LEADING: &str = SHOWN[0];

#[derive(Deserialize)]
struct Report {
    rows: Vec<Row>,
    signatures: Vec<Signatures>,
    selection: Vec<Selection>,
    ablation: Vec<Step>,
    break_even: Vec<BreakEven>,
    groth16: Rival,
}

#[derive(Deserialize)]
struct Row {
    workload: String,
    arithmetic: String,
    execution_gas: u64,
    calldata_bytes: u64,
    tx_gas: BTreeMap<String, u64>,
    dearer: Vec<Dearer>,
    security: Security,
}

#[derive(Deserialize)]
struct Security {
    overall: f64,
    collision: f64,
    binding: f64,
    basis: String,
}

#[derive(Deserialize)]
struct Dearer {
    factor: u32,
    execution_gas: u64,
}

#[derive(Deserialize)]
struct Signatures {
    workload: String,
    ecdsa: Rival,
    bls: Rival,
}

#[derive(Deserialize)]
struct Rival {
    tx_gas: u64,
}

#[derive(Deserialize)]
struct Selection {
    workload: String,
    software_gas: u64,
    all_gas: u64,
    draft_gas: u64,
    all_but: Vec<Lacking>,
}

#[derive(Deserialize)]
struct Lacking {
    operation: String,
    execution_gas: u64,
}

#[derive(Deserialize)]
struct Step {
    workload: String,
    step: String,
    execution_gas: Variants,
}

#[derive(Deserialize)]
struct Variants {
    alone: u64,
}

#[derive(Deserialize)]
struct BreakEven {
    workload: String,
    fork: String,
    points: Vec<Point>,
}

#[derive(Deserialize)]
struct Point {
    slots: u64,
    software: u64,
    precompiles: u64,
}

impl Selection {
    /// The percentage of the whole saving that a build with this gas keeps.
    fn kept(&self, gas: u64) -> f64 {
        100.0 * (self.software_gas - gas) as f64 / (self.software_gas - self.all_gas) as f64
    }
}

impl Report {
    /// A workload in software, and with the precompiles.
    fn pair(&self, name: &str) -> Result<[&Row; 2]> {
        let row = |arm| self.rows.iter().find(|r| r.workload == name && r.arithmetic == arm);
        let pair = row("software").zip(row("precompiles"));
        Ok(pair.with_context(|| format!("the report lacks {name}"))?.into())
    }
}

pub fn blocks(json: &str) -> Result<Blocks> {
    let report: Report = serde_json::from_str(json).context("report.json")?;
    Ok(vec![
        ("lead", lead(&report)?),
        ("bills", bills(&report)?),
        ("selection", selection(&report.selection)?),
        ("break-even", break_even(&report.break_even)?),
        ("sensitivity", sensitivity(&report)?),
        ("rivals", rivals(&report)?),
    ])
}

fn lead(report: &Report) -> Result<String> {
    let rivals = report.signatures.iter().find(|size| size.workload == LEADING);
    let Signatures { ecdsa, bls, .. } = rivals.context("the report has no signatures")?;
    let [software, ours] = report.pair(LEADING)?.map(|row| row.tx_gas["osaka"]);
    let rows = [
        ("XMSS, in one proof, with this proposal", "yes", ours),
        ("XMSS, in one proof, today", "yes", software),
        ("ECDSA, one by one", "no", ecdsa.tx_gas),
        ("Any scheme, in one Groth16 proof (the check alone)", "no", report.groth16.tx_gas),
        ("BLS, aggregated", "no", bls.tx_gas),
    ];
    let rows = rows.map(|(what, safe, gas)| vec![what.to_owned(), safe.to_owned(), grouped(gas)]);
    Ok(table(&["1,024 signatures", "Post-quantum"], &["Transaction gas under Osaka"], rows))
}

fn bills(report: &Report) -> Result<String> {
    let row = |name: &str| {
        let [software, ours] = report.pair(name)?;
        let Security { overall, collision, binding, basis } = &ours.security;
        let bits = overall.min(*collision).min(*binding);
        ensure!(bits >= 100.0 && !basis.contains("capacity"), "{name} lacks 100 proven bits");
        let cell = |before, after| format!("{} ({})", grouped(after), saving(before, after));
        let bill = |fork: &str| cell(software.tx_gas[fork], ours.tx_gas[fork]);
        let (bytes, execution) =
            (grouped(ours.calldata_bytes), cell(software.execution_gas, ours.execution_gas));
        Ok(vec![name.to_owned(), bytes, execution, bill("osaka"), bill("amsterdam")])
    };
    let figures = ["Calldata bytes", "Execution gas", "Osaka bill", "Amsterdam bill"];
    Ok(table(&["Workload"], &figures, SHOWN.into_iter().map(row).collect::<Result<Vec<_>>>()?))
}

fn selection(all: &[Selection]) -> Result<String> {
    let least = all.iter().map(|one| one.kept(one.draft_gas)).fold(f64::INFINITY, f64::min);
    ensure!(least >= 95.0, "the draft's operations keep only {least:.1}% of a saving");
    let tried = Vec::from_iter(all.iter().filter(|one| !one.all_but.is_empty()));
    let names = tried.first().context("no operation was taken away")?.all_but.iter();
    let names = Vec::from_iter(names.map(|lacking| format!("`{}`", lacking.operation)));
    for (index, name) in names.iter().enumerate() {
        let needed = tried.iter().any(|one| one.kept(one.all_but[index].execution_gas) < 95.0);
        ensure!(needed, "the draft can do without {name}");
    }
    let rows = tried.iter().map(|one| {
        let kept = one.all_but.iter().map(|without| one.kept(without.execution_gas));
        [one.workload.clone()].into_iter().chain(kept.map(|kept| format!("{kept:.1}%"))).collect()
    });
    Ok(format!(
        "These five keep at least {:.1}% of what all candidates together save, on each of the \
         testbed's {} workloads. Without any one of them, all others together keep less than 95% on \
         some workload:\n\n{}",
        (10.0 * least).floor() / 10.0,
        all.len(),
        table(&["Saving kept without"], &names, rows)
    ))
}

fn break_even(all: &[BreakEven]) -> Result<String> {
    let curve = all.iter().find(|one| one.workload == LEADING && one.fork == "amsterdam");
    let points = &curve.context("the report has no break-even")?.points;
    let ratio = |point: &&Point| point.precompiles as f64 / point.software as f64;
    let start = points.iter().find(|point| ratio(point) < 1.0).context("there is no saving")?;
    let peak = points.iter().min_by(|a, b| ratio(a).total_cmp(&ratio(b))).unwrap_or(start);
    Ok(format!(
        "Under Amsterdam, an application of {LEADING} gains once it also writes {} new storage \
         slots, and its saving reaches {} at {}.",
        start.slots,
        saving(peak.software, peak.precompiles),
        peak.slots
    ))
}

fn sensitivity(report: &Report) -> Result<String> {
    let [software, ours] = report.pair(LEADING)?;
    let dearest = ours.dearer.last().context("no higher price was tried")?;
    Ok(format!(
        "Prices have room to rise: at {} times these, {LEADING} would still save {} of its \
         execution gas.",
        dearest.factor,
        saving(software.execution_gas, dearest.execution_gas)
    ))
}

fn rivals(report: &Report) -> Result<String> {
    let [software, ours] = report.pair(LEADING)?;
    let alone = |step: &str| {
        let found = report.ablation.iter().find(|s| s.workload == LEADING && s.step == step);
        found.map(|found| found.execution_gas.alone).with_context(|| format!("no step {step}"))
    };
    let rows = [
        ("Nothing", software.execution_gas),
        ("One product (`MUL`)", alone("MUL")?),
        ("Products of vectors, item by item (`MUL_EACH`)", alone("MUL_EACH")?),
        ("Inner products (`MAC`)", alone("MAC")?),
        ("This proposal", ours.execution_gas),
    ];
    let rows = rows.map(|(what, gas)| {
        vec![what.to_owned(), grouped(gas), saving(software.execution_gas, gas)]
    });
    Ok(table(
        &["The verifier may call"],
        &[format!("Execution gas of {LEADING}"), "Saving".into()],
        rows,
    ))
}
