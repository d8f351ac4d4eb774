//! Why a device or a plan file cannot be used.

use std::path::PathBuf;

use extfield_prover::ProveError;
use thiserror::Error;

/// A fault of the device, the plan file or the caller's input.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum Error {
    /// No adapter would open.
    #[error("no GPU was found ({0}); install a Vulkan, Metal or DirectX 12 driver, or use the CPU")]
    NoDevice(String),
    /// The device was lost, ran out of memory or refused a command. It stays unusable.
    #[error("the GPU failed: {0}")]
    Device(String),
    /// A result from the device did not pass its check on the CPU.
    #[error("the GPU gave a wrong result: {0}")]
    WrongResult(String),
    /// Something that cannot be split is larger than a buffer may be.
    #[error("{needed} bytes must lie in one buffer, and the GPU's limit is {limit}")]
    TooLarge {
        /// The size of the buffer, in bytes.
        needed: u64,
        /// The largest buffer, in bytes.
        limit: u64,
    },
    /// The arguments do not fit the function.
    #[error("{0}")]
    Input(String),
    /// The plan file cannot be read or written.
    #[error("cannot use the plan file {}: {fault}", path.display())]
    Plan {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        fault: String,
    },
}

impl From<Error> for ProveError {
    fn from(error: Error) -> Self {
        Self::Backend(error.to_string())
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
