//! A Circle STARK over Mersenne31 for a wide Fibonacci sequence, with challenges in QM31.

#[cfg(feature = "cheats")]
pub mod cheats;
mod rounds;
mod system;

pub use extfield_protocol::circle::{Constants, Parameters, Stark, Statement};

/// The seam between the round loop and an engine.
#[doc(hidden)]
pub mod stages {
    pub use extfield_protocol::circle::Trace;

    pub use crate::stages::{Answer, Batch, Deep, Qm31, Request, Stages, powers, products};
}
