//! What a scenario file names, and only the caller knows how to read.

use std::path::Path;
use std::sync::Arc;

use extfield_solc::Solc;

use crate::contract::Contract;
use crate::error::Error;
use crate::reader::Reader;

/// What a file of calldata holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CalldataForm {
    /// Text: hex, or a proof file.
    Hex,
    /// The bytes themselves.
    Raw,
}

/// Resolves a scenario's references.
pub trait References {
    /// Opens the scenario and its contracts.
    fn reader(&self) -> Arc<dyn Reader>;

    /// The bytes that a `file` or a `calldata` stands for.
    fn calldata(&self, path: &Path, form: Option<CalldataForm>) -> Result<Vec<u8>, Error>;

    /// What a `proof` with this `part` stands for: hex, a number, or an array of either.
    fn part(&self, path: &Path, part: Option<&str>) -> Result<serde_json::Value, Error>;

    /// The contract that a `workload` with this `arithmetic` stands for.
    fn built(
        &self,
        workload: &str,
        arithmetic: Option<&str>,
        solc: &Solc,
    ) -> Result<Contract, Error>;
}
