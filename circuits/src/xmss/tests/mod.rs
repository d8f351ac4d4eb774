//! The circuit against a prover who writes any trace.

mod cells;
mod cheats;
mod forger;
mod honest;
