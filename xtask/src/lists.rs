//! The operations, fields and forks, carried from their Rust tables to other languages and the docs.
//!
//! Only lists are written. Each client's arithmetic is its own, as their agreement is evidence.

mod go;
mod manual;
mod names;
mod python;
mod stand_in;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use extfield_precompiles::vectors::{self, Vector};
use extfield_precompiles::{Field, Operation, PrecompileSet};

use crate::checkout::Checkout;
use crate::items::join;
use crate::record::Record;

/// Writes what needs no price.
pub fn write(checkout: &mut Checkout) -> Result<()> {
    checkout
        .fill(&[go::blocks(), python::blocks(), stand_in::blocks(), manual::blocks()].concat())?;
    stand_in::compile(checkout)
}

/// Writes both clients' prices, and the vectors of the draft and of the binary fields.
pub fn write_priced(checkout: &mut Checkout, record: &Record) -> Result<()> {
    check_draft(&checkout.read("EIP-draft.md")?)?;
    let draft = record.of(&PrecompileSet::minimal());
    checkout.fill(&vec![go::prices(&draft), python::prices(&draft)])?;

    write_vectors(checkout, "eip/vectors", vectors::generate(&PrecompileSet::minimal()))?;
    // The largest calls make long files, and are slow in the Python reference.
    let mut binary = vectors::generate(&PrecompileSet::all().in_fields(Field::BINARY));
    binary.retain(|name, _| !name.starts_with("worst-"));
    write_vectors(checkout, "eip/binary/vectors", binary)
}

fn write_vectors(
    checkout: &mut Checkout,
    folder: &str,
    files: BTreeMap<String, Vec<Vector>>,
) -> Result<()> {
    let mut unwanted = checkout.files(folder)?;
    for (name, cases) in files {
        let name = format!("{folder}/{name}");
        checkout.write(&name, &vectors::to_json(&cases))?;
        unwanted.retain(|other| *other != name);
    }
    unwanted.retain(|name| name.ends_with(".json"));
    unwanted.iter().try_for_each(|name| checkout.remove(name))
}

/// The draft's sections are prose, so they can only be counted.
fn check_draft(draft: &str) -> Result<()> {
    let headings = draft.lines().filter_map(|line| line.strip_prefix("#### `EXT")?.split_once('_'));
    let described: BTreeSet<_> = headings.map(|(_, name)| name.trim_end_matches('`')).collect();
    let specified: BTreeSet<_> =
        PrecompileSet::minimal().operations().map(Operation::name).collect();
    let differing = join(described.symmetric_difference(&specified), ", ");
    ensure!(
        differing.is_empty(),
        "the draft's sections and the `minimal` set differ in {differing}"
    );
    Ok(())
}
