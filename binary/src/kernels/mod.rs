//! The hot loops. Each is written once, and is a method of [`Carryless`].

mod lanes;
mod machine;
mod vectors;

pub use lanes::Carryless;
pub use machine::{Columns, Instruction, Program, TILE, Tile};
