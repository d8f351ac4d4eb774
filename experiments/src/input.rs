//! Reading a user's files within a limit, and remembering which they were.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use extfield_prover::Proof;

use crate::Error;

/// Far above any proof that fits in a block.
const MAX_PROOF_FILE_BYTES: u64 = 128 << 20;

static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Marks a file as an input of this process, if it exists.
pub fn note(path: impl AsRef<Path>) {
    INPUTS.lock().expect("no panic under the lock").extend(path.as_ref().canonicalize());
}

/// Whether this process has read the file, under any name.
pub fn was_read(path: &Path) -> bool {
    let inputs = INPUTS.lock().expect("no panic under the lock");
    path.is_file() && path.canonicalize().is_ok_and(|path| inputs.contains(&path))
}

/// A file that ends one byte after `limit`.
pub fn open(path: &Path, limit: u64) -> io::Result<io::Take<File>> {
    note(path);
    Ok(File::open(path)?.take(limit + 1))
}

/// Reads a file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let (mut bytes, shown) = (Vec::new(), path.display());
    let read = open(path, limit).and_then(|mut file| file.read_to_end(&mut bytes));
    if read.map_err(|error| Error::Input(format!("cannot read {shown}: {error}")))? as u64 > limit {
        return Err(Error::Input(format!("{shown} is larger than the limit of {limit} bytes")));
    }
    Ok(bytes)
}

/// UTF-8, or UTF-16 after its byte order mark.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then(|| text.into_owned())
}

/// Reads a text file of at most `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> Result<String, Error> {
    let fault = || Error::Input(format!("{} is not UTF-8 text; save it as UTF-8", path.display()));
    decode(&read(path, limit)?).ok_or_else(fault)
}

/// Reads a proof file.
pub fn read_proof(path: &Path) -> Result<Proof, Error> {
    let text = read_text(path, MAX_PROOF_FILE_BYTES)?;
    extfield_systems::read_proof(text.as_bytes())
        .map_err(|error| Error::Input(format!("{}: {error}", path.display())))
}
