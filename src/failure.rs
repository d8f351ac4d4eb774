//! Why a command ended early, and the exit status that says so.

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use extfield_measure::printable;

/// The outcome of a command.
pub type Outcome<T = ()> = Result<T, Failure>;

/// An error on its way to the user. `?` makes a failed run of any error.
pub enum Failure {
    /// A check or a run failed: exit status 1.
    Run(anyhow::Error),
    /// Wrong usage or unreadable input: exit status 2.
    Input(anyhow::Error),
}

impl Failure {
    /// Blames the user's arguments or files.
    pub fn input(error: impl Into<anyhow::Error>) -> Self {
        Self::Input(error.into())
    }

    /// The error with its causes, for a library that has errors of its own.
    pub fn message(self) -> String {
        let (Self::Run(error) | Self::Input(error)) = self;
        format!("{error:#}")
    }

    /// Says what the user may have meant, after the error.
    pub fn hint(self, hint: &str) -> Self {
        Self::Input(anyhow::anyhow!("{}; {hint}", self.message()))
    }

    /// Prints the error with its causes and gives the exit status.
    pub fn report(self) -> ExitCode {
        let (error, status) = match self {
            Self::Run(error) => (error, 1),
            Self::Input(error) => (error, 2),
        };
        // A reader that has seen enough, such as `head`, is no failure.
        if error.downcast_ref::<io::Error>().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        let lines: Vec<_> = format!("{error:#}").lines().map(printable).collect();
        eprintln!("error: {}", lines.join("\n"));
        ExitCode::from(status)
    }
}

/// A library's error that knows whether the user's input is at fault.
pub trait Blame: Into<anyhow::Error> {
    fn is_input(&self) -> bool;
}

impl Blame for extfield_experiments::Error {
    fn is_input(&self) -> bool {
        matches!(self, Self::Input(_))
    }
}

impl Blame for extfield_measure::Error {
    fn is_input(&self) -> bool {
        matches!(self, Self::Input(_))
    }
}

/// Gives an error the exit status of its cause.
pub fn blame(error: impl Blame) -> Failure {
    if error.is_input() { Failure::input(error) } else { Failure::Run(error.into()) }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Run(error.into())
    }
}
