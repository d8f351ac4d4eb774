//! The built-in workloads, the gas report, pricing and the schedule search.

mod arithmetic;
mod colours;
mod error;
pub mod least_squares;
mod parallel;
pub mod price;
mod progress;
pub mod report;
pub mod signatures;
mod signed_call;
pub mod state_tests;
pub mod sweep;
mod verifier;
pub mod workloads;

pub use arithmetic::Arithmetic;
pub use error::Error;
pub use progress::Progress;
pub use verifier::verifier;
