//! Running a transaction without keeping it: calls, estimates, access lists and traces.

pub mod blocks;
mod brief;
mod estimate;
mod scale;
mod simulation;
mod steps;
pub mod tokens;
mod trace;

pub use self::simulation::{Overrides, Simulation};
