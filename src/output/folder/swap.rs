//! Changes several files of a folder, all or none.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

/// A file's name in the folder, and its new bytes, or none if it is to go.
pub type Change<'a> = (&'a str, Option<&'a [u8]>);

/// Writes every draft before it touches a file. Then it only renames, which can be taken back.
pub fn apply(folder: &Path, changes: &[Change]) -> Result<()> {
    let mut done = Done::default();
    let outcome = done.apply(folder, changes);
    match outcome {
        Ok(()) => {
            for (name, _) in changes.iter().filter(|(_, bytes)| bytes.is_none()) {
                // A folder goes only if it is empty now.
                let mut inner = Path::new(name).ancestors().skip(1).filter(|inner| *inner != "");
                _ = inner.try_for_each(|inner| fs::remove_dir(folder.join(inner)));
            }
            Ok(())
        }
        Err(error) => Err(match done.undo() {
            Ok(()) => anyhow!("{error:#}; nothing was changed"),
            Err(kept) => anyhow!("{error:#}; the files that it replaced are in {}", kept.display()),
        }),
    }
}

#[derive(Default)]
struct Done {
    /// Holds the drafts under `new`, and what they replace under `old`.
    aside: Option<tempfile::TempDir>,
    made: Vec<PathBuf>,
    moved: Vec<(PathBuf, PathBuf)>,
}

impl Done {
    fn apply(&mut self, folder: &Path, changes: &[Change]) -> Result<()> {
        let failed = |path: &Path| format!("cannot write {}", path.display());
        self.make(folder).with_context(|| failed(folder))?;
        let aside = tempfile::tempdir_in(folder).with_context(|| failed(folder))?;
        let [new, old] = ["new", "old"].map(|name| aside.path().join(name));
        self.aside = Some(aside);
        for &(name, bytes) in changes {
            let path = folder.join(name);
            draft(&path, &new.join(name), &old.join(name), bytes).with_context(|| failed(&path))?;
        }
        for &(name, bytes) in changes {
            let (path, draft) = (folder.join(name), bytes.map(|_| new.join(name)));
            self.exchange(&path, draft, old.join(name)).with_context(|| failed(&path))?;
        }
        Ok(())
    }

    fn exchange(&mut self, path: &Path, draft: Option<PathBuf>, old: PathBuf) -> Result<()> {
        if path.is_file() {
            self.rename(path.into(), old)?;
        }
        let Some(draft) = draft else { return Ok(()) };
        self.make(path.parent().context("it has no folder")?)?;
        self.rename(draft, path.into())
    }

    fn rename(&mut self, from: PathBuf, to: PathBuf) -> Result<()> {
        fs::rename(&from, &to)?;
        self.moved.push((from, to));
        Ok(())
    }

    fn make(&mut self, folder: &Path) -> Result<()> {
        let missing = folder.ancestors().take_while(|one| *one != "" && !one.exists());
        for one in Vec::from_iter(missing).into_iter().rev() {
            // `new/..` exists as soon as `new` does.
            if !one.exists() {
                fs::create_dir(one)?;
                self.made.push(one.into());
            }
        }
        Ok(())
    }

    /// If that fails too, the old files are kept, and this gives their folder.
    fn undo(self) -> Result<(), PathBuf> {
        let stuck = self.moved.iter().rev().filter(|(from, to)| fs::rename(to, from).is_err());
        match (stuck.count(), self.aside) {
            (1.., Some(aside)) => return Err(aside.keep().join("old")),
            (_, aside) => drop(aside),
        }
        for folder in self.made.iter().rev() {
            _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

/// Takes all the space that the change of `path` needs.
fn draft(path: &Path, new: &Path, old: &Path, bytes: Option<&[u8]>) -> Result<()> {
    [new, old].into_iter().filter_map(Path::parent).try_for_each(fs::create_dir_all)?;
    let Some(bytes) = bytes else { return Ok(()) };
    fs::write(new, bytes)?;
    if let Some(present) = path.metadata().ok().filter(fs::Metadata::is_file) {
        fs::set_permissions(new, present.permissions())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_after_some_renames_takes_them_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("replaced"), "old").unwrap();
        fs::write(path("removed"), "old").unwrap();
        fs::create_dir(path("taken")).unwrap();
        let new = Some(&b"new"[..]);
        let changes = [("replaced", new), ("removed", None), ("deep/er/file", new), ("taken", new)];

        let error = apply(folder.path(), &changes).unwrap_err().to_string();
        assert!(error.contains("taken") && error.ends_with("nothing was changed"), "{error}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
        for name in ["replaced", "removed"] {
            assert_eq!(fs::read_to_string(path(name)).unwrap(), "old");
        }

        apply(folder.path(), &changes[..3]).unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
        for name in ["replaced", "deep/er/file"] {
            assert_eq!(fs::read_to_string(path(name)).unwrap(), "new");
        }
    }
}
