//! Reading the keys of a proof file.

use std::fmt::{self, Display};

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::error::ProofFileError;

/// The keys of a proof file, with their values.
pub type Keys = Map<String, Value>;

pub(crate) fn syntax(fault: impl Display) -> ProofFileError {
    ProofFileError::Syntax(fault.to_string())
}

/// The bytes that a key has in hex.
pub(crate) fn hex(key: &str, value: Option<&Value>) -> Result<Vec<u8>, ProofFileError> {
    let text = value
        .and_then(Value::as_str)
        .ok_or_else(|| syntax(format!("it has no text under `{key}`")))?;
    const_hex::decode(text.trim()).map_err(|error| syntax(format!("`{key}` is not hex: {error}")))
}

/// The same for 32 bytes.
pub(crate) fn word(key: &str, value: Option<&Value>) -> Result<[u8; 32], ProofFileError> {
    hex(key, value)?.try_into().map_err(|_| syntax(format!("`{key}` must be 32 bytes")))
}

/// Keys whose values are bytes.
pub(crate) fn in_hex<const N: usize>(parts: [(&str, &[u8]); N]) -> Keys {
    Keys::from_iter(
        parts.map(|(key, bytes)| (key.to_owned(), const_hex::encode_prefixed(bytes).into())),
    )
}

/// An object in which no key comes twice, since two programs could each read another of them.
pub(crate) struct Unique(pub Keys);

impl<'de> Deserialize<'de> for Unique {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Keys::new()))
    }
}

impl<'de> Visitor<'de> for Unique {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((key, value)) = map.next_entry::<String, Value>()? {
            if self.0.insert(key.clone(), value).is_some() {
                return Err(Error::custom(format!("`{key}` is given twice")));
            }
        }
        Ok(self)
    }
}
