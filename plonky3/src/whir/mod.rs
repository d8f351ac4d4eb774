//! `p3-whir`.

mod domain;
mod run;
mod separators;
mod translate;
mod trees;

pub use run::{prove, verify, verify_format_1};
