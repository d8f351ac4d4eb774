//! Why there is no Solidity.

/// Why there is no Solidity for a workload.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// The workload is beyond what the verifier serves.
    #[error("the Solidity verifier cannot serve this workload: {0}")]
    Unsupported(String),
    /// The field libraries were asked for with a set that has the opcode.
    #[error(
        "the libraries cannot use the opcode MULFIELD, because solc does not know it; choose \
         the arithmetic `precompiles` or `software`"
    )]
    Opcode,
    /// A fault in this crate's templates.
    #[error("cannot render the Solidity source: {0}")]
    Template(String),
}
