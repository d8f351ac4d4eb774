//! Why a measurement did not come about.

use std::fmt::Display;
use std::path::Path;

use extfield_solc::BuildError;

/// An error of this crate.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user's file or argument cannot be used.
    #[error("{0}")]
    Input(String),
    /// There is no bytecode to measure.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// The contract could not be deployed, or left no code.
    #[error("the deployment failed: {0}")]
    Deployment(String),
    /// A node could not be started or reached, or refused a transaction.
    #[error("{0}")]
    Node(String),
    /// A picture could not be made.
    #[error("cannot draw: {0}")]
    Drawing(String),
}

impl Error {
    /// Blames the user's file or argument.
    pub fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    /// Names the file, if the input is at fault.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        self.at(path.display())
    }

    /// Names the place in a file, if the input is at fault.
    pub(crate) fn at(self, place: impl Display) -> Self {
        match self {
            Self::Input(cause) => Self::Input(format!("{place}: {cause}")),
            other => other,
        }
    }

    pub(crate) fn node(cause: impl Display) -> Self {
        Self::Node(cause.to_string())
    }
}
