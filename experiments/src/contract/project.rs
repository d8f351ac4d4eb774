//! Finding all that was built with a contract, in the folders of Foundry and Hardhat.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{io, iter};

use extfield_verifier_sol::build::{Solc, read_sources};
use walkdir::WalkDir;

use super::compiled::{Compiled, Origin};
use super::formats::{self, File, Object};
use super::{choose, foundry};
use crate::{Error, input};

/// Hardhat's build-info files are the largest.
pub(super) const MAX_FILE_BYTES: u64 = 128 << 20;
pub(super) const MAX_SOURCE_BYTES: u64 = 4 << 20;
const MAX_ARTIFACTS: usize = 20_000;

pub(crate) type Project = Vec<Arc<Compiled>>;

/// The contract in a file, and its project, which includes it.
pub(super) fn read(
    path: &Path,
    name: Option<&str>,
    solc: &Solc,
) -> Result<(Arc<Compiled>, Project), Error> {
    let chosen = |all: &Project, name| choose(all, name).map_err(|error| error.in_file(path));
    if has_extension(path, "sol") {
        let (all, file) = compile(path, solc)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let own: Project = all.iter().filter(|one| one.source == file).cloned().collect();
        // With no name, the one that the file is named after, or else the file's only one.
        let own = match name {
            Some(_) => chosen(&own, name).or_else(|_| chosen(&all, name)),
            None => chosen(&own, Some(&stem)).or_else(|_| chosen(&own, None)),
        };
        return Ok((own?, all));
    }
    let file = load(path)?;
    let own = chosen(&file.contracts, name)?;
    let path = std::path::absolute(path)?;
    let mut project = match (&file.foundry, artifacts_folder(&path)) {
        (Some(_), Some(out)) => return Ok((with_sources(&path, out, file), in_folder(out)?)),
        (_, Some(artifacts)) if file.format.contains("artifact") => {
            let builds = own_build(&path, artifacts, &file).into_iter().chain(builds(artifacts));
            crate::distinct(builds)
                .iter()
                .flat_map(|path| load(path))
                .flat_map(|build| build.contracts)
                .collect()
        }
        _ => file.contracts,
    };
    // Hardhat's build has the same contract with its source map.
    let same = |one: &&Arc<Compiled>| {
        one.full_name() == own.full_name() && one.initcode.bytes == own.initcode.bytes
    };
    let own = project.iter().find(same).cloned().unwrap_or(own);
    project.insert(0, own.clone());
    Ok((own, project))
}

/// Every contract in a file, in a folder of artifacts, or in the project that has such a folder.
pub(crate) fn all(path: &Path, solc: &Solc) -> Result<Project, Error> {
    let path = &std::path::absolute(path)?;
    if has_extension(path, "sol") && !path.is_dir() {
        return Ok(compile(path, solc)?.0);
    }
    if !path.is_dir() {
        return match &load(path)?.contracts[..] {
            [_] => read(path, None, solc).map(|(own, rest)| iter::once(own).chain(rest).collect()),
            several => Ok(several.to_vec()),
        };
    }
    let found = match path.join("artifact.json") {
        ours if ours.is_file() => load(&ours)?.contracts,
        _ if path.join("build-info").is_dir() => in_folder(path)?,
        _ => built_in(path)?,
    };
    if found.is_empty() {
        return Err(Error::input("no build of Foundry or Hardhat is here").in_file(path));
    }
    Ok(found)
}

/// What Foundry and Hardhat have built in the project around `path`, if there is one.
pub(crate) fn around(path: &Path) -> Result<Project, Error> {
    let path = std::path::absolute(path)?;
    built_in(foundry::root(&path).unwrap_or(&path))
}

fn built_in(root: &Path) -> Result<Project, Error> {
    let folders = [foundry::folder(root, "out", "out"), root.join("artifacts")];
    let folders = folders.iter().filter(|folder| folder.join("build-info").is_dir());
    Ok(folders.map(|folder| in_folder(folder)).collect::<Result<Vec<_>, _>>()?.concat())
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Every contract, and the name of the file's own source.
fn compile(path: &Path, solc: &Solc) -> Result<(Project, String), Error> {
    let read = |path: &Path| input::read_text(path, MAX_SOURCE_BYTES).map_err(io::Error::other);
    let sources = read_sources(path, &read).map_err(Error::input)?;
    let built =
        formats::parse(&solc.compile_all(&sources)?).map_err(|error| error.in_file(path))?;
    Ok((built.contracts, sources.contract().0.to_owned()))
}

fn load(path: &Path) -> Result<File, Error> {
    let file = formats::parse(&input::read_text(path, MAX_FILE_BYTES)?);
    let file = file.map_err(|error| error.in_file(path))?;
    // Hardhat 3 keeps a build's output beside its input.
    if file.format.starts_with("hh3-sol-build-info") && !file.format.contains("output") {
        return load(&path.with_extension("output.json"));
    }
    Ok(file)
}

/// Both frameworks keep a folder `build-info` among their artifacts.
fn artifacts_folder(artifact: &Path) -> Option<&Path> {
    artifact.ancestors().skip(2).find(|folder| folder.join("build-info").is_dir())
}

fn builds(artifacts: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(artifacts.join("build-info")).max_depth(1).sort_by_file_name();
    let paths = entries.into_iter().flatten().map(|entry| entry.into_path());
    paths.filter(|path| has_extension(path, "json") && !path.with_extension("output.json").exists())
}

/// The build that made a Hardhat artifact.
fn own_build(artifact: &Path, artifacts: &Path, file: &File) -> Option<PathBuf> {
    let name = match &file.build_id {
        Some(id) => PathBuf::from(format!("{id}.output.json")),
        None => {
            let text =
                input::read_text(&artifact.with_extension("dbg.json"), MAX_SOURCE_BYTES).ok()?;
            let link: String = Object::parse(&text).ok()?.value("buildInfo")?;
            link.rsplit(['/', '\\']).next()?.into()
        }
    };
    Some(artifacts.join("build-info").join(name))
}

/// Hardhat's builds if the folder has any, and else Foundry's artifacts. What is neither is skipped.
fn in_folder(folder: &Path) -> Result<Project, Error> {
    let builds =
        builds(folder).flat_map(|path| load(&path)).filter(|file| file.format.starts_with("hh"));
    let mut project: Project = builds.flat_map(|build| build.contracts).collect();
    if !project.is_empty() {
        return Ok(project);
    }
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != "build-info").flatten();
    for (count, entry) in entries.filter(|entry| has_extension(entry.path(), "json")).enumerate() {
        if count == MAX_ARTIFACTS {
            return Err(
                Error::Input(format!("it has over {MAX_ARTIFACTS} artifacts")).in_file(folder)
            );
        }
        let file = load(entry.path()).ok().filter(|file| file.contracts.len() == 1);
        project.extend(file.map(|file| with_sources(entry.path(), folder, file)));
    }
    Ok(project)
}

/// The one contract of a Foundry artifact, with the way to its sources.
fn with_sources(artifact: &Path, out: &Path, mut file: File) -> Arc<Compiled> {
    let mut contract = Arc::unwrap_or_clone(file.contracts.remove(0));
    if let (Some((id, hashes)), Origin::Trees(tree, deployed)) = (file.foundry, &contract.origin) {
        let (own, tree) = ((contract.source.clone(), id), tree.clone());
        let sources =
            foundry::Sources { artifact: artifact.into(), out: out.into(), own, hashes, tree };
        contract.origin = Origin::Foundry(sources, deployed.clone());
    }
    Arc::new(contract)
}
