//! Test vectors in go-ethereum's format: a JSON array for each precompile, named after it.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::de::{Error as _, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::field::Field;
use crate::operation::Operation;
use crate::set::PrecompileSet;

/// One call and its outcome.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct Vector {
    pub(super) input: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) expected_error: Option<String>,
    pub(super) name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) gas: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) no_benchmark: Option<bool>,
}

/// As Go reads it: keys in any letter case, the last of a repeated key, and unknown keys ignored.
impl<'de> Deserialize<'de> for Vector {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Keys;
        impl<'de> Visitor<'de> for Keys {
            type Value = Vector;

            fn expecting(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
                f.write_str("a test vector")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vector, A::Error> {
                let (mut input, mut expected, mut expected_error) = (None, None, None);
                let (mut name, mut gas, mut no_benchmark) = Default::default();
                while let Some(key) = map.next_key::<String>()? {
                    match key.to_lowercase().as_str() {
                        "input" => input = map.next_value()?,
                        "expected" => expected = map.next_value()?,
                        "expectederror" => expected_error = map.next_value()?,
                        "name" => name = map.next_value()?,
                        "gas" => gas = map.next_value()?,
                        "nobenchmark" => no_benchmark = map.next_value()?,
                        _ => _ = map.next_value::<IgnoredAny>()?,
                    }
                }
                let input = input.ok_or_else(|| A::Error::missing_field("Input"))?;
                Ok(Vector { input, expected, expected_error, name, gas, no_benchmark })
            }
        }
        deserializer.deserialize_map(Keys)
    }
}

/// Why a file holds no vectors.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FormatError(String);

/// Reads a file's vectors.
pub fn parse(json: &str) -> Result<Vec<Vector>, FormatError> {
    let vectors: Vec<Vector> = serde_json::from_str(json)
        .map_err(|error| FormatError(format!("not a JSON array of test vectors: {error}")))?;
    if vectors.is_empty() {
        return Err(FormatError("the array has no vectors".into()));
    }
    for (vector, number) in vectors.iter().zip(1..) {
        let fault = |fault| FormatError(format!("vector {number} ({:?}): {fault}", vector.name));
        if vector.expected.is_some() == vector.expected_error.is_some() {
            return Err(fault("give either Expected or ExpectedError".into()));
        }
        for (key, hex) in [("Input", Some(&vector.input)), ("Expected", vector.expected.as_ref())] {
            if let Some(Err(error)) = hex.map(const_hex::check) {
                return Err(fault(format!("{key} is not hex: {error}")));
            }
        }
    }
    Ok(vectors)
}

/// Writes vectors as JSON, one to a line.
pub fn to_json(vectors: &[Vector]) -> String {
    let line = |vector| serde_json::to_string(vector).expect("strings and numbers serialise");
    format!("[\n{}\n]\n", vectors.iter().map(line).collect::<Vec<_>>().join(",\n"))
}

/// The address of the precompile that a name starts with, such as `fail-ext5_mul_batch.json`.
pub fn address_of(name: &str) -> Option<u16> {
    let name = name.to_ascii_uppercase().replace('-', "_");
    let name = name.strip_prefix("FAIL_").or(name.strip_prefix("WORST_")).unwrap_or(&name);
    let pairs =
        Operation::ALL.iter().flat_map(|op| Field::ALL.iter().map(move |field| (op, *field)));
    pairs
        .filter_map(|(op, field)| Some((op.precompile_name(field), op.address(field)?)))
        .filter(|(known, _)| {
            name.strip_prefix(known).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        })
        .max_by_key(|(known, _)| known.len())
        .map(|(_, address)| address)
}

impl Vector {
    /// The vector's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its input, unless that is not hex.
    #[doc(hidden)]
    pub fn input(&self) -> Option<Vec<u8>> {
        const_hex::decode(&self.input).ok()
    }

    /// Runs the vector, and says how the outcome differs from the expected one.
    pub fn check(&self, set: &PrecompileSet, address: u16) -> Result<(), String> {
        let decode = |hex: &str| const_hex::decode(hex).map_err(|error| error.to_string());
        match (set.run(address, &decode(&self.input)?, u64::MAX), &self.expected) {
            (Ok(output), Some(expected)) if output.bytes != decode(expected)? => {
                Err(format!("returned {}, expected {expected}", const_hex::encode(output.bytes)))
            }
            (Ok(output), Some(_)) => match self.gas {
                Some(gas) if gas != output.gas => {
                    Err(format!("charged {} gas, expected {gas}", output.gas))
                }
                _ => Ok(()),
            },
            (Ok(_), None) => Err("succeeded, expected an error".into()),
            (Err(error), None) if self.expected_error == Some(error.to_string()) => Ok(()),
            (Err(error), _) => match &self.expected_error {
                Some(expected) => Err(format!("failed with \"{error}\", expected {expected:?}")),
                None => Err(format!("failed with \"{error}\", expected a result")),
            },
        }
    }
}
