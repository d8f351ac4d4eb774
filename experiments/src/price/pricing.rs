//! A pricing, and the run that makes it.

use extfield_measure::distinct;
use extfield_precompiles::{Backend, PrecompileSet};
use serde::Serialize;

use super::blocks::{self, Block};
use super::geth;
use super::go::GoTimings;
use super::opcode;
use super::options::Options;
use super::schedule::{self, Group, Rates};
use super::timing::{self, Listener};
use crate::Error;

/// A gas schedule with the measurements behind it.
#[derive(Debug, Serialize)]
pub struct Pricing {
    pub(super) version: u32,
    pub(super) machine: Machine,
    pub(super) margin: f64,
    pub(super) block_gas: u64,
    /// Empty when given prices were tested.
    pub(super) prices: Vec<Group>,
    pub(super) rates: Vec<Rates>,
    pub(super) blocks: Vec<Block>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) geth: Option<geth::Imports>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) opcode: Option<Vec<opcode::Timing>>,
    #[serde(skip)]
    pub(super) set: PrecompileSet,
}

#[derive(Debug, Serialize)]
pub(super) struct Machine {
    pub(super) cpu: String,
    /// Vector extensions enabled at compile time. A price should come from a build with none.
    pub(super) target_features: Vec<&'static str>,
    /// What the node runs on this CPU.
    pub(super) vector_path: String,
    pub(super) go: Option<String>,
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
            return Err(Error::input("--margin must be from 1 to 100"));
        }
        if !(1_000_000..=1_000_000_000).contains(&options.block_gas) {
            return Err(Error::input("--block-gas must be from 1,000,000 to 1,000,000,000"));
        }
        let timed = options.timed();
        if timed.entries().next().is_none() && !options.mulfield {
            return Err(Error::input(
                "nothing to time: the set has none of the chosen operations in the chosen fields",
            ));
        }
        let go = options.go.as_ref().map(|go| go.covering(&timed)).transpose()?;
        options.geth.as_deref().map(geth::check).transpose()?;
        let passes = options.passes.max(1);
        let (portable, vector) = timing::measure(&timed, passes, progress)?;
        let go_product = options.go.as_ref().and_then(GoTimings::mulfield);
        let opcode = options.mulfield.then(|| opcode::measure(go_product, options.margin, passes));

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
            opcode,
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
        distinct(slow.map(|block| block.operation))
    }
}
