//! Artifacts by the hash of their inputs, so that a stale one is never found.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use alloy_primitives::hex;
use include_dir::{Dir, include_dir};

use super::{Artifact, BuildError, Solc};
use crate::Sources;

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/artifacts");

/// How many compilers run at a time. Each takes most of a gigabyte.
const COMPILERS: usize = 2;

/// How the file of these sources' artifact ends. Its label comes before.
fn suffix(sources: &Sources) -> String {
    format!(".{}.json", hex::encode(&Artifact::hash_inputs(sources)[..8]))
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Artifact {
    /// The artifact of these very sources, if this crate embeds it.
    pub fn built_in(sources: &Sources) -> Result<Option<Self>, BuildError> {
        let suffix = suffix(sources);
        let file = BUILT_IN.files().find(|file| name(file.path()).ends_with(&suffix));
        file.map(|file| Self::decode(&name(file.path()), file.contents())).transpose()
    }

    /// The embedded artifact of these sources, or else a fresh one.
    pub fn obtain(sources: &Sources, solc: &Solc) -> Result<Self, BuildError> {
        Self::built_in(sources)?.map_or_else(|| solc.compile(sources), Ok)
    }
}

/// A folder of artifacts, such as the one that is embedded.
#[doc(hidden)]
#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// The store in `folder`, which need not exist yet.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The artifact of these very sources, if it is here.
    pub fn get(&self, sources: &Sources) -> Result<Option<Artifact>, BuildError> {
        let suffix = suffix(sources);
        let found = self.files()?.into_iter().find(|path| name(path).ends_with(&suffix));
        found.map(|path| Artifact::decode(&name(&path), &fs::read(&path)?)).transpose()
    }

    /// Compiles what is missing of the labelled sources, and calls `compiling` before each.
    pub fn fill(
        &self,
        wanted: &[(String, Sources)],
        solc: &Solc,
        compiling: impl Fn(&str) + Sync,
    ) -> Result<(), BuildError> {
        fs::create_dir_all(&self.folder)?;
        let present = self.files()?;
        let mut missing = BTreeMap::new();
        for (label, sources) in wanted {
            let suffix = suffix(sources);
            if !present.iter().any(|path| name(path).ends_with(&suffix)) {
                missing.entry(suffix).or_insert((label, sources));
            }
        }
        let queue = Mutex::new(missing);
        let work = || -> Result<(), BuildError> {
            loop {
                let next = queue.lock().expect("no panic under the lock").pop_first();
                let Some((suffix, (label, sources))) = next else { return Ok(()) };
                compiling(label);
                let json = serde_json::to_string(&solc.compile(sources)?).expect("keys are text");
                let path = self.folder.join(format!("{label}{suffix}"));
                let draft = path.with_extension("part");
                fs::write(&draft, json + "\n")?;
                fs::rename(draft, path)?;
            }
        };
        thread::scope(|scope| {
            let workers = [(); COMPILERS].map(|()| scope.spawn(work));
            workers.into_iter().try_for_each(|worker| worker.join().expect("no panic in a worker"))
        })
    }

    /// Deletes the artifacts of all other sources.
    pub fn retain(&self, wanted: &[(String, Sources)]) -> Result<(), BuildError> {
        let suffixes: BTreeSet<_> = wanted.iter().map(|(_, sources)| suffix(sources)).collect();
        for path in self.files()? {
            if !suffixes.iter().any(|suffix| name(&path).ends_with(suffix)) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    fn files(&self) -> Result<Vec<PathBuf>, BuildError> {
        if !self.folder.exists() {
            return Ok(Vec::new());
        }
        let paths = fs::read_dir(&self.folder)?.map(|entry| entry.map(|entry| entry.path()));
        let mut paths = paths.collect::<Result<Vec<_>, _>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        Ok(paths)
    }
}
