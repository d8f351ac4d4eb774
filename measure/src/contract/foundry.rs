//! The sources behind a Foundry artifact, which has a source map and mostly no syntax tree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use alloy_primitives::keccak256;
use extfield_solc::{Definitions, outline, parse_tree};
use serde_json::Value;

use super::object::Object;
use super::trees::Trees;
use crate::limits::{MAX_ARTIFACT_BYTES, MAX_SOURCE_BYTES};
use crate::reader::Reader;

#[derive(Clone, Debug)]
pub(crate) struct Sources {
    pub artifact: PathBuf,
    /// The folder of all artifacts.
    pub out: PathBuf,
    /// The artifact's own source, with its id.
    pub own: (String, u64),
    /// The hash of each source as it was compiled.
    pub hashes: BTreeMap<String, String>,
    /// The tree that `forge build --ast` puts into the artifact.
    pub tree: Arc<Trees>,
    pub reader: Arc<dyn Reader>,
}

/// The folder with `foundry.toml` at or above `path`.
pub(super) fn root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join("foundry.toml").is_file())
}

/// A folder that the project's default profile sets, or else the usual one.
pub(super) fn folder(root: &Path, key: &str, usual: &str, reader: &dyn Reader) -> PathBuf {
    let text = reader.text(&root.join("foundry.toml"), MAX_SOURCE_BYTES).unwrap_or_default();
    let settings = text.parse::<toml::Table>().unwrap_or_default();
    root.join((|| settings.get("profile")?.get("default")?.get(key)?.as_str())().unwrap_or(usual))
}

impl Sources {
    /// Those of the sources that have not changed since the build.
    pub fn definitions(&self) -> Definitions {
        let root = root(&self.out).or(self.out.parent()).unwrap_or(&self.out);
        let mut ids = self.ids(root).unwrap_or_default();
        ids.extend([self.own.clone()]);
        let texts = self.hashes.iter().filter_map(|(path, hash)| {
            let text = self.reader.text(&root.join(path), MAX_SOURCE_BYTES).ok()?;
            // Foundry gives the compiler Unix line ends.
            let same = |text: &String| keccak256(text).to_string() == *hash;
            Some((*ids.get(path)?, [text.replace("\r\n", "\n"), text].into_iter().find(same)?))
        });
        let texts: BTreeMap<_, _> = texts.collect();
        let mut definitions = if texts.contains_key(&self.own.1) {
            Definitions::default()
        } else {
            self.tree.definitions()
        };
        texts.iter().for_each(|(&id, text)| definitions.add(&outline(text, id)));
        definitions
    }

    /// Each build numbers its sources afresh, and only the cache says which build made an artifact.
    fn ids(&self, root: &Path) -> Option<BTreeMap<String, u64>> {
        let cache =
            folder(root, "cache_path", "cache", &*self.reader).join("solidity-files-cache.json");
        let cache = self.reader.text(&cache, MAX_ARTIFACT_BYTES).ok()?;
        let files = Object::parse(&cache).ok()?.object("files");
        let made = parse_tree(files.object(&self.own.0).0.get("artifacts")?.get()).ok()?;
        let build = self.out.join("build-info").join(format!("{}.json", self.build_id(&made)?));
        let build = self.reader.text(&build, MAX_ARTIFACT_BYTES).ok()?;
        let paths: BTreeMap<u64, String> =
            Object::parse(&build).ok()?.value("source_id_to_path")?;
        let agrees = paths.get(&self.own.1) == Some(&self.own.0);
        agrees.then(|| paths.into_iter().map(|(id, path)| (path, id)).collect())
    }

    /// The entries lie under the contract's name, the compiler's version and the profile.
    fn build_id<'a>(&self, entry: &'a Value) -> Option<&'a str> {
        match entry["path"].as_str() {
            Some(path) => entry["build_id"].as_str().filter(|_| self.artifact.ends_with(path)),
            None => entry.as_object()?.values().find_map(|inner| self.build_id(inner)),
        }
    }
}
