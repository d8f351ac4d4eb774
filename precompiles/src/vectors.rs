//! Test vectors: making them, and reading, writing and checking their files.

mod cases;
mod file;
mod random;

pub use self::cases::{generate, random_input, worst_shape};
pub use self::file::{FormatError, Vector, address_of, parse, to_json};
pub use self::random::random;
