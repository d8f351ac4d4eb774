//! A Circle STARK over Mersenne31 for a wide Fibonacci sequence, with challenges in QM31.

pub mod air;
pub mod fixed;
pub mod messages;
mod parameters;
mod security;
mod stark;
mod statement;

pub use parameters::Parameters;
pub use stark::{Constants, Stark, Trace, permutations};
pub use statement::Statement;
