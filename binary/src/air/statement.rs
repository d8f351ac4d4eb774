//! What the proof of an AIR over bits claims.

use extfield_protocol::{Keys, ProofFileError, ProofVersion};
use serde::Deserialize;

use super::stark::Stark;

/// There is a trace that meets the constraints with these public values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// Each 0 or 1.
    pub public_values: Vec<u32>,
}

/// Its keys in a proof file: how many values there are, and the verifier's argument in hex.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    public_bits: usize,
    public_bytes: String,
}

impl extfield_protocol::Statement for Statement {
    fn read(_: ProofVersion, keys: &Keys) -> Result<Option<Self>, ProofFileError> {
        if !keys.contains_key("public_bytes") {
            return Ok(None);
        }
        let syntax = ProofFileError::Syntax;
        let File { public_bits, public_bytes } =
            File::deserialize(keys).map_err(|error| syntax(error.to_string()))?;
        let bytes = const_hex::decode(public_bytes.trim())
            .map_err(|error| syntax(format!("`public_bytes` is not hex: {error}")))?;
        let bits = bytes.iter().flat_map(|&byte| (0..8).map(move |bit| u32::from(byte >> bit & 1)));
        let public_values = Vec::from_iter(bits.take(public_bits));
        if public_values.len() != public_bits || Stark::public_bytes(&public_values) != bytes {
            let fault = format!(
                "`public_bytes` must hold {public_bits} bits, and zeros to fill the last byte"
            );
            return Err(syntax(fault));
        }
        Ok(Some(Self { public_values }))
    }

    fn keys(&self) -> Keys {
        let bytes = const_hex::encode_prefixed(Stark::public_bytes(&self.public_values));
        let keys =
            [("public_bits", self.public_values.len().into()), ("public_bytes", bytes.into())];
        Keys::from_iter(keys.map(|(key, value)| (key.to_owned(), value)))
    }

    fn public_values(&self) -> Option<Vec<u32>> {
        Some(self.public_values.clone())
    }
}
