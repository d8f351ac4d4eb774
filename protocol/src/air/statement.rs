//! What an AIR's proof claims.

use serde::Deserialize;

use crate::error::ProofFileError;
use crate::keys::{Keys, syntax};
use crate::proof;
use crate::version::ProofVersion;

/// There are traces that meet the constraints with these public values.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statement {
    /// Those of one table after another.
    pub public_values: Vec<u32>,
}

impl proof::Statement for Statement {
    fn read(_: ProofVersion, keys: &Keys) -> Result<Option<Self>, ProofFileError> {
        keys.contains_key("public_values")
            .then(|| Self::deserialize(keys).map_err(syntax))
            .transpose()
    }

    fn keys(&self) -> Keys {
        Keys::from_iter([("public_values".to_owned(), self.public_values.clone().into())])
    }

    fn public_values(&self) -> Option<Vec<u32>> {
        Some(self.public_values.clone())
    }
}
