//! The transactions that lead up to a call, and the call.

mod arguments;
mod broadcast;
mod file;
mod mined;
mod references;
mod stage;
mod steps;

pub use self::references::{CalldataForm, References};
pub(crate) use self::stage::Stage;
pub use self::steps::Scenario;
