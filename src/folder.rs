//! A command's output folder, which never mixes two runs and never loses a file of the user's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use alloy_primitives::{B256, keccak256};
use anyhow::{Context, anyhow};
use extfield_experiments::input;
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Outcome};
use crate::files;

const VERSION: u32 = 1;
const MAX_LIST_BYTES: u64 = 16 << 20;

/// The file `.extfield-COMMAND`: what the last run wrote, and the hash of each.
#[derive(Deserialize, Serialize)]
struct List {
    version: u32,
    files: BTreeMap<String, B256>,
}

pub struct Folder {
    path: PathBuf,
    list: PathBuf,
    earlier: BTreeMap<String, B256>,
    is_result: fn(&str) -> bool,
}

impl Folder {
    /// Finds out before the work whether the folder can be written. `is_result` knows the names
    /// that would pass for the command's own, in the folder itself.
    pub fn open(path: &Path, command: &str, is_result: fn(&str) -> bool) -> Outcome<Self> {
        let (list, mut earlier) = (path.join(format!(".extfield-{command}")), BTreeMap::new());
        files::check_writable(&list)?;
        if list.exists() {
            let read = serde_json::from_slice::<List>(&files::read(&list, MAX_LIST_BYTES)?).ok();
            let fault = || anyhow!("{} is no list of version {VERSION}; move it", list.display());
            earlier = read
                .filter(|read| read.version == VERSION)
                .ok_or_else(fault)
                .map_err(Failure::input)?
                .files;
        }
        earlier.retain(|name, _| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        });
        let folder = Self { path: path.into(), list, earlier, is_result };
        // The next run replaces or removes each of these.
        let inputs =
            folder.earlier.keys().map(|name| path.join(name)).filter(|file| input::was_read(file));
        let present = folder.results().map(|name| path.join(name));
        inputs.chain(present).try_for_each(|file| files::check_writable(&file))?;
        Ok(folder)
    }

    fn results(&self) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| (self.is_result)(name))
    }

    /// Whether an earlier run wrote this file, and nobody has changed it since.
    fn is_ours(&self, name: &str) -> bool {
        let path = self.path.join(name);
        let is_plain = path.symlink_metadata().is_ok_and(|file| file.is_file());
        let is_same = |&hash: &B256| fs::read(&path).is_ok_and(|bytes| keccak256(bytes) == hash);
        is_plain && self.earlier.get(name).is_some_and(is_same)
    }

    /// Writes the files, and removes those of the last run that are not among them.
    pub fn write<T: AsRef<[u8]>>(self, written: &[(String, T)]) -> Outcome {
        let hashes = written.iter().map(|(name, bytes)| (name.clone(), keccak256(bytes)));
        let list = List { version: VERSION, files: hashes.collect() };
        let is_stale = |name: &String| !list.files.contains_key(name);
        if let Some(name) = self.results().filter(is_stale).find(|name| !self.is_ours(name)) {
            return Err(Failure::input(anyhow!(
                "{} would pass for a result of this run, and is not ours to remove; move it, or \
                 choose another --out",
                self.path.join(name).display()
            )));
        }
        written.iter().try_for_each(|(name, _)| files::check_writable(&self.path.join(name)))?;

        let _writing = files::WRITING.lock();
        for name in self.earlier.keys().filter(|name| is_stale(name) && self.is_ours(name)) {
            let path = self.path.join(name);
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            // A folder goes only if it is empty now.
            let mut inner = path.ancestors().skip(1).take_while(|folder| *folder != self.path);
            _ = inner.try_for_each(fs::remove_dir);
        }
        files::replace(&self.list, serde_json::to_string_pretty(&list)? + "\n")?;
        written.iter().try_for_each(|(name, bytes)| files::replace(&self.path.join(name), bytes))
    }
}
