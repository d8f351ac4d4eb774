//! The default verifiers' Solidity, formatted and committed for people to read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use extfield_verifier_sol::Sources;
use extfield_verifier_sol::build::{Artifact, standard_json};
use serde_json::json;

use crate::verifier::verifier;
use crate::{Arithmetic, Error, workloads};

const FOLDER: &str = "verifier-sol/rendered";
const WORKLOADS: [&str; 3] = ["whir-ext5", "circle-stark", "air-lookup"];
const SOLC_INPUT: &str = "solc-input.json";

/// Rewrites the builds that are stale, or all of them. Only then does it need `forge`.
pub fn refresh(root: &Path, everything: bool, log: impl Fn(String)) -> Result<(), Error> {
    for (label, sources) in builds()? {
        let folder = root.join(FOLDER).join(&label);
        if !everything && is_fresh(&folder, &sources) {
            continue;
        }
        log(format!("rendering {label}"));
        // A draft, so that a missing formatter leaves nothing that would pass for fresh.
        let draft = folder.with_extension("part");
        remove(&draft)?;
        for (path, text) in files(&sources) {
            let path = draft.join(path);
            fs::create_dir_all(path.parent().expect("it lies in a folder"))?;
            fs::write(path, text)?;
        }
        let formatted = format(root, &draft).and_then(|()| match is_fresh(&draft, &sources) {
            true => Ok(()),
            false => Err(Error::Check(format!("forge fmt changed more than {label}'s layout"))),
        });
        if formatted.is_ok() {
            remove(&folder)?;
            fs::rename(&draft, folder)?;
        }
        remove(&draft)?;
        formatted?;
    }
    Ok(())
}

fn builds() -> Result<Vec<(String, Sources)>, Error> {
    let mut builds = Vec::new();
    for name in WORKLOADS {
        let workload = workloads::named(name).expect("it is built in");
        for arm in [Arithmetic::software(), Arithmetic::precompiles()] {
            builds.push((format!("{name}.{}", arm.name()), verifier(&workload, arm.set())?));
        }
    }
    Ok(builds)
}

/// The Solidity, and an input for solc that names those files and asks only for bytecode.
fn files(sources: &Sources) -> BTreeMap<String, String> {
    let (mut input, (file, contract)) = (standard_json(sources), sources.contract());
    input["sources"] = json!({ file: { "urls": [file] } });
    input["settings"]["outputSelection"] = json!({ file: { contract: ["evm.bytecode.object"] } });
    let mut files = sources.files().clone();
    files.insert(SOLC_INPUT.to_owned(), format!("{input:#}\n"));
    files
}

/// Whether `folder` has just these files, with the same tokens and comments in any layout.
fn is_fresh(folder: &Path, sources: &Sources) -> bool {
    let Ok(found) = read(folder, "") else { return false };
    let squeezed = |files: &BTreeMap<String, String>| -> Vec<(String, String)> {
        files.iter().map(|(path, text)| (path.clone(), text.split_whitespace().collect())).collect()
    };
    let solidity = found.iter().filter(|(path, _)| *path != SOLC_INPUT);
    let formatted = solidity.fold(sources.clone(), |all, (path, text)| all.with_file(path, text));
    squeezed(&found) == squeezed(&files(sources))
        && Artifact::hash_inputs(&formatted) == Artifact::hash_inputs(sources)
}

fn read(folder: &Path, prefix: &str) -> io::Result<BTreeMap<String, String>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            files.append(&mut read(&entry.path(), &format!("{name}/"))?);
        } else {
            files.insert(name, fs::read_to_string(entry.path())?);
        }
    }
    Ok(files)
}

fn remove(folder: &Path) -> io::Result<()> {
    if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
}

/// Prefers the forge that CI pins, since versions differ in their layout.
fn format(root: &Path, folder: &Path) -> Result<(), Error> {
    let pinned = Some(root.join(".ci/node_modules/.bin/forge")).filter(|forge| forge.exists());
    let mut forge = Command::new(pinned.unwrap_or_else(|| PathBuf::from("forge")));
    let finished = forge.args(["fmt", "--root"]).arg(root.join(FOLDER)).arg(folder).output();
    let finished = finished.map_err(|error| {
        Error::Input(format!("cannot run forge: {error}; install it with `npm ci --prefix .ci`"))
    })?;
    if !finished.status.success() {
        let printed = String::from_utf8_lossy(&finished.stderr);
        return Err(Error::Check(format!("forge fmt failed: {printed}")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const REMEDY: &str = "run `cargo xtask`";

    fn folder(label: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(FOLDER).join(label)
    }

    #[test]
    fn the_committed_solidity_is_fresh() {
        for (label, sources) in builds().unwrap() {
            assert!(is_fresh(&folder(&label), &sources), "{FOLDER}/{label} is stale: {REMEDY}");
        }
    }

    #[test]
    fn only_layout_may_differ() {
        let (label, sources) = builds().unwrap().swap_remove(0);
        let file = sources.contract().0;
        let fresh_with = |from, to| {
            let text = sources.files()[file].replace(from, to);
            is_fresh(&folder(&label), &sources.clone().with_file(file, text))
        };
        assert!(fresh_with("{\n", "\n{\n\n"));
        assert!(!fresh_with("return true", "return false"));
        assert!(!fresh_with("return true", "returntrue"));
        assert!(!fresh_with("@notice", "@dev"));
        assert!(!is_fresh(&folder(&label), &sources.clone().with_file("New.sol", "")));
    }
}
