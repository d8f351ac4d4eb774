//! The forks that the node can run.

use std::fmt;
use std::str::FromStr;

use revm::primitives::hardfork::SpecId;
use serde::{Deserialize, Serialize};

/// A set of Ethereum's execution rules, active from genesis.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Hardfork {
    /// The last fork without a calldata floor.
    Cancun,
    /// Adds the calldata floor and EIP-7702.
    Prague,
    /// Caps a transaction at 2^24 gas.
    #[default]
    Osaka,
    /// Raises the floor and the code limit, and charges state gas.
    Amsterdam,
}

impl Hardfork {
    /// Every fork, oldest first.
    pub const ALL: &[Self] = &[Self::Cancun, Self::Prague, Self::Osaka, Self::Amsterdam];

    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Cancun => "cancun",
            Self::Prague => "prague",
            Self::Osaka => "osaka",
            Self::Amsterdam => "amsterdam",
        }
    }

    /// revm's name for the fork.
    #[doc(hidden)]
    pub const fn spec_id(self) -> SpecId {
        match self {
            Self::Cancun => SpecId::CANCUN,
            Self::Prague => SpecId::PRAGUE,
            Self::Osaka => SpecId::OSAKA,
            Self::Amsterdam => SpecId::AMSTERDAM,
        }
    }
}

impl fmt::Display for Hardfork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no [`Hardfork`].
#[derive(Debug, thiserror::Error)]
#[error("unknown hardfork `{0}`; choose cancun, prague, osaka or amsterdam")]
pub struct UnknownHardfork(String);

impl FromStr for Hardfork {
    type Err = UnknownHardfork;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let fork = Self::ALL.iter().find(|fork| fork.name().eq_ignore_ascii_case(name));
        fork.copied().ok_or_else(|| UnknownHardfork(name.to_owned()))
    }
}
