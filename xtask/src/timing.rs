//! Times both clients, and enters the prices in the record.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use extfield_experiments::price::{GoTimings, Options, Pricing};
use extfield_precompiles::{Field, PrecompileSet};
use serde_json::Value;

use crate::checkout::Checkout;
use crate::items::join;
use crate::record::{BINARY_RECORD, RECORD, Record, SET};

/// Runs of the Go benchmark. Of each call's timings the shortest counts.
const GO_PASSES: usize = 5;

/// Prices what has no price, and changes no other. With `all`, or where a record is missing, makes
/// the whole record anew.
pub fn price(checkout: &mut Checkout, all: bool, geth: Option<&Path>) -> Result<()> {
    let mut plans = Vec::new();
    for (path, fields) in [(RECORD, Field::PRIME), (BINARY_RECORD, Field::BINARY)] {
        let anew = all || !checkout.root.join(path).exists();
        let mut options = Options { fields: fields.to_vec(), ..Options::default() };
        if !anew {
            let record = Record::read(checkout, path)?;
            let free = PrecompileSet::free().in_fields(fields);
            let unpriced = free.entries().filter(|e| record.price(e.0, e.1, e.2).is_none());
            options.operations = unpriced.map(|entry| entry.0).collect();
            options.operations.dedup();
            (options.margin, options.block_gas) = (record.margin, record.block_gas);
        } else if path == BINARY_RECORD {
            let missing =
                "the record of the binary fields needs --geth; `go build` in geth/ makes it";
            (options.mulfield, options.geth) = (true, Some(geth.context(missing)?.into()));
        }
        if !options.operations.is_empty() {
            plans.push((path, anew, options));
        }
    }
    if plans.is_empty() {
        eprintln!("every call has a price; --all times them again");
    }
    plans.into_iter().try_for_each(|(path, anew, options)| enter(checkout, path, anew, options))
}

fn enter(checkout: &mut Checkout, path: &str, anew: bool, mut options: Options) -> Result<()> {
    options.go = Some(time_go(checkout, &options)?);
    eprintln!("timing Rust");
    let pricing = Pricing::measure(&options, &|_, _| ())?;
    let slow = pricing.slower_than_ecrecover();
    ensure!(slow.is_empty(), "blocks of {} are slower than ecrecover's", join(slow, ", "));

    let mut record = serde_json::to_value(&pricing)?;
    if !anew {
        record = extend(serde_json::from_str(&checkout.read(path)?)?, &record);
    } else if path == RECORD {
        checkout.write(SET, &pricing.to_toml())?;
    }
    checkout.write(path, &format!("{record:#}\n"))
}

fn time_go(checkout: &Checkout, options: &Options) -> Result<GoTimings> {
    let (operations, fields) = (join(&options.operations, "|"), join(&options.fields, "|"));
    let (filter, mut printed) =
        (format!("Mulfield|Call/^({operations})$/^({fields})$"), String::new());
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
