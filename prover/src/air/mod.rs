//! Proofs of whole computations: any Plonky3 AIR, by the protocol of `p3-multi-stark` over WHIR.
//!
//! An AIR is a table of field elements, the trace, with polynomial constraints on its rows.
//! [`export`] turns one into [`Constraints`], which are data. With the heights of the tables they
//! make a [`Stark`], and [`Prover::prove_air`](crate::Prover::prove_air) proves an [`Instance`].
//! A proof hides nothing of the trace.

mod check;
#[doc(hidden)]
pub mod circuit;
mod columns;
mod compiled;
mod constraints;
mod export;
mod fractions;
mod instance;
mod lookups;
mod messages;
mod parameters;
mod plonky3;
pub(crate) mod prove;
mod reduction;
mod replay;
mod scheme;
mod security;
mod stack;
mod stark;
mod sumcheck;
mod system;
mod violations;

pub use compiled::prove_compiled;
pub use constraints::{ConstraintError, Constraints};
#[doc(hidden)]
pub use constraints::{Node, Table};
pub use export::export;
pub use instance::Instance;
#[doc(hidden)]
pub use lookups::{Block, Lookups};
#[doc(hidden)]
pub use stack::{Slab, Stack};
pub use stark::Stark;
