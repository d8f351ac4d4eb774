//! Reads a user's Solidity file with the files that it imports.

use std::fmt::Write;
use std::path::{self, Component, Path, PathBuf};
use std::{fs, io};

use crate::sources::Sources;
use crate::tokens::tokens;

const MAX_FILES: usize = 1000;

/// Reads a text file, within a limit of its own.
type Read<'a> = &'a dyn Fn(&Path) -> io::Result<String>;

/// An import that starts with `prefix`, in a file under `context`, is looked for under `target`.
struct Remapping {
    context: PathBuf,
    prefix: String,
    target: String,
    /// The folder that `target` starts from.
    root: PathBuf,
}

/// The sources that `file` needs. Each import is rewritten to the path at which it was found, so
/// that a file is one source however it is reached.
///
/// Every file comes through `read`, which decides its encoding and its greatest size.
pub fn read_sources(file: &Path, read: Read) -> io::Result<Sources> {
    let file = normalise(&path::absolute(file)?);
    let unit = |path: &Path| path.to_string_lossy().replace('\\', "/");
    let mut sources = Sources::default().with_contract(unit(&file), "");
    let (own, mut pending) = (remappings(&file, read)?, vec![file.clone()]);
    while let Some(path) = pending.pop() {
        if sources.files().contains_key(&unit(&path)) {
            continue;
        }
        if sources.files().len() == MAX_FILES {
            return Err(io::Error::other(format!("more than {MAX_FILES} files are imported")));
        }
        let (text, mut rewritten, mut copied) = (read(&path)?, String::new(), 0);
        for import in imports(&text) {
            let found = resolve(import, &path, &file, &own).ok_or_else(|| {
                let places = "remappings.txt, foundry.toml, lib, node_modules or a folder above";
                io::Error::other(format!(
                    "{} imports {import:?}, which is not in {places}; install it, or add a remapping",
                    path.display()
                ))
            })?;
            let at = import.as_ptr().addr() - text.as_ptr().addr();
            rewritten += &text[copied..at];
            for byte in unit(&found).bytes() {
                write!(rewritten, "\\x{byte:02x}").expect("a string takes any text");
            }
            copied = at + import.len();
            pending.push(found);
        }
        sources = sources.with_file(unit(&path), rewritten + &text[copied..]);
    }
    Ok(sources)
}

/// Those of the nearest project around `file`, the most particular first.
fn remappings(file: &Path, read: Read) -> io::Result<Vec<Remapping>> {
    let names = ["remappings.txt", "foundry.toml"];
    let is_root = |folder: &&Path| names.iter().any(|name| folder.join(name).is_file());
    let Some(root) = file.ancestors().find(is_root) else { return Ok(Vec::new()) };
    let [listed, settings] = names.map(|name| root.join(name)).map(|path| match path.is_file() {
        true => read(&path),
        false => Ok(String::new()),
    });
    let settings = settings?
        .parse::<toml::Table>()
        .map_err(|error| io::Error::other(format!("foundry.toml: {error}")))?;
    let set = (|| settings.get("profile")?.get("default")?.get("remappings")?.as_array())();
    let (listed, set) = (listed?, set.into_iter().flatten().filter_map(toml::Value::as_str));
    let parse = |line: &str| {
        let (left, target) =
            line.trim().split_once('=').filter(|_| !line.trim().starts_with('#'))?;
        let (context, prefix) = left.split_once(':').unwrap_or(("", left));
        let (prefix, target) = (prefix.trim().into(), target.trim().into());
        Some(Remapping { context: root.join(context), prefix, target, root: root.into() })
    };
    let mut all: Vec<_> = listed.split(['\n', '\r']).chain(set).filter_map(parse).collect();
    all.sort_by_key(|one| std::cmp::Reverse((one.context.as_os_str().len(), one.prefix.len())));
    Ok(all)
}

/// Looks where solc, Foundry and Hardhat do.
fn resolve(import: &str, from: &Path, first: &Path, remappings: &[Remapping]) -> Option<PathBuf> {
    if import.starts_with("./") || import.starts_with("../") {
        return Some(normalise(&from.with_file_name(import)));
    }
    let remapped =
        remappings.iter().filter(|one| from.starts_with(&one.context)).filter_map(|one| {
            let rest = import.strip_prefix(&one.prefix)?;
            // Foundry ends a target with a slash if its prefix has one.
            let slash = if one.prefix.ends_with('/') && !one.target.is_empty() { "/" } else { "" };
            Some(one.root.join(format!("{}{slash}{rest}", one.target)))
        });
    let (package, rest) = import.split_once('/').unwrap_or_default();
    let under = |folder: &Path| {
        let library = ["src", "contracts", ""]
            .map(|inner| folder.join("lib").join(package).join(inner).join(rest));
        [folder.join(import), folder.join("node_modules").join(import)].into_iter().chain(library)
    };
    // pnpm links each package from a store, where its own dependencies lie beside it.
    let real = fs::canonicalize(from).unwrap_or_default();
    let folders = [first, from, &real].into_iter().flat_map(|file| file.ancestors().skip(1));
    remapped.chain(folders.flat_map(under)).find(|path| path.is_file()).map(|path| normalise(&path))
}

/// The paths of the import statements, as slices of `text`.
fn imports(text: &str) -> Vec<&str> {
    let tokens = tokens(text);
    let statements = tokens.split(|&token| token == "import").skip(1);
    let paths =
        statements.filter_map(|rest| rest.iter().find(|token| token.starts_with(['"', '\''])));
    paths.filter_map(|path| path.get(1..path.len() - 1)).collect()
}

/// Resolves `.` and `..` as solc does, without looking at the disk.
fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    normal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_imports_in_each_form() {
        let text = "import './a.sol'; import {B,\n C} from \"../b.sol\";\r\n\
                    // import \"c.sol\";\nimported = \"d\";\n  import * as E from \"lib/e.sol\";";
        assert_eq!(imports(text), ["./a.sol", "../b.sol", "lib/e.sol"]);
    }

    #[test]
    fn every_file_comes_through_the_reader() {
        let folder = tempfile::tempdir().unwrap();
        let texts = [
            ("A.sol", "import 'b/B.sol'; import 'c/C.sol';"),
            ("remappings.txt", "b/=one/"),
            ("foundry.toml", "profile.default.remappings = ['c/=two/']"),
            ("one/B.sol", "contract B {}"),
            ("two/C.sol", "contract C {}"),
        ];
        for (name, _) in texts {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, [0xff, 0xfe]).unwrap();
        }
        let read = |path: &Path| {
            Ok(texts.iter().find(|(name, _)| path.ends_with(name)).unwrap().1.to_owned())
        };
        let sources = read_sources(&folder.path().join("A.sol"), &read).unwrap();
        assert!(sources.files().values().skip(1).eq(["contract B {}", "contract C {}"]));
    }
}
