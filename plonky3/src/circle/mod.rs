//! `p3-uni-stark` over `p3-circle`.

mod challenger;
mod config;
mod run;
mod translate;
pub mod trees;

pub use config::{Config, pcs};
pub use run::{prove, prove_again, verify};
