//! What a WHIR proof claims.

use serde_json::Value;

use crate::error::ProofFileError;
use crate::keys::{Keys, hex, in_hex, syntax, word};
use crate::proof;
use crate::version::ProofVersion;

/// The bytes of one coordinate in the smallest field.
const LEAST_POINT_BYTES: usize = 16;

/// The committed polynomial has these values at these points. The parts are the arguments of the
/// Solidity verifier, byte for byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// A digest that fixes the polynomial. In format 1, the Merkle root and then zeros.
    pub commitment: [u8; 32],
    /// The coordinates of each point in turn, as big-endian four-byte coefficients.
    pub points: Vec<u8>,
    /// The value at each point, left-aligned and padded with zeros.
    pub values: Vec<[u8; 32]>,
}

impl proof::Statement for Statement {
    fn read(version: ProofVersion, keys: &Keys) -> Result<Option<Self>, ProofFileError> {
        if !keys.contains_key("commitment") {
            return Ok(None);
        }
        let points = hex("point", keys.get("point"))?;
        // In version 1 the Circle STARK has the same keys, with less than a coordinate in `point`.
        if version == ProofVersion::V1 && points.len() < LEAST_POINT_BYTES {
            return Ok(None);
        }
        if keys.contains_key("public_values") {
            return Err(syntax("it has both a `commitment` and `public_values`"));
        }
        let values = match (keys.get("value"), keys.get("values")) {
            (Some(value), None) => vec![word("value", Some(value))?],
            (None, Some(Value::Array(values))) if !values.is_empty() => {
                values.iter().map(|value| word("values", Some(value))).collect::<Result<_, _>>()?
            }
            _ => return Err(syntax("it needs either `value` or a list of `values`, and not both")),
        };
        Ok(Some(Self { commitment: word("commitment", keys.get("commitment"))?, points, values }))
    }

    fn keys(&self) -> Keys {
        let mut keys = self.parts();
        keys.shift_remove(if self.values.len() == 1 { "values" } else { "value" });
        keys
    }

    fn parts(&self) -> Keys {
        let first = self.values.first().map_or(&[][..], |value| value);
        let mut parts =
            in_hex([("commitment", &self.commitment), ("point", &self.points), ("value", first)]);
        parts.insert(
            "values".to_owned(),
            self.values.iter().map(const_hex::encode_prefixed).collect(),
        );
        parts
    }

    fn commitment(&self) -> Option<[u8; 32]> {
        Some(self.commitment)
    }
}
