//! A statement with its proof, and the file that holds them.

use serde::{Deserialize, Serialize};
use thiserror::Error;

const FILE_VERSION: u64 = 1;

/// The four arguments of the Solidity verifier's `verify`, byte for byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    commitment: [u8; 32],
    point: Vec<u8>,
    value: [u8; 32],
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
    #[error("proof file version {0} is not supported; this release reads version 1")]
    Version(u64),
}

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Deserialize, Serialize)]
struct File {
    version: u64,
    commitment: String,
    point: String,
    value: String,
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
        Self { commitment, point, value, bytes }
    }

    /// The Merkle root of the committed polynomial, left-aligned and padded with zeros.
    pub fn commitment(&self) -> [u8; 32] {
        self.commitment
    }

    /// The coordinates of the point, each as its big-endian four-byte coefficients.
    pub fn point(&self) -> &[u8] {
        &self.point
    }

    /// The polynomial's value at the point, left-aligned and padded with zeros.
    pub fn value(&self) -> [u8; 32] {
        self.value
    }

    /// The prover's messages.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The proof file: JSON with the four parts in hex.
    pub fn encode(&self) -> Vec<u8> {
        let file = File {
            version: FILE_VERSION,
            commitment: const_hex::encode_prefixed(self.commitment),
            point: const_hex::encode_prefixed(&self.point),
            value: const_hex::encode_prefixed(self.value),
            proof: const_hex::encode_prefixed(&self.bytes),
        };
        let mut json = serde_json::to_vec_pretty(&file).expect("strings always serialise");
        json.push(b'\n');
        json
    }

    /// Reads a proof file.
    pub fn decode(file: &[u8]) -> Result<Self, ProofFileError> {
        let json = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
        let syntax = |error: serde_json::Error| ProofFileError::Syntax(error.to_string());
        let Header { version } = serde_json::from_slice(json).map_err(syntax)?;
        if version != FILE_VERSION {
            return Err(ProofFileError::Version(version));
        }
        let file: File = serde_json::from_slice(json).map_err(syntax)?;
        let hex = |key: &str, text: &str| {
            const_hex::decode(text.trim())
                .map_err(|error| ProofFileError::Syntax(format!("`{key}` is not hex: {error}")))
        };
        let word = |key: &str, text: &str| {
            <[u8; 32]>::try_from(hex(key, text)?)
                .map_err(|_| ProofFileError::Syntax(format!("`{key}` must be 32 bytes")))
        };
        Ok(Self {
            commitment: word("commitment", &file.commitment)?,
            point: hex("point", &file.point)?,
            value: word("value", &file.value)?,
            bytes: hex("proof", &file.proof)?,
        })
    }
}
