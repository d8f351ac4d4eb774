//! Artifacts in files named by their labels, and found by the hash of their inputs, so that a stale
//! one is never found.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use alloy_primitives::B256;

use crate::artifact::Artifact;
use crate::compiler::Solc;
use crate::error::BuildError;
use crate::sources::Sources;

/// How many compilers run at a time. Each takes most of a gigabyte.
const COMPILERS: usize = 2;

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A folder of artifacts.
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
        let wanted = Some(Artifact::hash_inputs(sources));
        let found = self.files()?.into_iter().find(|(_, inputs)| *inputs == wanted);
        found.map(|(path, _)| Artifact::decode(&name(&path), &fs::read(&path)?)).transpose()
    }

    /// Puts the artifact of each of the sources in `LABEL.json`. Equal sources share the file of
    /// their first label. It compiles only what is missing, and calls `compiling` before each.
    pub fn fill(
        &self,
        wanted: &[(String, Sources)],
        solc: &Solc,
        compiling: impl Fn(&str) + Sync,
    ) -> Result<(), BuildError> {
        fs::create_dir_all(&self.folder)?;
        let homes = homes(wanted)?;
        self.relabel(&homes)?;
        let present: Vec<_> = self.files()?.into_iter().filter_map(|(_, inputs)| inputs).collect();
        let missing = homes.into_iter().filter(|(inputs, _)| !present.contains(inputs));
        let queue = Mutex::new(missing.map(|(_, home)| home).collect::<BTreeMap<_, _>>());
        let work = || -> Result<(), BuildError> {
            loop {
                let next = queue.lock().expect("no panic under the lock").pop_first();
                let Some((label, sources)) = next else { return Ok(()) };
                compiling(label);
                let json = serde_json::to_string(&solc.compile(sources)?).expect("keys are text");
                self.write(label, (json + "\n").as_bytes())?;
            }
        };
        thread::scope(|scope| {
            let workers = [(); COMPILERS].map(|()| scope.spawn(work));
            workers.into_iter().try_for_each(|worker| worker.join().expect("no panic in a worker"))
        })
    }

    /// Deletes the artifacts of all other sources.
    pub fn retain(&self, wanted: &[(String, Sources)]) -> Result<(), BuildError> {
        let homes = homes(wanted)?;
        for (path, inputs) in self.files()? {
            if !inputs.is_some_and(|inputs| homes.contains_key(&inputs)) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// Moves fresh artifacts to their labels. All are read first, since two may change places.
    fn relabel(&self, homes: &Homes) -> io::Result<()> {
        let mut moved = Vec::new();
        for (path, inputs) in self.files()? {
            if let Some((label, _)) = inputs.and_then(|inputs| homes.get(&inputs))
                && path != self.path(label)
            {
                moved.push((label, fs::read(&path)?));
                fs::remove_file(path)?;
            }
        }
        moved.into_iter().try_for_each(|(label, json)| self.write(label, &json))
    }

    fn path(&self, label: &str) -> PathBuf {
        self.folder.join(format!("{label}.json"))
    }

    /// Writes all or nothing, since a file's first bytes vouch for the rest.
    fn write(&self, label: &str, json: &[u8]) -> io::Result<()> {
        let draft = self.path(label).with_extension("part");
        fs::write(&draft, json)?;
        fs::rename(draft, self.path(label))
    }

    /// Each file, with the hash of its inputs if it has one.
    fn files(&self) -> io::Result<Vec<(PathBuf, Option<B256>)>> {
        if !self.folder.exists() {
            return Ok(Vec::new());
        }
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                let mut head = Vec::new();
                File::open(&path)?.take(Artifact::HEAD_BYTES as u64).read_to_end(&mut head)?;
                files.push((path, Artifact::peek_inputs(&head)));
            }
        }
        Ok(files)
    }
}

/// The label under which each artifact is kept, with its sources, by the hash of its inputs.
type Homes<'a> = HashMap<B256, (&'a str, &'a Sources)>;

fn homes(wanted: &[(String, Sources)]) -> Result<Homes<'_>, BuildError> {
    let (mut homes, mut labels) = (Homes::new(), HashMap::new());
    for (label, sources) in wanted {
        let inputs = Artifact::hash_inputs(sources);
        if *labels.entry(label).or_insert(inputs) != inputs {
            let reason = "two different sources have this label".to_owned();
            return Err(BuildError::Artifact { name: label.clone(), reason });
        }
        homes.entry(inputs).or_insert((label, sources));
    }
    Ok(homes)
}

#[cfg(test)]
mod tests {
    use alloy_primitives::Bytes;
    use serde_json::Value;

    use super::*;
    use crate::symbols::Symbols;

    fn sources(text: &str) -> Sources {
        Sources::default().with_file("A.sol", text).with_contract("A.sol", "A")
    }

    /// A store that has the artifacts of these labelled texts.
    fn store(folder: &Path, held: &[(&str, &str)]) -> Store {
        let store = Store::new(folder);
        for (label, text) in held {
            let artifact =
                Artifact::new(&sources(text), Value::Null, Bytes::new(), 0, Symbols::default());
            store.write(label, &serde_json::to_vec(&artifact).unwrap()).unwrap();
        }
        store
    }

    fn refresh(store: &Store, wanted: &[(&str, &str)]) -> Result<(), BuildError> {
        let wanted: Vec<_> =
            wanted.iter().map(|(label, text)| (label.to_string(), sources(text))).collect();
        store.fill(&wanted, &Solc::new(Some(&store.folder.join("no-such-solc"))), |_| ())?;
        store.retain(&wanted)
    }

    #[test]
    fn a_comment_leaves_an_artifact_fresh_and_a_token_or_a_tag_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let store = store(folder.path(), &[("a", "contract A {}")]);
        refresh(&store, &[("a", "/// Why.\ncontract A {\n}\n")]).unwrap();
        for changed in ["contract A { uint x; }", "/// @custom:round\ncontract A {}"] {
            assert_eq!(store.get(&sources(changed)).unwrap(), None);
            let outcome = refresh(&store, &[("a", changed)]);
            assert!(matches!(outcome, Err(BuildError::NoCompiler { .. })));
        }
    }

    #[test]
    fn artifacts_follow_their_first_labels_without_a_compiler() {
        let folder = tempfile::tempdir().unwrap();
        let store = store(folder.path(), &[("a", "1"), ("b", "2"), ("c", "2"), ("d", "3")]);
        refresh(&store, &[("a", "2"), ("b", "1"), ("e", "1")]).unwrap();
        let mut files = store.files().unwrap();
        files.sort();
        let file = |label, text| (store.path(label), Some(Artifact::hash_inputs(&sources(text))));
        assert_eq!(files, [file("a", "2"), file("b", "1")]);
    }

    #[test]
    fn a_label_names_one_artifact() {
        let folder = tempfile::tempdir().unwrap();
        let outcome = refresh(&store(folder.path(), &[]), &[("a", "1"), ("a", "2")]);
        assert!(matches!(outcome, Err(BuildError::Artifact { .. })));
    }
}
