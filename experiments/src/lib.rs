//! Gas measurements, profiles and the report.

mod arithmetic;
mod by_fork;
mod calldata;
mod comparison;
mod contract;
mod error;
mod external;
#[doc(hidden)]
pub mod input;
mod least_squares;
mod measure;
pub mod price;
mod profile;
mod progress;
mod refresh;
mod rendered;
mod report;
mod scenario;
#[doc(hidden)]
pub mod signatures;
#[doc(hidden)]
pub mod state_tests;
mod sweep;
mod table;
pub mod workloads;

pub use arithmetic::Arithmetic;
pub use by_fork::ByFork;
#[doc(hidden)]
pub use calldata::{CalldataForm, read_calldata};
pub use calldata::{parse_calldata, parse_hex};
#[doc(hidden)]
pub use comparison::Comparison;
pub use contract::Contract;
pub use error::Error;
pub use measure::Measurement;
pub use profile::{FunctionGas, OpcodeGas, PhaseGas, PrecompileGas, Profile};
pub use progress::Progress;
#[doc(hidden)]
pub use refresh::{refit, refresh};
pub use report::{Report, ReportOptions};
#[doc(hidden)]
pub use scenario::Scenario;
pub use sweep::{Goal, Sweep};
pub use table::Table;
#[doc(hidden)]
pub use table::{grouped, printable};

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
