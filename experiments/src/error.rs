//! Why an experiment gave no result.

use std::fmt::Display;

use extfield_measure as measure;
use extfield_solc::BuildError;

/// An error of this crate.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user's file or argument cannot be used.
    #[error("{0}")]
    Input(String),
    /// A contract could not be built, deployed, called or drawn.
    #[error(transparent)]
    Measure(measure::Error),
    /// The prover gave no proof.
    #[error("proving failed: {0}")]
    Prover(String),
    /// A measurement contradicts another, or a verifier refused an honest proof.
    #[error("{0}")]
    Check(String),
    /// Another program could not be fed or heard.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<measure::Error> for Error {
    fn from(error: measure::Error) -> Self {
        match error {
            measure::Error::Input(cause) => Self::Input(cause),
            other => Self::Measure(other),
        }
    }
}

impl From<BuildError> for Error {
    fn from(error: BuildError) -> Self {
        Self::Measure(error.into())
    }
}

impl Error {
    pub(crate) fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    pub(crate) fn deployment(cause: impl Display) -> Self {
        Self::Measure(measure::Error::Deployment(cause.to_string()))
    }

    pub(crate) fn node(cause: impl Display) -> Self {
        Self::Measure(measure::Error::Node(cause.to_string()))
    }

    pub(crate) fn drawing(cause: impl Display) -> Self {
        Self::Measure(measure::Error::Drawing(cause.to_string()))
    }
}
