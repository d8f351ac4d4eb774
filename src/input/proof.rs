//! A proof file.

use std::path::Path;

use anyhow::Context;
use extfield_prover::Proof;

use super::files::Input;
use crate::failure::{Failure, Outcome};

/// Far above any proof that fits in a block.
const MAX_FILE_BYTES: u64 = 128 << 20;

impl Input {
    /// A proof of any system. Nothing is verified yet.
    pub fn proof(&self, path: &Path) -> Outcome<Proof> {
        let proof = extfield_systems::read_proof(self.text(path, MAX_FILE_BYTES)?.as_bytes());
        proof.with_context(|| path.display().to_string()).map_err(Failure::input)
    }
}
