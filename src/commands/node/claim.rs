//! Keeping other nodes away from a state file.
//!
//! Each save puts a new file in the old one's place, so the lock is on a second file beside it. The
//! system lifts the lock when the process ends, so one that a killed node leaves behind stops nobody.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::paths;

/// The right to write a state file, until it is dropped.
pub struct Claim {
    path: PathBuf,
    _lock: File,
}

fn lock_of(file: &Path) -> PathBuf {
    let file = paths::resolve(file);
    let name = [".".as_ref(), file.file_name().unwrap_or_default(), ".extfield-lock".as_ref()];
    file.with_file_name(OsString::from_iter(name))
}

impl Claim {
    pub fn take(file: &Path) -> Result<Self> {
        let path = lock_of(file);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        loop {
            let lock = File::options().create(true).write(true).truncate(false).open(&path)?;
            match lock.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    bail!("another node saves its state there; stop that one, or name another file")
                }
                Err(TryLockError::Error(cause)) => return Err(cause.into()),
            }
            // A node that was just stopping may have deleted the file that we opened.
            if is_at(&lock, &path) {
                return Ok(Self { path, _lock: lock });
            }
        }
    }

    /// Fails if a node will save its state to `file`.
    pub fn check_free(file: &Path) -> Result<()> {
        if lock_of(file).exists() { Self::take(file).map(drop) } else { Ok(()) }
    }
}

#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let inode = |file: std::io::Result<fs::Metadata>| file.map(|file| file.ino()).ok();
    inode(file.metadata()) == inode(path.metadata())
}

#[cfg(not(unix))]
fn is_at(_: &File, path: &Path) -> bool {
    path.exists()
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
