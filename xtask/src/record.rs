//! The recorded runs of `extfield price`, from which the built-in prices come.

use anyhow::{Context, Result};
use extfield_precompiles::{Field, Operation, PrecompileSet, Price};
use serde::Deserialize;

use crate::checkout::Checkout;

pub const RECORD: &str = "eip/pricing.json";
/// The binary fields are no part of the draft, and their run also holds go-ethereum's blocks.
pub const BINARY_RECORD: &str = "eip/binary/pricing.json";
pub const CLIENTS: &str = "experiments/geth-pricing.json";
pub const SET: &str = "precompiles/sets/all.toml";

#[derive(Deserialize)]
pub struct Record {
    pub machine: Machine,
    pub margin: f64,
    pub block_gas: u64,
    pub prices: Vec<Group>,
    pub rates: Vec<Rates>,
    #[serde(default)]
    pub opcode: Vec<OpcodeTiming>,
}

#[derive(Deserialize)]
pub struct OpcodeTiming {
    pub client: String,
    pub nanoseconds: f64,
    pub gas_asked: f64,
}

/// The recorded test of those prices, with whole blocks in both clients.
#[derive(Deserialize)]
pub struct Clients {
    pub machine: Processor,
    pub block_gas: u64,
    pub blocks: Vec<Block>,
    pub geth: Geth,
}

#[derive(Deserialize)]
pub struct Processor {
    pub cpu: String,
}

#[derive(Deserialize)]
pub struct Geth {
    pub client: String,
    pub blocks: Vec<Block>,
}

impl Clients {
    pub fn read(checkout: &Checkout, path: &'static str) -> Result<Self> {
        serde_json::from_str(&checkout.read(path)?).context(path)
    }
}

#[derive(Deserialize)]
pub struct Machine {
    pub cpu: String,
    pub go: String,
}

/// The price of one operation, with some flags, in the fields of one degree.
#[derive(Deserialize)]
pub struct Group {
    pub operation: String,
    pub flags: Vec<u32>,
    pub degree: usize,
    pub gas: [f64; 4],
    pub rust: Fit,
    pub go: Fit,
}

#[derive(Deserialize)]
pub struct Fit {
    pub error: f64,
}

#[derive(Deserialize)]
pub struct Rates {
    pub prices: String,
    pub operation: String,
    pub rust: f64,
    pub go: f64,
}

#[derive(Deserialize)]
pub struct Block {
    pub prices: String,
    pub operation: String,
    pub call: String,
    pub mgas_per_second: f64,
    pub times_ecrecover: f64,
}

impl Record {
    pub fn read(checkout: &Checkout, path: &'static str) -> Result<Self> {
        serde_json::from_str(&checkout.read(path)?).context(path)
    }

    pub fn price(&self, operation: Operation, flags: u32, field: Field) -> Option<Price> {
        let group = self.prices.iter().find(|group| {
            (&*group.operation, group.degree) == (operation.name(), field.degree())
                && group.flags.contains(&flags)
        })?;
        Some(Price::from_milligas(group.gas.map(|term| (1000.0 * term) as u64)))
    }

    /// The groups of a set's operations.
    pub fn of(&self, set: &PrecompileSet) -> Vec<&Group> {
        let names: Vec<_> = set.operations().map(Operation::name).collect();
        self.prices.iter().filter(|group| names.contains(&&*group.operation)).collect()
    }

    /// Writes the `all` set under the heading that its file has, and returns it.
    pub fn write_set(&self, binary: &Self, checkout: &mut Checkout) -> Result<PrecompileSet> {
        let mut set = PrecompileSet::none();
        for (operation, flags, field, _) in PrecompileSet::free().entries() {
            let record = if field.is_binary() { binary } else { self };
            let price = record.price(operation, flags, field).with_context(|| {
                format!("{operation} has no price in {field}; run `cargo xtask price` on an idle machine")
            })?;
            set.insert(operation, flags, field, price)?;
        }
        let old = checkout.read(SET)?;
        let heading: String =
            old.split_inclusive('\n').take_while(|l| l.starts_with('#')).collect();
        checkout.write(SET, &(heading + &set.to_toml()))?;
        Ok(set)
    }
}
