//! A set of Solidity files with the contract to build from them.

use std::collections::BTreeMap;

use alloy_primitives::Bytes;

/// Solidity files, and the contract to build from them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    files: BTreeMap<String, String>,
    contract: (String, String),
    tables: Vec<Bytes>,
    mulfield: bool,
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

    /// The initcode of the contracts that hold tables too large for its own code. Deploy them
    /// first, and append their addresses to its initcode, one word each. Most contracts have none.
    pub fn tables(&self) -> &[Bytes] {
        &self.tables
    }

    /// Names the contracts of [`Self::tables`].
    #[must_use]
    pub fn with_tables(self, tables: Vec<Bytes>) -> Self {
        Self { tables, ..self }
    }

    /// Whether `sdiv` stands for the opcode `MULFIELD`. Then solc alone does not build them rightly.
    pub fn uses_mulfield(&self) -> bool {
        self.mulfield
    }

    /// Has [`Solc::compile`](crate::Solc::compile) put `MULFIELD` in the place of every signed
    /// division. No operand of one may be a literal, and the contract may create no other.
    #[must_use]
    pub fn with_mulfield(self) -> Self {
        Self { mulfield: true, ..self }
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
