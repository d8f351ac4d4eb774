//! How the caller lends its files.

use std::fmt::Debug;
use std::path::Path;

use crate::error::Error;

/// Opens the files that a contract leads to: its imports, its project's artifacts and its sources.
pub trait Reader: Debug + Send + Sync {
    /// The text of a file of at most `limit` bytes.
    fn text(&self, path: &Path, limit: u64) -> Result<String, Error>;
}
