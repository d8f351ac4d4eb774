//! Prices and rates, from the recorded run.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use extfield_measure::grouped;
use extfield_precompiles::PrecompileSet;

use crate::checkout::Blocks;
use crate::items::{group_by, join};
use crate::markdown::table;
use crate::record::{Block, Clients, Group, Record};

pub fn blocks(record: &Record, both: &Clients) -> Result<Blocks> {
    let specified = record.of(&PrecompileSet::minimal());
    Ok(vec![
        ("gas", gas(&specified)),
        ("method", method(record)?),
        ("rates", clients(both, Some(&specified))?),
        ("client-rates", clients(both, None)?),
        ("call-rates", calls(record)),
    ])
}

pub fn binary_blocks(record: &Record, both: &Clients) -> Result<Blocks> {
    Ok(vec![
        ("binary-gas", gas(&Vec::from_iter(&record.prices))),
        ("binary-method", method(record)?),
        ("binary-client-rates", clients(both, None)?),
        ("opcode-rates", opcode(record, both)),
    ])
}

fn opcode(record: &Record, both: &Clients) -> String {
    let rows = record.opcode.iter().map(|one| {
        let block = both.blocks.iter().find(|block| block.call == one.client);
        let time = format!("{:.1}", one.nanoseconds);
        vec![
            one.client.clone(),
            time,
            one.gas_asked.to_string(),
            block.map(rate).unwrap_or_default(),
        ]
    });
    let figures = ["Nanoseconds", "Gas that the method asks", "Block, Mgas/s (times ecrecover)"];
    table(&["One `MULFIELD`"], &figures, rows)
}

fn rate(block: &Block) -> String {
    format!("{} ({:.1})", whole(block.mgas_per_second), block.times_ecrecover)
}

fn gas(groups: &[&Group]) -> String {
    let degrees: BTreeSet<_> = groups.iter().map(|group| group.degree).collect();
    let cell = |group: &&&Group| {
        let last = group.gas.iter().rposition(|&term| term != 0.0);
        join(&group.gas[..last.map_or(0, |last| last + 1)], " / ")
    };
    let rows = group_by(groups, |group| (&group.operation, &group.flags)).into_iter().map(|call| {
        let of = |&k: &usize| call.iter().find(|group| group.degree == k).map(cell);
        let words = [format!("`{}`", call[0].operation), join(&call[0].flags, ", ")];
        words.into_iter().chain(degrees.iter().map(|k| of(k).unwrap_or_default())).collect()
    });
    let figures: Vec<_> = degrees.iter().map(|k| format!("k = {k}")).collect();
    table(&["Operation", "Flags"], &figures, rows)
}

fn method(record: &Record) -> Result<String> {
    let mut errors: Vec<_> =
        record.prices.iter().flat_map(|g| [g.rust.error, g.go.error]).collect();
    errors.sort_by(f64::total_cmp);
    let worst = 100.0 * errors.last().context("the record has no prices")?;
    Ok(format!(
        "The margin is {}. Rust ran on {}, and Go was {}. The root mean square of a fit's relative \
         errors is {:.0}% at the median and {worst:.0}% at worst.",
        record.margin,
        record.machine.cpu,
        record.machine.go,
        100.0 * errors[errors.len() / 2],
    ))
}

fn whole(rate: f64) -> String {
    grouped(rate.round_ties_even() as u64)
}

fn calls(record: &Record) -> String {
    let rates = record.rates.iter().filter(|rates| rates.prices == "derived");
    let rows =
        rates.map(|one| vec![format!("`{}`", one.operation), whole(one.rust), whole(one.go)]);
    table(&["Slowest call, Mgas/s"], &["Portable Rust", "Go"], rows)
}

/// The blocks of these operations and of ecrecover, or all blocks, in both clients.
fn clients(both: &Clients, only: Option<&[&Group]>) -> Result<String> {
    let shown = |block: &&Block| {
        let listed = |groups: &[&Group]| groups.iter().any(|one| one.operation == block.operation);
        block.operation == "ecrecover" || only.is_none_or(listed)
    };
    let row = |theirs: &Block| {
        let is_peer = theirs.prices == "ethereum";
        let same = |ours: &&Block| {
            (&ours.prices, &ours.operation) == (&theirs.prices, &theirs.operation)
                && (!is_peer || ours.call == theirs.call)
        };
        let ours = both.blocks.iter().find(same).context("only geth has a block")?;
        let name = match is_peer {
            true => format!("{}, {}", theirs.operation, theirs.call),
            false => format!("`{}`", theirs.operation),
        };
        Ok(vec![name, rate(ours), rate(theirs)])
    };
    let rows: Vec<_> = both.geth.blocks.iter().filter(shown).map(row).collect::<Result<_>>()?;
    Ok(format!(
        "{}\n\nA block has {} gas. The processor was {}, and the second client {}.",
        table(&["Worst block, Mgas/s (times ecrecover)"], &["revm", "go-ethereum"], rows),
        grouped(both.block_gas),
        both.machine.cpu,
        both.geth.client,
    ))
}
