//! Why a measurement did not come about.

use std::fmt::Display;
use std::path::Path;

use extfield_verifier_sol::build::BuildError;

/// An error of this crate.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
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
    /// The prover gave no proof.
    #[error("proving failed: {0}")]
    Prover(String),
    /// A measurement contradicts another, or a verifier refused an honest proof.
    #[error("{0}")]
    Check(String),
    /// A chart or a page could not be made.
    #[error("cannot draw: {0}")]
    Drawing(String),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    /// Names the file or the place in it, if the input is at fault.
    pub(crate) fn at(self, place: impl Display) -> Self {
        match self {
            Self::Input(cause) => Self::Input(format!("{place}: {cause}")),
            other => other,
        }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        self.at(path.display())
    }

    pub(crate) fn deployment(cause: impl Display) -> Self {
        Self::Deployment(cause.to_string())
    }

    pub(crate) fn node(cause: impl Display) -> Self {
        Self::Node(cause.to_string())
    }

    pub(crate) fn drawing(cause: impl Display) -> Self {
        Self::Drawing(cause.to_string())
    }
}
