//! Opening a user's files within a limit, and remembering which they were.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::anyhow;
use parking_lot::Mutex;

use super::text::decode;
use crate::failure::{Failure, Outcome};

/// Opens every file of one run. Its clones share what has been read, so that no result replaces it.
#[derive(Clone, Debug, Default)]
pub struct Input {
    read: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Input {
    /// Counts a file as read before it is, if it exists.
    pub fn note(&self, path: &Path) {
        self.read.lock().extend(path.canonicalize());
    }

    /// Whether this run has read the file, by any path.
    pub fn was_read(&self, path: &Path) -> bool {
        path.is_file() && path.canonicalize().is_ok_and(|path| self.read.lock().contains(&path))
    }

    /// A file that ends one byte after `limit`.
    pub(super) fn open(&self, path: &Path, limit: u64) -> io::Result<io::Take<File>> {
        self.note(path);
        Ok(File::open(path)?.take(limit + 1))
    }

    /// Reads a file of at most `limit` bytes.
    pub fn bytes(&self, path: &Path, limit: u64) -> Outcome<Vec<u8>> {
        let (mut bytes, shown) = (Vec::new(), path.display());
        let fault = match self.open(path, limit).and_then(|mut file| file.read_to_end(&mut bytes)) {
            Ok(len) if len as u64 <= limit => return Ok(bytes),
            Ok(_) => anyhow!("{shown} is larger than the limit of {limit} bytes"),
            Err(error) => anyhow!("cannot read {shown}: {error}"),
        };
        Err(Failure::input(fault))
    }

    /// Reads a text file of at most `limit` bytes.
    pub fn text(&self, path: &Path, limit: u64) -> Outcome<String> {
        let fault = || anyhow!("{} is not UTF-8 text; save it as UTF-8", path.display());
        let text = decode(&self.bytes(path, limit)?).ok_or_else(|| Failure::input(fault()))?;
        // TOML and `str::lines` take no carriage return alone for the end of a line.
        Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
    }
}
