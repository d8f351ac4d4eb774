//! Where a verifier's field arithmetic runs.

use extfield_precompiles::PrecompileSet;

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
    pub(crate) const MULFIELD: &str = "mulfield";

    /// The names of the report's builds that are no built-in set's name too.
    pub const NAMES: [&str; 3] = [Self::SOFTWARE, Self::PUBLISHED, Self::PRECOMPILES];

    /// No precompiles, as on a stock chain.
    pub fn software() -> Self {
        Self { name: Self::SOFTWARE.to_owned(), set: PrecompileSet::none() }
    }

    /// The published operations at their published prices.
    pub fn published_set() -> Self {
        Self { name: Self::PUBLISHED.to_owned(), set: PrecompileSet::published() }
    }

    /// The operations that the EIP draft specifies: in its fields, and in the binary ones too.
    pub fn precompiles() -> Self {
        let (all, draft) = (PrecompileSet::all(), PrecompileSet::minimal());
        let set = draft.operations().fold(PrecompileSet::none(), |set, one| set.with(one, &all));
        Self { name: Self::PRECOMPILES.to_owned(), set }
    }

    /// No precompiles, but the opcode `MULFIELD`.
    pub fn mulfield() -> Self {
        Self { name: Self::MULFIELD.to_owned(), set: PrecompileSet::mulfield() }
    }

    /// `software`, `published-set`, `precompiles`, `mulfield`, or the name of a built-in set.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            Self::SOFTWARE => Self::software(),
            Self::PUBLISHED => Self::published_set(),
            Self::PRECOMPILES => Self::precompiles(),
            Self::MULFIELD => Self::mulfield(),
            other => Self::new(other, PrecompileSet::named(other)?),
        })
    }

    /// Any set, under the name of its file.
    pub fn new(name: &str, set: PrecompileSet) -> Self {
        Self { name: name.to_owned(), set }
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
