//! Why there are no constraints.

use thiserror::Error;

/// Why an AIR cannot be exported, or a constraint file cannot be read.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ConstraintError {
    /// The bytes are not the JSON object of a constraint file.
    #[error("not a constraint file: {0}")]
    Syntax(String),
    /// The file is of a version that this release does not know.
    #[error("constraint file version {0} is not supported; this release reads version 1")]
    Version(u64),
    /// The AIR is over another field, or its tables do not fit together.
    #[error("{0}")]
    Tables(String),
    /// One table is damaged, too large, or uses what is not supported.
    #[error("table {name:?}: {fault}")]
    Table {
        /// The table's name.
        name: String,
        /// What is wrong with it.
        fault: String,
    },
}
