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
        ("rates", clients(both, &specified)?),
    ])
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

/// The blocks of these operations and of ecrecover, in both clients.
fn clients(both: &Clients, listed: &[&Group]) -> Result<String> {
    let shown = |block: &&Block| {
        block.operation == "ecrecover" || listed.iter().any(|one| one.operation == block.operation)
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
        let cell =
            |one: &Block| format!("{} ({:.1})", whole(one.mgas_per_second), one.times_ecrecover);
        Ok(vec![name, cell(ours), cell(theirs)])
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
