//! The planner: races the kernels of each step, keeps the results, and follows the winners.
//!
//! This is for the project's own command line and may change in any release.

pub(crate) mod circle;
mod machine;
pub(crate) mod race;
mod router;
pub(crate) mod runner;
pub(crate) mod stage;
pub(crate) mod step;
mod store;
pub(crate) mod trial;

pub use machine::Machine;
pub use race::Entry;
pub(crate) use router::Router;
pub use runner::random_values;
pub use step::{Key, Step};
pub use store::{Plan, Race, Staleness};
