//! Prices from timings, and blocks that put them to the test.

mod blocks;
mod fit;
mod geth;
mod go;
mod schedule;
mod tables;
mod timing;

use std::path::PathBuf;

use extfield_precompiles::{Backend, Operation, PrecompileSet};
use serde::Serialize;

use self::blocks::Block;
pub use self::go::GoTimings;
use self::schedule::{Group, Rates};
use crate::Error;

/// The rate that the slowest client must reach (EIP-7904): 100 Mgas/s.
const GAS_PER_NANOSECOND: f64 = 0.1;

/// Takes the name of a stage and the fraction of it that is done.
type Listener<'a> = &'a dyn Fn(&'static str, f64);

/// What to price, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The operations to time.
    pub operations: Vec<Operation>,
    /// The second client's timings.
    pub go: Option<GoTimings>,
    /// The factor between a call's price and its fitted time at 100 Mgas/s.
    pub margin: f64,
    /// How often each call is timed. The shortest time counts.
    pub passes: u32,
    /// The gas of each block.
    pub block_gas: u64,
    /// Prices to test in place of the derived ones.
    pub check: Option<PrecompileSet>,
    /// The program `extfield-geth`, which then imports the blocks too.
    pub geth: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        let operations = Operation::ALL.to_vec();
        Self {
            operations,
            go: None,
            margin: 2.0,
            passes: 15,
            block_gas: 60_000_000,
            check: None,
            geth: None,
        }
    }
}

/// A gas schedule with the measurements behind it.
#[derive(Debug, Serialize)]
pub struct Pricing {
    version: u32,
    machine: Machine,
    margin: f64,
    block_gas: u64,
    /// Empty when given prices were tested.
    prices: Vec<Group>,
    rates: Vec<Rates>,
    blocks: Vec<Block>,
    #[serde(skip_serializing_if = "Option::is_none")]
    geth: Option<geth::Imports>,
    #[serde(skip)]
    set: PrecompileSet,
}

#[derive(Debug, Serialize)]
struct Machine {
    cpu: String,
    /// Vector extensions enabled at compile time. A price should come from a build with none.
    target_features: Vec<&'static str>,
    /// What the node runs on this CPU.
    vector_path: String,
    go: Option<String>,
}

impl Machine {
    fn this(go: Option<&GoTimings>) -> Self {
        let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        let features = [
            ("avx2", cfg!(target_feature = "avx2")),
            ("avx512f", cfg!(target_feature = "avx512f")),
            ("bmi2", cfg!(target_feature = "bmi2")),
        ];
        Self {
            cpu: model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned(),
            target_features: features.iter().filter(|f| f.1).map(|f| f.0).collect(),
            vector_path: format!("{:?}", Backend::available().last().unwrap_or(Backend::Portable)),
            go: go.map(GoTimings::origin),
        }
    }
}

impl Pricing {
    /// Times the operations, derives their prices, and fills blocks with their worst calls.
    pub fn measure(options: &Options, progress: Listener<'_>) -> Result<Self, Error> {
        if !(1.0..=100.0).contains(&options.margin) {
            return Err(Error::input("the margin must be from 1 to 100"));
        }
        if !(1_000_000..=1_000_000_000).contains(&options.block_gas) {
            return Err(Error::input("a block must have from 1,000,000 to 1,000,000,000 gas"));
        }
        let wanted = |operation: &Operation| {
            options.operations.contains(operation)
                && options
                    .check
                    .as_ref()
                    .is_none_or(|set| set.operations().any(|o| o == *operation))
        };
        let operations: Vec<_> = Operation::ALL.iter().copied().filter(wanted).collect();
        if operations.is_empty() {
            return Err(Error::input("there is no operation to time"));
        }
        let go = options.go.as_ref().map(|go| go.covering(&operations)).transpose()?;
        options.geth.as_deref().map(geth::check).transpose()?;
        let (portable, vector) = timing::measure(&operations, options.passes.max(1), progress)?;

        let (prices, set) = match &options.check {
            Some(set) => (Vec::new(), set.clone()),
            None => schedule::derive(&portable, go.as_deref(), options.margin),
        };
        let published = PrecompileSet::published();
        let sets = [
            (if options.check.is_some() { "given" } else { "derived" }, &set),
            ("published", &published),
        ];
        let rates = schedule::rates(&sets, &portable, go.as_deref(), &vector);
        let blocks = blocks::measure(&sets, &vector, options, progress)?;
        let timings = Vec::from_iter([&portable[..], &vector].into_iter().chain(go.as_deref()));
        let import = |program| geth::measure(program, sets[0], &timings, options, progress);
        let geth = options.geth.as_deref().map(import).transpose()?;
        let (machine, margin) = (Machine::this(options.go.as_ref()), options.margin);
        Ok(Self {
            version: 1,
            machine,
            margin,
            block_gas: options.block_gas,
            prices,
            rates,
            blocks,
            geth,
            set,
        })
    }

    /// The priced set.
    pub fn set(&self) -> &PrecompileSet {
        &self.set
    }

    /// The operations whose blocks are slower per gas than one of ecrecover calls, in either client.
    pub fn slower_than_ecrecover(&self) -> Vec<&str> {
        let ours = |block: &&Block| matches!(block.prices, "derived" | "given");
        let blocks = self.blocks.iter().chain(self.geth.iter().flat_map(|geth| &geth.blocks));
        let slow = blocks.filter(ours).filter(|block| block.times_ecrecover < 1.0);
        crate::distinct(slow.map(|block| block.operation))
    }

    /// The set as a file, with the machine and the fit's error in its heading.
    pub fn to_toml(&self) -> String {
        let comment: String = self
            .method()
            .iter()
            .map(|line| format!("# {}\n", line.replace(char::is_control, " ")))
            .collect();
        format!("# Written by `extfield price`.\n{comment}{}", self.set.to_toml())
    }
}
