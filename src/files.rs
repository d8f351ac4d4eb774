//! Reading the user's files within a limit, and writing results whole or not at all.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use crate::failure::{Failure, Outcome};

/// Reads a file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))
        .map_err(Failure::input)?;
    if bytes.len() as u64 > limit {
        let path = path.display();
        return Err(Failure::input(anyhow!("{path} is larger than the limit of {limit} bytes")));
    }
    Ok(bytes)
}

/// Reads a UTF-8 text file of at most `limit` bytes, without its byte order mark.
pub fn read_text(path: &Path, limit: u64) -> Outcome<String> {
    let text = String::from_utf8(read(path, limit)?)
        .with_context(|| format!("{} is not UTF-8 text; save it as UTF-8", path.display()))
        .map_err(Failure::input)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Finds a mistake in `--out` before the work, such as one of the inputs. It leaves nothing behind.
pub fn check_writable<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Outcome {
    let check = || -> anyhow::Result<()> {
        anyhow::ensure!(!path.is_dir(), "it is a folder");
        if let Ok(target) = path.canonicalize() {
            let is_target =
                |input: &PathBuf| input.canonicalize().is_ok_and(|input| input == target);
            anyhow::ensure!(!inputs.into_iter().any(is_target), "it is an input too");
        }
        let path = std::path::absolute(path)?;
        let folder = path.ancestors().skip(1).find(|folder| folder.exists());
        tempfile::tempfile_in(folder.context("it has no folder")?)?;
        Ok(())
    };
    check().with_context(|| format!("cannot write {}", path.display())).map_err(Failure::input)
}

/// Writes a file and its folders. An interruption leaves the old file or the new one.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Outcome {
    let replace = || -> anyhow::Result<()> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().context("it is a root folder")?;
        fs::create_dir_all(folder)?;
        // `File::create_new` gives the usual permissions, where tempfile's own are private.
        let mut draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        draft.write_all(bytes.as_ref())?;
        draft.persist(&path).map_err(|failed| failed.error)?;
        Ok(())
    };
    Ok(replace().with_context(|| format!("cannot write {}", path.display()))?)
}
