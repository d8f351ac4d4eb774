//! An AIR as data: all that its author needs to compile.
//!
//! An AIR is a table of field elements, the trace, with polynomial constraints on its rows.
//! [`export`] turns a Plonky3 `Air` into [`Constraints`], and [`Constraints::encode`] gives the file
//! from which `extfield` makes proofs and a Solidity verifier.

mod bits;
mod check;
mod constraints;
mod error;
mod export;
mod instance;
mod last_row;
mod table;

pub use bits::BitTrace;
pub use check::Degrees;
pub use constraints::Constraints;
pub use error::ConstraintError;
pub use export::{Exportable, export};
pub use instance::Instance;
pub use last_row::Unguarded;
pub use table::{Lookup, Node, Table, Tuple};
