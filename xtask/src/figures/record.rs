//! Prices and rates, from the recorded run.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use crate::checkout::Blocks;
use crate::markdown::{grouped, table};
use crate::record::{Group, Record};
use crate::{group_by, join};

pub fn blocks(record: &Record) -> Result<Blocks> {
    let (specified, all) = (record.specified(), Vec::from_iter(&record.prices));
    Ok(vec![
        ("gas", gas(&specified)),
        ("method", method(record)?),
        ("rates", rates(record, "derived", &specified)),
        ("all-rates", rates(record, "derived", &all)),
        ("published-rates", rates(record, "published", &all)),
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
         errors is {:.0}% at the median and {worst:.0}% at worst. A block has {} gas.",
        record.margin,
        record.machine.cpu,
        record.machine.go,
        100.0 * errors[errors.len() / 2],
        grouped(record.block_gas),
    ))
}

/// The operations of `groups` at the named `prices`, then Ethereum's own.
fn rates(record: &Record, prices: &'static str, groups: &[&Group]) -> String {
    let whole = |rate: f64| grouped(rate.round_ties_even() as u64);
    let blocks = |prices: &'static str| record.blocks.iter().filter(move |b| b.prices == prices);
    let ours = blocks(prices).filter_map(|block| {
        let name = &block.operation;
        groups.iter().find(|group| group.operation == *name)?;
        let call = record.rates.iter().find(|r| r.prices == prices && r.operation == *name)?;
        Some((block, [format!("`{name}`"), whole(call.rust), whole(call.go)]))
    });
    let peers = blocks("ethereum").map(|block| {
        (block, [format!("{}, {}", block.operation, block.call), String::new(), String::new()])
    });
    let rows = ours.chain(peers).map(|(block, cells)| {
        let speed = [whole(block.mgas_per_second), format!("{:.1}", block.times_ecrecover)];
        cells.into_iter().chain(speed).collect()
    });
    let figures =
        ["Portable Rust, Mgas/s", "Go, Mgas/s", "Block, Mgas/s", "Block, times ecrecover"];
    table(&["Operation"], &figures, rows)
}
