//! Times both clients, and enters the prices in the record.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use extfield_experiments::price::{GoTimings, Options, Pricing};
use extfield_precompiles::{Operation, PrecompileSet};
use serde_json::Value;

use crate::checkout::Checkout;
use crate::items::join;
use crate::record::{RECORD, Record, SET};

/// Runs of the Go benchmark. Of each call's timings the shortest counts.
const GO_PASSES: usize = 5;

/// Prices what has no price, and changes no other. With `all`, replaces the whole record.
pub fn price(checkout: &mut Checkout, all: bool) -> Result<()> {
    let mut options = Options::default();
    if !all {
        let record = Record::read(checkout)?;
        let free = PrecompileSet::free();
        let unpriced = free.entries().filter(|e| record.price(e.0, e.1, e.2).is_none());
        options.operations = unpriced.map(|entry| entry.0).collect();
        options.operations.dedup();
        (options.margin, options.block_gas) = (record.margin, record.block_gas);
    }
    if options.operations.is_empty() {
        eprintln!("every call has a price; --all times them again");
        return Ok(());
    }
    options.go = Some(time_go(checkout, &options.operations)?);
    eprintln!("timing Rust");
    let pricing = Pricing::measure(&options, &|_, _| ())?;
    let slow = pricing.slower_than_ecrecover();
    ensure!(slow.is_empty(), "blocks of {} are slower than ecrecover's", join(slow, ", "));

    let mut record = serde_json::to_value(&pricing)?;
    if all {
        checkout.write(SET, &pricing.to_toml())?;
    } else {
        record = extend(serde_json::from_str(&checkout.read(RECORD)?)?, &record);
    }
    checkout.write(RECORD, &format!("{record:#}\n"))
}

fn time_go(checkout: &Checkout, operations: &[Operation]) -> Result<GoTimings> {
    let (filter, mut printed) = (format!("Call/^({})$", join(operations, "|")), String::new());
    for pass in 1..=GO_PASSES {
        eprintln!("timing Go: pass {pass} of {GO_PASSES}");
        let output = Command::new("go")
            .current_dir(checkout.root.join("eip/go"))
            .args(["test", "-run", "^$", "-bench", &filter, "-benchtime", "5ms", "-cpu", "1"])
            .stderr(Stdio::inherit())
            .output()
            .context("cannot run `go`, which times the second client")?;
        let text = String::from_utf8_lossy(&output.stdout);
        ensure!(output.status.success(), "the Go benchmark failed:\n{text}");
        printed += &text;
    }
    Ok(GoTimings::parse(&printed)?)
}

/// The `old` record, with the rows of the `new` one that it has nothing for.
fn extend(mut old: Value, new: &Value) -> Value {
    let tables: [(_, &[_]); 3] = [
        ("prices", &["operation", "flags", "degree"]),
        ("rates", &["prices", "operation"]),
        ("blocks", &["prices", "operation"]),
    ];
    for (table, keys) in tables {
        let Some(rows) = old[table].as_array_mut() else { continue };
        for row in new[table].as_array().into_iter().flatten() {
            if !rows.iter().any(|known| keys.iter().all(|&key| known[key] == row[key])) {
                rows.push(row.clone());
            }
        }
    }
    old
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_new_degree_changes_no_recorded_price() {
        let mac =
            |degree, gas| json!({ "operation": "MAC", "flags": [0], "degree": degree, "gas": gas });
        let new = json!({ "prices": [mac(3, 30), mac(4, 41)] });
        let merged = extend(json!({ "prices": [mac(4, 40)] }), &new);
        assert_eq!(merged["prices"], json!([mac(4, 40), mac(3, 30)]));
    }
}
