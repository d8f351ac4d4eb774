//! Sets of operations with their prices.

mod built_in;
mod file;
mod table;

pub use self::file::SetError;
pub use self::table::PrecompileSet;
