//! A set as a TOML file.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::Deserialize;

use super::table::PrecompileSet;
use crate::field::Field;
use crate::operation::Operation;
use crate::price::Price;

const VERSION: u32 = 1;
/// The `all` set takes about 20 kB.
const MAX_BYTES: usize = 1 << 20;
/// No block holds this much gas, and an f64 still resolves its thousandths.
const MAX_TERM: f64 = 1e12;
const TERMS: [&str; 4] = ["base", "item", "row", "cell"];

/// Why a set cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetError {
    /// The text is not a set in TOML.
    #[error("{0}")]
    Syntax(String),
    /// The file is of another version of the format.
    #[error("the set has version {0}, and this program reads version {VERSION}")]
    Version(u32),
    /// The text is longer than any real set.
    #[error("the set is larger than the limit of {MAX_BYTES} bytes")]
    TooLarge,
    /// A `[[price]]` table is wrong.
    #[error("[[price]] number {number}: {fault}")]
    Price {
        /// Its position in the file, from 1.
        number: usize,
        /// What is wrong.
        fault: String,
    },
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    mulfield: bool,
    #[serde(default)]
    price: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    operation: String,
    fields: Option<Vec<String>>,
    flags: Option<Vec<u32>>,
    base: Option<f64>,
    item: Option<f64>,
    row: Option<f64>,
    cell: Option<f64>,
}

impl Entry {
    fn price(&self) -> Result<Price, String> {
        let given = [self.base, self.item, self.row, self.cell];
        if given.iter().all(Option::is_none) {
            return Err("it has no price; write `base = 0` for a free operation".into());
        }
        let mut terms = [0; 4];
        for ((term, gas), name) in terms.iter_mut().zip(given).zip(TERMS) {
            let gas = gas.unwrap_or(0.0);
            *term = (gas * 1000.0 + 0.5) as u64;
            if !(0.0..=MAX_TERM).contains(&gas) || *term as f64 / 1000.0 != gas {
                return Err(format!(
                    "`{name}` is {gas}; give gas from 0 to {MAX_TERM:e}, with at most three decimals"
                ));
            }
        }
        Ok(Price::from_milligas(terms))
    }

    fn add_to(&self, set: &mut PrecompileSet) -> Result<(), String> {
        let operation = self.operation.parse::<Operation>().map_err(|error| error.to_string())?;
        let fields: Vec<Field> = match &self.fields {
            Some(names) => names
                .iter()
                .map(|name| name.parse::<Field>().map_err(|error| error.to_string()))
                .collect::<Result<_, _>>()?,
            // A file that names no field is to mean the same in every release.
            None => {
                Field::PRIME.iter().copied().filter(|&f| operation.address(f).is_some()).collect()
            }
        };
        let price = self.price()?;
        if (self.row.is_some() || self.cell.is_some()) && !operation.has_rows() {
            return Err(format!("{operation} has no rows; price it with `base` and `item`"));
        }
        for field in fields {
            let valid = operation.flags().iter().copied().filter(|&f| operation.takes(f, field));
            for flags in self.flags.clone().unwrap_or_else(|| valid.collect()) {
                let call = || format!("{operation} with flags {flags} in {field}");
                match set.insert(operation, flags, field, price) {
                    Ok(None) => {}
                    Ok(Some(_)) => return Err(format!("{} already has a price", call())),
                    Err(error) => return Err(format!("{}: {error}", call())),
                }
            }
        }
        Ok(())
    }
}

impl PrecompileSet {
    /// Reads a set from TOML.
    pub fn from_toml(text: &str) -> Result<Self, SetError> {
        if text.len() > MAX_BYTES {
            return Err(SetError::TooLarge);
        }
        let syntax = |error: toml::de::Error| SetError::Syntax(error.to_string().trim_end().into());
        let Versioned { version } = toml::from_str(text).map_err(syntax)?;
        if version != VERSION {
            return Err(SetError::Version(version));
        }
        let file: File = toml::from_str(text).map_err(syntax)?;
        let mut set = if file.mulfield { Self::none().with_mulfield() } else { Self::none() };
        for (entry, number) in file.price.iter().zip(1..) {
            entry.add_to(&mut set).map_err(|fault| SetError::Price { number, fault })?;
        }
        Ok(set)
    }

    /// Writes the set as TOML, with one table for the fields and flags that share a price.
    pub fn to_toml(&self) -> String {
        let mut text = format!("version = {VERSION}\n");
        if self.has_mulfield() {
            text += "mulfield = true\n";
        }
        for (operation, flags, fields, price) in self.groups() {
            let fields: Vec<&str> = fields.iter().map(|field| field.name()).collect();
            text += &format!("\n[[price]]\noperation = \"{operation}\"\nfields = {fields:?}\n");
            if operation.flags().len() > 1 {
                text += &format!("flags = {flags:?}\n");
            }
            for (name, term) in TERMS.into_iter().zip(price.milligas()) {
                if term != 0 || name == "base" {
                    text += &format!("{name} = {}\n", term as f64 / 1000.0);
                }
            }
        }
        text
    }

    /// The entries, with those that differ only in field, then only in flags, merged.
    #[doc(hidden)]
    pub fn groups(&self) -> Vec<(Operation, Vec<u32>, Vec<Field>, Price)> {
        let mut by_field: Vec<(Operation, u32, Vec<Field>, Price)> = Vec::new();
        for (operation, flags, field, price) in self.entries() {
            match by_field.iter_mut().find(|g| (g.0, g.1, g.3) == (operation, flags, price)) {
                Some(group) => group.2.push(field),
                None => by_field.push((operation, flags, alloc::vec![field], price)),
            }
        }
        let mut groups: Vec<(Operation, Vec<u32>, Vec<Field>, Price)> = Vec::new();
        for (operation, flags, fields, price) in by_field {
            match groups.iter_mut().find(|g| (g.0, &g.2, g.3) == (operation, &fields, price)) {
                Some(group) => group.1.push(flags),
                None => groups.push((operation, alloc::vec![flags], fields, price)),
            }
        }
        groups
    }
}
