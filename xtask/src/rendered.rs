//! The default verifiers' Solidity, formatted and committed for people to read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result, anyhow, ensure};
use extfield_experiments::{Arithmetic, verifier, workloads};
use extfield_solc::{Artifact, Sources, standard_json};
use serde_json::json;

const FOLDER: &str = "verifier-sol/rendered";
/// Each folder there, with its workloads. The binary fields' files have the same paths as others.
const TREES: [(&str, &[&str]); 2] =
    [("", &["whir-ext5", "circle-stark", "air-lookup"]), ("binary/", &["binary-keccak"])];
/// The files there that are not generated.
const KEPT: [&str; 2] = ["README.md", "foundry.toml"];

/// The text of each file, by its path.
type Files = BTreeMap<String, String>;

struct Build {
    workload: &'static str,
    arithmetic: String,
    sources: Sources,
}

/// Rewrites the folder if it is stale, or in any case. Only then does it need `forge`.
pub fn refresh(root: &Path, everything: bool, log: impl Fn(String)) -> Result<()> {
    let (folder, wanted) = (root.join(FOLDER), wanted()?);
    if !everything && is_fresh(&folder, &wanted) {
        return Ok(());
    }
    log("rendering the Solidity".to_owned());
    // A draft, so that a missing formatter leaves nothing that would pass for fresh.
    let draft = folder.with_extension("part");
    remove(&draft)?;
    for (path, text) in &wanted {
        let path = draft.join(path);
        fs::create_dir_all(path.parent().expect("it lies in a folder"))?;
        fs::write(path, text)?;
    }
    for name in KEPT {
        fs::copy(folder.join(name), draft.join(name))?;
    }
    // The layout of some loops settles only in a second pass.
    let formatted = (0..2).try_for_each(|_| format(root, &draft));
    let formatted = formatted.and_then(|()| match is_fresh(&draft, &wanted) {
        true => Ok(()),
        false => Err(anyhow!("forge fmt changed more than the Solidity's layout")),
    });
    if formatted.is_ok() {
        remove(&folder)?;
        fs::rename(&draft, folder)?;
    }
    remove(&draft)?;
    formatted
}

fn wanted() -> Result<Files> {
    let mut all = Files::new();
    for (tree, workloads) in TREES {
        add_files(&mut all, tree, &builds(workloads)?);
    }
    Ok(all)
}

fn builds(names: &[&'static str]) -> Result<Vec<Build>> {
    let mut builds = Vec::new();
    for &name in names {
        let workload = workloads::named(name).expect("it is built in");
        for arm in [Arithmetic::software(), Arithmetic::precompiles()] {
            let sources = verifier(&workload, arm.set())?;
            builds.push(Build { workload: name, arithmetic: arm.name().to_owned(), sources });
        }
    }
    Ok(builds)
}

/// Each distinct Solidity file, and for each build an input for solc that names its files and asks
/// only for bytecode.
fn add_files(files: &mut Files, tree: &str, builds: &[Build]) {
    for Build { workload, arithmetic, sources } in builds {
        let (mut input, (file, contract)) = (standard_json(sources), sources.contract());
        input["settings"]["outputSelection"] =
            json!({ file: { contract: ["evm.bytecode.object"] } });
        for (path, text) in sources.files() {
            let shared = files.iter().find(|(_, other)| *other == text).map(|(at, _)| at.clone());
            let home = shared.unwrap_or_else(|| format!("{tree}{}", home(builds, path, text)));
            input["sources"][path] = json!({ "urls": [&home] });
            let rival = files.insert(home, text.clone());
            assert!(
                rival.is_none_or(|rival| rival == *text),
                "two versions of {path} have one name"
            );
        }
        files.insert(format!("builds/{workload}.{arithmetic}.json"), format!("{input:#}\n"));
    }
}

/// Where one version of a file is kept. Its name adds the workloads and the arithmetic that have
/// this version, where not all do.
fn home(builds: &[Build], path: &str, text: &str) -> String {
    let traits: [fn(&Build) -> &str; 2] = [|build| build.workload, |build| &build.arithmetic];
    let mut name = path.trim_end_matches(".sol").to_owned();
    for of in traits {
        let versions = || builds.iter().filter_map(|b| Some((of(b), b.sources.files().get(path)?)));
        let all: BTreeSet<_> = versions().map(|(owner, _)| owner).collect();
        let these: BTreeSet<_> =
            versions().filter(|(_, version)| *version == text).map(|(owner, _)| owner).collect();
        if these != all {
            name = format!("{name}.{}", Vec::from_iter(these).join("+"));
        }
    }
    name + ".sol"
}

/// Whether `folder` has just these files, with the same tokens and comments in any layout.
fn is_fresh(folder: &Path, wanted: &Files) -> bool {
    let Ok(mut found) = read(folder, "") else { return false };
    found.retain(|path, _| !KEPT.contains(&path.as_str()));
    let squeezed = |files: &Files| -> Vec<(String, String)> {
        files.iter().map(|(path, text)| (path.clone(), text.split_whitespace().collect())).collect()
    };
    let tokens = |files: &Files| {
        let all = files.iter().fold(Sources::default(), |all, (at, text)| all.with_file(at, text));
        Artifact::hash_inputs(&all)
    };
    squeezed(&found) == squeezed(wanted) && tokens(&found) == tokens(wanted)
}

fn read(folder: &Path, prefix: &str) -> io::Result<Files> {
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
fn format(root: &Path, folder: &Path) -> Result<()> {
    let pinned = Some(root.join(".ci/node_modules/.bin/forge")).filter(|forge| forge.exists());
    let mut forge = Command::new(pinned.unwrap_or_else(|| PathBuf::from("forge")));
    let finished = forge.args(["fmt", "--root"]).arg(folder).arg(folder).output();
    let finished = finished.context("cannot run forge; install it with `npm ci --prefix .ci`")?;
    let printed = String::from_utf8_lossy(&finished.stderr);
    ensure!(finished.status.success(), "forge fmt failed: {printed}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const REMEDY: &str = "run `cargo xtask`";

    fn folder() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(FOLDER)
    }

    #[test]
    fn the_committed_solidity_is_fresh_and_has_no_file_twice() {
        let wanted = wanted().unwrap();
        assert!(is_fresh(&folder(), &wanted), "{FOLDER} is stale: {REMEDY}");
        assert_eq!(BTreeSet::from_iter(wanted.values()).len(), wanted.len());
    }

    #[test]
    fn only_layout_may_differ() {
        let wanted = wanted().unwrap();
        let fresh_with = |file: &str, text: String| {
            let mut changed = wanted.clone();
            changed.insert(file.to_owned(), text);
            is_fresh(&folder(), &changed)
        };
        let file = "WhirVerifier.sol";
        let fresh_after = |from, to| fresh_with(file, wanted[file].replace(from, to));
        assert!(fresh_after("{\n", "\n{\n\n"));
        assert!(!fresh_after("return true", "return false"));
        assert!(!fresh_after("return true", "returntrue"));
        assert!(!fresh_after("@notice", "@dev"));
        assert!(!fresh_with("New.sol", String::new()));
    }
}
