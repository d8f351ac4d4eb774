//! From Solidity to bytecode: the compiler, its artifacts and the places that keep them.

mod artifact;
mod contracts;
mod costs;
mod imports;
#[doc(hidden)]
pub mod json;
mod outline;
mod solc;
mod store;
mod symbols;
mod tokens;

pub use artifact::Artifact;
#[doc(hidden)]
pub use contracts::{
    application_sources, committee_sources, groth16_sources, rival_sources, unpacker_sources,
};
#[doc(hidden)]
pub use costs::costs_sources;
#[doc(hidden)]
pub use imports::read_sources;
#[doc(hidden)]
pub use outline::outline;
pub use solc::{SOLC_VERSION, Solc, standard_json};
pub use store::Store;
pub use symbols::{Definitions, Function, Jump, Symbols};

use std::io;
use std::path::PathBuf;

/// Why there is no artifact.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The compiler did not start.
    #[error(
        "this contract has no committed artifact, and the compiler `{}` cannot be run; install it \
         with `npm install -g solc@{SOLC_VERSION}`, or name a solc {SOLC_VERSION} with --solc or \
         EXTFIELD_SOLC",
        program.display()
    )]
    NoCompiler {
        /// What was tried.
        program: PathBuf,
        /// Why it failed.
        source: io::Error,
    },
    /// The compiler is not the pinned one.
    #[error("`{}` is not solc {SOLC_VERSION}: its version is `{found}`", program.display())]
    Version {
        /// What was run.
        program: PathBuf,
        /// What it printed.
        found: String,
    },
    /// The compiler refused the sources, or broke down.
    #[error("solc failed:\n{0}")]
    Compile(String),
    /// An artifact's file is damaged, or of another version.
    #[error("{name} is not a valid artifact: {reason}")]
    Artifact {
        /// The file.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
}
