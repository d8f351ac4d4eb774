//! Where a verifier's field arithmetic runs.

use alloy_primitives::{Address, U160};
use extfield_precompiles::{Field, Operation, PrecompileSet};

use crate::Error;

/// A named set of precompiles: the verifier may call them, and its node registers no others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arithmetic {
    pub(crate) name: String,
    pub(crate) set: PrecompileSet,
}

impl Arithmetic {
    pub(crate) const SOFTWARE: &str = "software";
    pub(crate) const PUBLISHED: &str = "published-set";
    pub(crate) const PRECOMPILES: &str = "precompiles";

    /// No precompiles, as on a stock chain.
    pub fn software() -> Self {
        Self { name: Self::SOFTWARE.to_owned(), set: PrecompileSet::none() }
    }

    /// The published operations at their published prices.
    pub fn published_set() -> Self {
        Self { name: Self::PUBLISHED.to_owned(), set: PrecompileSet::published() }
    }

    /// What the EIP draft specifies.
    pub fn precompiles() -> Self {
        Self { name: Self::PRECOMPILES.to_owned(), set: PrecompileSet::minimal() }
    }

    /// `software`, `published-set`, `precompiles`, or the name or file of a precompile set.
    pub fn load(name_or_path: &str) -> Result<Self, Error> {
        Ok(match name_or_path {
            Self::SOFTWARE => Self::software(),
            Self::PUBLISHED => Self::published_set(),
            Self::PRECOMPILES => Self::precompiles(),
            other => {
                crate::input::note(other);
                let set = PrecompileSet::load(other).map_err(|error| {
                    Error::Input(format!(
                        "arithmetic is software, published-set, precompiles or a set: {error}"
                    ))
                })?;
                Self { name: other.to_owned(), set }
            }
        })
    }

    /// What it was asked for by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its precompiles.
    pub fn set(&self) -> &PrecompileSet {
        &self.set
    }
}

/// Which of our operations the precompile at `address` is, if any.
pub(crate) fn operation_at(address: Address) -> Option<(Operation, Option<Field>)> {
    Operation::at(u16::from_be_bytes([address[18], address[19]]))
}

/// The name of our precompile at `address`, or the short address of another.
pub(crate) fn precompile_name(address: Address) -> String {
    match operation_at(address) {
        Some((operation, Some(field))) => operation.precompile_name(field),
        Some((operation, None)) => format!("EXTFIELD_{operation}"),
        None => format!("(precompile {:#x})", U160::from_be_slice(address.as_slice())),
    }
}
