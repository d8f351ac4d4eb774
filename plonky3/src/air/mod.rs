//! `p3-multi-stark`.

mod compiled;
mod reduction;
mod replay;
mod scheme;
mod verify;

pub use compiled::{CompiledAir, prove};
pub use replay::Replay;
pub use scheme::{Commit, Committed};
pub use verify::verify;
