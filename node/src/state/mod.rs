//! The world state: immutable, and as cheap to copy as a pointer.

mod base;
mod draft;
mod proof;
mod trie;
mod world;

pub use self::draft::{BlockHashes, Context, Draft};
pub use self::world::State;
