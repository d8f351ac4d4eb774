//! A command's output folder, which never mixes two runs and never loses a file of the user's.

mod swap;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use alloy_primitives::{B256, keccak256};
use anyhow::anyhow;
use serde::{Deserialize, Serialize};

use self::swap::Change;
use super::files::Output;
use crate::failure::{Failure, Outcome};

const VERSION: u32 = 1;
const MAX_LIST_BYTES: u64 = 16 << 20;
const MAX_NAMED: usize = 20;

/// The file `.extfield-COMMAND`: what the last run wrote, and the hash of each.
#[derive(Deserialize, Serialize)]
struct List {
    version: u32,
    files: BTreeMap<String, B256>,
}

pub struct Folder {
    output: Output,
    path: PathBuf,
    list: String,
    is_result: fn(&str) -> bool,
}

impl Folder {
    /// Finds out whether the folder can be written. `is_result` knows the names that would pass for
    /// the command's own, in the folder itself.
    pub fn at(
        output: &Output,
        path: &Path,
        command: &str,
        is_result: fn(&str) -> bool,
    ) -> Outcome<Self> {
        let folder = Self {
            output: output.clone(),
            path: path.into(),
            list: format!(".extfield-{command}"),
            is_result,
        };
        folder.earlier()?;
        output.check_writable(&path.join(&folder.list))?;
        Ok(folder)
    }

    /// [`Self::at`], before long work of which no file is known yet. It refuses at once what is in
    /// the way of any result.
    pub fn open(
        output: &Output,
        path: &Path,
        command: &str,
        is_result: fn(&str) -> bool,
    ) -> Outcome<Self> {
        let folder = Self::at(output, path, command, is_result)?;
        folder.changes::<&[u8]>(&[])?;
        Ok(folder)
    }

    /// Refuses before long work what is in the way of the files that are `known`, or of the rest.
    /// Where the known ones are all there and only the list is lost, the rest may be right too.
    pub fn foresee<T: AsRef<[u8]>>(&self, known: &[(String, T)]) -> Outcome {
        let are_there = known.iter().all(|(name, bytes)| self.holds(name, bytes.as_ref()));
        if !are_there || !self.earlier()?.is_empty() {
            self.changes(known)?;
        }
        Ok(())
    }

    /// Writes the files and removes the others of the last run, or else changes nothing.
    pub fn write<T: AsRef<[u8]>>(self, written: &[(String, T)]) -> Outcome {
        let hashes = written.iter().map(|(name, bytes)| (name.clone(), keccak256(bytes)));
        let list = List { version: VERSION, files: hashes.collect() };
        let list = serde_json::to_string_pretty(&list)? + "\n";
        let changes = self.changes(written)?;
        let changes = changes.iter().map(|(name, bytes)| (name.as_str(), *bytes));
        let changes: Vec<Change> = changes.chain([(&*self.list, Some(list.as_bytes()))]).collect();
        let _writing = self.output.hold();
        Ok(swap::apply(&self.path, &changes)?)
    }

    /// What must be written or removed so that the folder holds `written`, if all of it may be.
    fn changes<'a, T: AsRef<[u8]>>(
        &self,
        written: &'a [(String, T)],
    ) -> Outcome<BTreeMap<String, Option<&'a [u8]>>> {
        let earlier = self.earlier()?;
        let stale = earlier.keys().cloned().chain(self.results());
        let stale = stale.filter(|name| self.path.join(name).symlink_metadata().is_ok());
        let mut changes = BTreeMap::from_iter(stale.map(|name| (name, None)));
        for (name, bytes) in written {
            match self.holds(name, bytes.as_ref()) {
                true => changes.remove(name),
                false => changes.insert(name.clone(), Some(bytes.as_ref())),
            };
        }
        let obstacles = changes.keys().filter_map(|name| self.obstacle(name, earlier.get(name)));
        let obstacles = BTreeSet::from_iter(obstacles);
        if !obstacles.is_empty() {
            let mut named = Vec::from_iter(obstacles.iter().take(MAX_NAMED).cloned());
            let more = obstacles.len() - named.len();
            named.extend((more > 0).then(|| format!("and {more} more")));
            return Err(Failure::input(anyhow!(
                "cannot write to {} without losing a file of yours, or mixing it with the results: \
                 {}. Nothing was written; move what is named here, or choose another --out",
                self.path.display(),
                named.join("; ")
            )));
        }
        changes.keys().try_for_each(|name| self.output.check_writable(&self.path.join(name)))?;
        Ok(changes)
    }

    /// Why `name` is not ours to write or remove. `listed` is the hash that the last run gave it.
    fn obstacle(&self, name: &str, listed: Option<&B256>) -> Option<String> {
        let mut inner = PathBuf::new();
        for part in Path::new(name) {
            inner.push(part);
            let path = self.path.join(&inner);
            let (kind, is_last) =
                (path.symlink_metadata().ok()?.file_type(), inner == Path::new(name));
            let is_same = |&hash| fs::read(&path).is_ok_and(|bytes| keccak256(bytes) == hash);
            let fault = match listed {
                // It may lead out of the folder, to files that another list answers for.
                _ if kind.is_symlink() => "is a link",
                _ if !is_last && kind.is_dir() => continue,
                _ if !is_last => "is not a folder",
                _ if !kind.is_file() => "is not a plain file",
                None => "was not written by this command",
                Some(hash) if is_same(hash) => return None,
                Some(_) => "was changed after it was written",
            };
            return Some(format!("{} {fault}", inner.display()));
        }
        None
    }

    fn holds(&self, name: &str, bytes: &[u8]) -> bool {
        let path = self.path.join(name);
        path.metadata().is_ok_and(|file| file.is_file() && file.len() == bytes.len() as u64)
            && fs::read(path).is_ok_and(|present| present == bytes)
    }

    fn results(&self) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(self.path.join(".")).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| (self.is_result)(name))
    }

    /// What the last run wrote. We never list a path outside the folder, so any such is left out.
    fn earlier(&self) -> Outcome<BTreeMap<String, B256>> {
        let path = self.path.join(&self.list);
        let Ok(file) = path.symlink_metadata() else { return Ok(BTreeMap::new()) };
        // Not through `Input`: the list is no input of the user's, and we replace it.
        let bytes = (file.is_file() && file.len() <= MAX_LIST_BYTES).then(|| fs::read(&path).ok());
        let list = bytes.flatten().and_then(|bytes| serde_json::from_slice::<List>(&bytes).ok());
        let Some(List { version: VERSION, mut files }) = list else {
            return Err(Failure::input(anyhow!(
                "{} should list what the last run wrote, and cannot be read as a list of version \
                 {VERSION}; move it, or choose another --out",
                path.display()
            )));
        };
        let is_inside = |part: Component| matches!(part, Component::Normal(_));
        files.retain(|name, _| !name.is_empty() && Path::new(name).components().all(is_inside));
        Ok(files)
    }
}
