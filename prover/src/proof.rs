//! A statement with its proof, and the file that holds them.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::ProofVersion;

/// The arguments of the Solidity verifier's `verify` or `verifyMany`, byte for byte.
///
/// An AIR's statement is its [public values](Self::public_values). Its commitment and its value
/// are then zero, and its point is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    commitment: [u8; 32],
    point: Vec<u8>,
    /// Never empty.
    values: Vec<[u8; 32]>,
    public_values: Option<Vec<u32>>,
    bytes: Vec<u8>,
}

/// Why some bytes are not a proof file.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ProofFileError {
    /// The bytes are not the JSON object of a proof file.
    #[error("not a proof file: {0}")]
    Syntax(String),
    /// The file is of a version that this release does not know.
    #[error("proof file version {0} is not supported; this release reads versions 1 and 2")]
    Version(u64),
}

#[derive(Deserialize)]
struct Header {
    version: u64,
    public_values: Option<IgnoredAny>,
}

/// The file of an AIR's proof.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct AirFile {
    version: u64,
    public_values: Vec<u32>,
    proof: String,
}

#[derive(Deserialize, Serialize)]
struct File {
    version: u64,
    commitment: String,
    point: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    /// In place of `value`, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Vec<String>>,
    proof: String,
}

impl Proof {
    /// Joins the parts without checking them.
    pub fn from_parts(
        commitment: [u8; 32],
        point: Vec<u8>,
        value: [u8; 32],
        bytes: Vec<u8>,
    ) -> Self {
        Self { commitment, point, values: vec![value], public_values: None, bytes }
    }

    /// The same for an AIR.
    pub fn from_public_values(public_values: Vec<u32>, bytes: Vec<u8>) -> Self {
        let unused = Self::from_parts([0; 32], Vec::new(), [0; 32], bytes);
        Self { public_values: Some(public_values), ..unused }
    }

    /// The same for one point or more, which lie end to end. `None` if there is no value.
    pub fn from_many(
        commitment: [u8; 32],
        points: Vec<u8>,
        values: Vec<[u8; 32]>,
        bytes: Vec<u8>,
    ) -> Option<Self> {
        let proof = Self { commitment, point: points, values, public_values: None, bytes };
        (!proof.values.is_empty()).then_some(proof)
    }

    /// The format that the first byte names, if this release knows it.
    pub fn version(&self) -> Option<ProofVersion> {
        ProofVersion::from_number(*self.bytes.first()?)
    }

    /// A digest that fixes the polynomial. In format 1, the Merkle root and then zeros.
    pub fn commitment(&self) -> [u8; 32] {
        self.commitment
    }

    /// The coordinates of each point in turn, as big-endian four-byte coefficients.
    pub fn point(&self) -> &[u8] {
        &self.point
    }

    /// The polynomial's value at the first point, left-aligned and padded with zeros.
    pub fn value(&self) -> [u8; 32] {
        self.values[0]
    }

    /// The value at each point.
    pub fn values(&self) -> &[[u8; 32]] {
        &self.values
    }

    /// The public values of one table after another, if the proof is an AIR's.
    pub fn public_values(&self) -> Option<&[u32]> {
        self.public_values.as_deref()
    }

    /// The prover's messages.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The proof file: JSON with the statement and the bytes.
    pub fn encode(&self) -> Vec<u8> {
        let single = self.values.len() == 1;
        let file = File {
            version: self.version().unwrap_or(ProofVersion::V2).number().into(),
            commitment: const_hex::encode_prefixed(self.commitment),
            point: const_hex::encode_prefixed(&self.point),
            value: single.then(|| const_hex::encode_prefixed(self.value())),
            values: (!single).then(|| self.values.iter().map(const_hex::encode_prefixed).collect()),
            proof: const_hex::encode_prefixed(&self.bytes),
        };
        let json = match self.public_values.clone() {
            None => serde_json::to_vec_pretty(&file),
            Some(public_values) => {
                let File { version, proof, .. } = file;
                serde_json::to_vec_pretty(&AirFile { version, public_values, proof })
            }
        };
        let mut json = json.expect("strings always serialise");
        json.push(b'\n');
        json
    }

    /// Reads a proof file.
    pub fn decode(file: &[u8]) -> Result<Self, ProofFileError> {
        let json = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
        let syntax = |error: serde_json::Error| ProofFileError::Syntax(error.to_string());
        let Header { version, public_values } = serde_json::from_slice(json).map_err(syntax)?;
        if u8::try_from(version).ok().and_then(ProofVersion::from_number).is_none() {
            return Err(ProofFileError::Version(version));
        }
        let hex = |key: &str, text: &str| {
            const_hex::decode(text.trim())
                .map_err(|error| ProofFileError::Syntax(format!("`{key}` is not hex: {error}")))
        };
        let word = |key: &str, text: &str| {
            <[u8; 32]>::try_from(hex(key, text)?)
                .map_err(|_| ProofFileError::Syntax(format!("`{key}` must be 32 bytes")))
        };
        if public_values.is_some() {
            let file: AirFile = serde_json::from_slice(json).map_err(syntax)?;
            return Self::from_public_values(file.public_values, hex("proof", &file.proof)?)
                .of(version);
        }
        let file: File = serde_json::from_slice(json).map_err(syntax)?;
        let values = match (file.value, file.values) {
            (Some(value), None) => vec![word("value", &value)?],
            (None, Some(values)) if !values.is_empty() => {
                values.iter().map(|value| word("values", value)).collect::<Result<_, _>>()?
            }
            _ => {
                let fault = "it needs either `value` or a list of `values`, and not both";
                return Err(ProofFileError::Syntax(fault.into()));
            }
        };
        let proof = Self {
            commitment: word("commitment", &file.commitment)?,
            point: hex("point", &file.point)?,
            values,
            public_values: None,
            bytes: hex("proof", &file.proof)?,
        };
        proof.of(version)
    }

    /// A reader who goes by the file's version must not be handed a weaker format.
    fn of(self, version: u64) -> Result<Self, ProofFileError> {
        match self.version().filter(|inner| u64::from(inner.number()) != version) {
            Some(inner) => Err(ProofFileError::Syntax(format!(
                "its version is {version}, and its proof is of format {inner}"
            ))),
            None => Ok(self),
        }
    }
}
