//! Why there is no artifact.

use std::io;
use std::path::PathBuf;

use crate::input::SOLC_VERSION;

/// Why there is no artifact.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The compiler did not start.
    #[error(
        "this contract must be compiled, and the compiler `{}` cannot be run; install it \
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
    #[error(
        "`{}` is not solc {SOLC_VERSION}: its version is `{found}`; install the right one with \
         `npm install -g solc@{SOLC_VERSION}`, or name it with --solc or EXTFIELD_SOLC",
        program.display()
    )]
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
