//! The versions of the transcript and of the proof's bytes.

use std::fmt;
use std::str::FromStr;

/// A proof format. Its number is a proof's first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProofVersion {
    /// The Circle STARK's format. In WHIR it is only read: there the commitment is a bare Merkle
    /// root, which a dishonest committer can open in two ways.
    V1 = 1,
    /// The commitment is a digest that fixes one polynomial, and a proof may open many points.
    V2 = 2,
}

impl ProofVersion {
    const ALL: [Self; 2] = [Self::V1, Self::V2];

    /// The number in proofs and proof files.
    pub fn number(self) -> u8 {
        self as u8
    }

    pub(crate) fn from_number(number: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|version| version.number() == number)
    }
}

impl fmt::Display for ProofVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}

impl FromStr for ProofVersion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().ok().and_then(Self::from_number).ok_or("the proof versions are 1 and 2")
    }
}
