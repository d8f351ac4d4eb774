//! A set of Solidity files with the contract to build from them.

use std::collections::BTreeMap;

/// Solidity files, specialised for a field and a set of precompiles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    files: BTreeMap<String, String>,
    contract: (String, String),
}

impl Sources {
    /// The text of each file, by its path.
    pub fn files(&self) -> &BTreeMap<String, String> {
        &self.files
    }

    /// The file and the name of the contract to build. Both are empty for bare libraries.
    pub fn contract(&self) -> (&str, &str) {
        (&self.contract.0, &self.contract.1)
    }

    /// Adds a file, or replaces the one at `path`.
    #[must_use]
    pub fn with_file(mut self, path: impl Into<String>, text: impl Into<String>) -> Self {
        self.files.insert(path.into(), text.into());
        self
    }

    /// Names the contract to build.
    #[must_use]
    pub fn with_contract(mut self, file: impl Into<String>, name: impl Into<String>) -> Self {
        self.contract = (file.into(), name.into());
        self
    }
}
