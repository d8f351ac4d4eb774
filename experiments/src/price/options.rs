//! What a pricing is asked for.

use std::path::PathBuf;

use extfield_precompiles::{Field, Operation, PrecompileSet};

use super::go::GoTimings;

/// What to price, and how.
#[derive(Clone, Debug)]
pub struct Options {
    /// The operations to time.
    pub operations: Vec<Operation>,
    /// The fields to time them in.
    pub fields: Vec<Field>,
    /// Whether to time the opcode `MULFIELD` too.
    pub mulfield: bool,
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
            fields: Field::ALL.to_vec(),
            mulfield: false,
            go: None,
            margin: 2.0,
            passes: 15,
            block_gas: 60_000_000,
            check: None,
            geth: None,
        }
    }
}

impl Options {
    /// The calls to time, for no gas. A test of given prices leaves out what they do not serve.
    pub(super) fn timed(&self) -> PrecompileSet {
        let served = self.check.clone().unwrap_or_else(PrecompileSet::free).in_fields(&self.fields);
        let chosen = |set: PrecompileSet, &operation| set.with(operation, &served);
        self.operations.iter().fold(PrecompileSet::none(), chosen).scaled(0)
    }
}
