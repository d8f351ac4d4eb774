//! The proof files of this crate's systems.

use crate::error::ProofFileError;
use crate::proof::Proof;
use crate::{air, circle, whir};

impl Proof {
    /// Reads the proof file of WHIR, of the Circle STARK or of an AIR.
    pub fn decode(file: &[u8]) -> Result<Self, ProofFileError> {
        let readers = [
            Self::reader::<whir::Statement>(),
            Self::reader::<circle::Statement>(),
            Self::reader::<air::Statement>(),
        ];
        Self::read(file, readers)
    }
}
