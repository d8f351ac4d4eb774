//! Reads a user's Solidity file with the files that it imports.

use std::fs::File;
use std::io::{self, Read};
use std::path::{self, Component, Path, PathBuf};

use crate::Sources;

const MAX_FILES: usize = 1000;
const MAX_FILE_BYTES: u64 = 4 << 20;

/// The sources of `contract` in `file`. An import that does not start with a dot is looked for from
/// the file's folder.
pub fn read_sources(file: &Path, contract: &str) -> io::Result<Sources> {
    let file = normalise(&path::absolute(file)?);
    let root = file.parent().unwrap_or(&file);
    let unit = |path: &Path| path.to_string_lossy().replace('\\', "/");
    let mut sources = Sources::default().with_contract(unit(&file), contract);
    let mut pending = vec![file.clone()];
    while let Some(path) = pending.pop() {
        if sources.files().contains_key(&unit(&path)) {
            continue;
        }
        if sources.files().len() == MAX_FILES {
            return Err(io::Error::other(format!("more than {MAX_FILES} files are imported")));
        }
        let text = read(&root.join(&path)).map_err(|e| {
            io::Error::new(e.kind(), format!("cannot read {}: {e}", path.display()))
        })?;
        pending.extend(imports(&text).map(|import| match import.starts_with('.') {
            true => normalise(&path.with_file_name(import)),
            false => import.into(),
        }));
        sources = sources.with_file(unit(&path), text);
    }
    Ok(sources)
}

fn read(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    if File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_string(&mut text)? as u64 > MAX_FILE_BYTES
    {
        return Err(io::Error::other(format!("larger than the limit of {MAX_FILE_BYTES} bytes")));
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The paths of the import statements that start a line or follow a semicolon.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("import").filter_map(|(at, keyword)| {
        let (before, after) = (&text[..at], &text[at + keyword.len()..]);
        let statement = before.rsplit(['\n', '\r', ';']).next()?.trim().is_empty()
            && after.starts_with(|next: char| !next.is_alphanumeric() && next != '_');
        statement.then(|| after.split(';').next()?.split(['"', '\'']).nth(1))?
    })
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
        assert_eq!(imports(text).collect::<Vec<_>>(), ["./a.sol", "../b.sol", "lib/e.sol"]);
    }
}
