//! Telling whether two flags name one file.

use std::path::{Component, Path, PathBuf};

use anyhow::anyhow;

use crate::failure::{Failure, Outcome};

/// As many as Linux follows.
const MOST_LINKS: u32 = 40;

/// Refuses two flags with one file, as the node would write the one over the other.
pub fn check_distinct(files: &[(&str, PathBuf)]) -> Outcome {
    for (index, (flag, path)) in files.iter().enumerate() {
        let same = |(other, its): &&(&str, PathBuf)| other != flag && is_same(path, its);
        if let Some((other, _)) = files[..index].iter().find(same) {
            let path = path.display();
            let fault = anyhow!("{other} and {flag} both use the file {path}; give each its own");
            return Err(Failure::input(fault));
        }
    }
    Ok(())
}

pub fn is_same(one: &Path, other: &Path) -> bool {
    #[cfg(unix)]
    if let (Ok(one), Ok(other)) = (one.metadata(), other.metadata()) {
        use std::os::unix::fs::MetadataExt;
        return (one.dev(), one.ino()) == (other.dev(), other.ino());
    }
    resolve(one) == resolve(other)
}

/// The path without links or dots, whether or not the file and its folders exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    follow(&std::path::absolute(path).unwrap_or_else(|_| path.into()), &mut { MOST_LINKS })
}

fn follow(path: &Path, links: &mut u32) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        if let (Ok(target), 1..) = (resolved.read_link(), *links) {
            *links -= 1;
            resolved.pop();
            resolved = follow(&resolved.join(target), links);
        }
    }
    resolved.canonicalize().unwrap_or(resolved)
}
