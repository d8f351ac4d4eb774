//! The table of forks that the node can run.

use std::fmt;
use std::str::FromStr;

use alloy_eips::eip7840::BlobParams;
use alloy_hardforks::EthereumHardfork;
use revm::primitives::hardfork::SpecId;
use serde::{Deserialize, Serialize};

/// Declares the forks, oldest first. A row gives the name, revm's spec, the block executor's fork,
/// the block gas limit, mainnet's last blob schedule under it, and the fork under whose name its bills are reported.
macro_rules! forks {
    ($($(#[$meta:meta])* $variant:ident = $name:literal, $spec:ident, $executor:ident, $gas_limit:literal, $blobs:ident, $reported_as:ident;)*) => {
        /// A set of Ethereum's execution rules, active from genesis.
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        #[non_exhaustive]
        pub enum Hardfork {
            $($(#[$meta])* #[serde(rename = $name)] $variant,)*
        }

        impl Hardfork {
            /// Every fork, oldest first.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in lower case.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// revm's name for the fork.
            #[doc(hidden)]
            pub const fn spec_id(self) -> SpecId {
                match self {
                    $(Self::$variant => SpecId::$spec,)*
                }
            }

            pub(crate) const fn executor_fork(self) -> EthereumHardfork {
                match self {
                    $(Self::$variant => EthereumHardfork::$executor,)*
                }
            }

            pub(crate) const fn block_gas_limit(self) -> u64 {
                match self {
                    $(Self::$variant => $gas_limit,)*
                }
            }

            pub(crate) const fn blobs(self) -> BlobParams {
                match self {
                    $(Self::$variant => BlobParams::$blobs(),)*
                }
            }

            /// This fork, or another that bills a verifier's call alike and stands for both.
            #[doc(hidden)]
            pub const fn reported_as(self) -> Self {
                match self {
                    $(Self::$variant => Self::$reported_as,)*
                }
            }
        }
    };
}

forks! {
    /// The last fork without a calldata floor.
    Cancun = "cancun", CANCUN, Cancun, 60_000_000, cancun, Cancun;
    /// Adds the calldata floor and EIP-7702.
    Prague = "prague", PRAGUE, Prague, 60_000_000, prague, Osaka;
    /// Caps a transaction at 2^24 gas.
    #[default]
    Osaka = "osaka", OSAKA, Osaka, 60_000_000, bpo2, Osaka;
    /// Raises the floor and the code limit, and charges state gas.
    Amsterdam = "amsterdam", AMSTERDAM, Amsterdam, 200_000_000, bpo2, Amsterdam;
}

#[doc(hidden)]
impl Hardfork {
    /// Whether new state is paid for apart from execution (EIP-8037).
    pub const fn has_state_gas(self) -> bool {
        self.spec_id().is_enabled_in(SpecId::AMSTERDAM)
    }

    /// The names of the forks that are `wanted`, as in "cancun, prague or osaka".
    pub fn choices(wanted: impl Fn(Self) -> bool) -> String {
        let names: Vec<_> = Self::ALL.iter().filter(|&&f| wanted(f)).map(|f| f.name()).collect();
        match names.split_last() {
            Some((last, rest @ [_, ..])) => format!("{} or {last}", rest.join(", ")),
            _ => names.concat(),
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
#[error("unknown hardfork `{}`; choose {}", .0, Hardfork::choices(|_| true))]
pub struct UnknownHardfork(String);

impl FromStr for Hardfork {
    type Err = UnknownHardfork;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let fork = Self::ALL.iter().find(|fork| fork.name().eq_ignore_ascii_case(name));
        fork.copied().ok_or_else(|| UnknownHardfork(name.to_owned()))
    }
}
