//! Figures that others have published. They are quoted, never measured here.

use extfield_measure::{PhaseGas, Table, distinct, grouped};
use serde::Serialize;

use super::rows::Row;

const POST: &str = "the post";
const SUCCESSOR: &str = "sol-whir-p3";

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Quoted {
    pub workload: &'static str,
    pub source: &'static str,
    pub verifier: &'static str,
    pub execution_gas: Option<u64>,
    /// Without a calldata floor.
    pub tx_gas: u64,
    pub runtime_bytes: Option<u64>,
}

const fn quoted(names: [&'static str; 3], [execution, tx_gas, bytes]: [u64; 3]) -> Quoted {
    const fn known(figure: u64) -> Option<u64> {
        if figure == 0 { None } else { Some(figure) }
    }
    let [workload, source, verifier] = names;
    let (execution_gas, runtime_bytes) = (known(execution), known(bytes));
    Quoted { workload, source, verifier, execution_gas, tx_gas, runtime_bytes }
}

/// Execution gas, transaction gas and code size, with zero for what the source does not give.
pub(super) const QUOTED: &[Quoted] = &[
    quoted(["whir-ext5", POST, "software"], [4_768_744, 5_646_080, 33_119]),
    quoted(["whir-ext5", POST, "precompiles"], [3_451_469, 4_328_805, 29_551]),
    quoted(["whir-ext5", SUCCESSOR, "software"], [2_079_026, 2_964_662, 35_671]),
    quoted(["whir-ext5", SUCCESSOR, "software, unrolled"], [1_878_711, 2_764_347, 64_696]),
    quoted(["whir-ext8", POST, "software"], [0, 6_367_262, 0]),
    quoted(["whir-ext8", POST, "precompiles"], [0, 4_345_429, 0]),
    quoted(["whir-ext8", SUCCESSOR, "software"], [4_862_945, 5_637_745, 0]),
    quoted(["whir-ext4", POST, "software"], [0, 975_202, 0]),
    quoted(["whir-ext4", SUCCESSOR, "software"], [718_740, 899_380, 0]),
    quoted(["whir-babybear-ext5", SUCCESSOR, "software"], [2_489_346, 3_364_794, 0]),
];

/// The post's phases for `whir-ext5` in software. The last is what its total leaves.
const POST_PHASES: [(&str, u64); 8] = [
    ("constraint evaluation", 1_512_664),
    ("queries of oracle 0", 703_346),
    ("queries of oracle 1", 925_758),
    ("queries of oracle 2", 582_564),
    ("final polynomial, queries of oracle 3", 63_759 + 669_008),
    ("sumchecks", 146_153),
    ("final value", 135_805),
    ("the rest", 29_687),
];

/// The line of [`POST_PHASES`] that holds one of our phases.
fn post_phase(phase: &PhaseGas) -> usize {
    let named = [("weights", 0), ("constraint", 0), ("sumcheck", 5), ("final value", 6)];
    let by_name = named.iter().find(|(word, _)| phase.name.contains(word));
    let by_round = phase.round.filter(|&round| round < 4).map(|round| 1 + round as usize);
    by_name.map(|(_, line)| *line).or(by_round).unwrap_or(POST_PHASES.len() - 1)
}

pub(super) fn table(quoted: &[Quoted], rows: &[Row]) -> Option<Table> {
    let mut table = Table::new(
        "Beside the published verifiers",
        &["Workload", "Verifier", "Figures"],
        &["Execution gas", "Transaction gas", "Code bytes"],
    );
    let known = |figure: Option<u64>| figure.map(grouped).unwrap_or_default();
    for workload in distinct(quoted.iter().map(|quote| quote.workload)) {
        for quote in quoted.iter().filter(|quote| quote.workload == workload) {
            let words = [workload, &format!("{}, {}", quote.source, quote.verifier), "quoted"];
            let figures = [quote.execution_gas, Some(quote.tx_gas), quote.runtime_bytes];
            table.row(words.map(str::to_owned).into_iter().chain(figures.map(known)));
        }
        for Row { arithmetic, measured, .. } in rows.iter().filter(|row| row.workload == workload) {
            let words = [workload, &format!("extfield, {arithmetic}"), "measured"];
            let figures =
                [measured.execution_gas, measured.tx_gas.cancun, measured.runtime_bytes as u64];
            table.row(words.map(str::to_owned).into_iter().chain(figures.map(grouped)));
        }
    }
    let table = table
        .note(
            "The post is \"EVM Verification of WHIR over a 31-bit Field\" (alxkzmn, Ethereum \
             Research, 2026-05-19). Its successor is github.com/ethereum/sol-whir-p3 at b82359e. \
             Transaction gas here has no calldata floor, as on Cancun.",
        )
        .note(
            "Our proofs make as many queries as theirs, but are not the same proofs. Ours have \
             another transcript and byte layout, and their polynomials are dense and random, \
             where the post's was structured. Plonky3 0.8.0 also uses a newer proximity-gap \
             bound. So whir-ext5 needs no proof of work in its sumchecks, where the post needed \
             some in each of 16 rounds.",
        );
    (!quoted.is_empty()).then_some(table)
}

/// Our phases of `whir-ext5`, gathered into the post's.
pub(super) fn phase_table(quoted: &[Quoted], rows: &[Row]) -> Option<Table> {
    let post = quoted.iter().find(|quote| quote.workload == QUOTED[0].workload)?;
    let ours: Vec<_> = rows.iter().filter(|row| row.workload == post.workload).collect();
    let arms = ours.iter().map(|row| row.arithmetic.as_str());
    let figures: Vec<_> = ["The post, software (quoted)"].into_iter().chain(arms).collect();
    let title = format!("Phases of {}, beside the post's", post.workload);
    let mut table = Table::new(title, &["Phase"], &figures);
    for (line, (name, gas)) in POST_PHASES.into_iter().enumerate() {
        let sums = ours.iter().map(|row| {
            let phases = row.measured.profile.phases.iter();
            grouped(phases.filter(|p| post_phase(p) == line).map(|p| p.gas).sum::<u64>())
        });
        table.row([name.to_owned(), grouped(gas)].into_iter().chain(sums));
    }
    let totals = ours.iter().map(|row| grouped(row.measured.execution_gas));
    table.row(["total".to_owned(), grouped(post.execution_gas?)].into_iter().chain(totals));
    Some(table.note(
        "The two verifiers divide their work a little differently: the hashing in our sumchecks \
         counts under \"the rest\".",
    ))
}
