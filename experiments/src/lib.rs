//! Gas measurements, profiles and the report.

mod arithmetic;
mod by_fork;
mod contract;
mod error;
mod external;
mod least_squares;
mod measure;
pub mod price;
mod profile;
mod progress;
mod refresh;
mod rendered;
mod report;
#[doc(hidden)]
pub mod signatures;
#[doc(hidden)]
pub mod state_tests;
mod sweep;
mod table;
pub mod workloads;

pub use arithmetic::Arithmetic;
pub use by_fork::ByFork;
pub use contract::{Contract, parse_calldata, parse_hex};
pub use error::Error;
pub use measure::Measurement;
pub use profile::{FunctionGas, OpcodeGas, PhaseGas, PrecompileGas, Profile};
pub use progress::Progress;
#[doc(hidden)]
pub use refresh::{refit, refresh};
pub use report::{Report, ReportOptions};
pub use sweep::{Goal, Sweep};
pub use table::Table;

/// The items without repeats, in the order in which they first come.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
