//! Why a call halts.

/// Why a call halts. In the EVM, each of these burns the gas that was passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The set has nothing at this address. The EVM would treat it as an empty account.
    #[error("no precompile at this address")]
    NoPrecompile,
    /// The input is not exactly as long as the operation and its header demand.
    #[error("invalid input length")]
    Length,
    /// The field id is unknown, or the set does not serve that field here.
    #[error("unsupported field")]
    Field,
    /// The flags are unknown, or the set does not serve them here.
    #[error("unsupported flags")]
    Flags,
    /// `n`, `m` or their product is outside the operation's limits.
    #[error("size out of range")]
    Size,
    /// The price is above the gas limit.
    #[error("out of gas")]
    OutOfGas,
    /// A coefficient or a scalar is not below the prime, or padding is not zero.
    #[error("non-canonical operand")]
    NonCanonical,
    /// An element to invert is zero.
    #[error("zero has no inverse")]
    ZeroInverse,
}
