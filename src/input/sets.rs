//! A set of precompiles with their prices, by its name or from its file.

use std::path::Path;

use anyhow::{Context, anyhow};
use extfield_experiments::Arithmetic;
use extfield_precompiles::PrecompileSet;

use super::files::Input;
use crate::failure::{Failure, Outcome};

/// Far above a set of every operation in every field.
const MAX_FILE_BYTES: u64 = 1 << 20;

impl Input {
    /// The built-in set of this name, or else the one in the file at this path.
    pub fn set(&self, name: &str) -> Outcome<PrecompileSet> {
        PrecompileSet::named(name).map_or_else(|| self.set_file(name, &[]), Ok)
    }

    /// The same, where the report's names for its builds count too.
    pub fn arithmetic(&self, name: &str) -> Outcome<Arithmetic> {
        let from_file = || Ok(Arithmetic::new(name, self.set_file(name, &Arithmetic::NAMES)?));
        Arithmetic::named(name).map_or_else(from_file, Ok)
    }

    fn set_file(&self, name: &str, other_names: &[&str]) -> Outcome<PrecompileSet> {
        let path = Path::new(name);
        if path.try_exists().is_ok_and(|exists| !exists) {
            let names = [other_names, PrecompileSet::NAMES].concat().join(", ");
            return Err(Failure::input(anyhow!(
                "cannot use the precompile set {name}: no such file; give a TOML file or one of {names}"
            )));
        }
        let set = PrecompileSet::from_toml(&self.text(path, MAX_FILE_BYTES)?);
        set.with_context(|| format!("cannot use the precompile set {name}")).map_err(Failure::input)
    }
}
