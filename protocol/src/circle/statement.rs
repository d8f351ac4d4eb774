//! What a Circle STARK claims.

use super::air::{INPUTS, OUTPUTS};
use super::fixed::VERSION;
use crate::error::ProofFileError;
use crate::keys::{Keys, hex, in_hex, syntax, word};
use crate::proof;
use crate::version::ProofVersion;

/// The sequence from these two terms ends in that one. The parts are the arguments of the Solidity
/// verifier, byte for byte. A proof file has them as `commitment`, `point` and `value`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// The root of the trace's tree, and then zeros. It is the prover's first message.
    pub trace_root: [u8; 32],
    /// The first two terms, in four big-endian bytes each.
    pub inputs: Vec<u8>,
    /// The last term, and then zeros.
    pub outputs: [u8; 32],
}

impl proof::Statement for Statement {
    fn read(version: ProofVersion, keys: &Keys) -> Result<Option<Self>, ProofFileError> {
        if version != VERSION || !keys.contains_key("commitment") {
            return Ok(None);
        }
        let inputs = hex("point", keys.get("point"))?;
        if inputs.len() != 4 * INPUTS {
            return Ok(None);
        }
        if let Some(key) = ["values", "public_values"].iter().find(|&&key| keys.contains_key(key)) {
            return Err(syntax(format!("a Circle STARK has no `{key}`")));
        }
        let trace_root = word("commitment", keys.get("commitment"))?;
        Ok(Some(Self { trace_root, inputs, outputs: word("value", keys.get("value"))? }))
    }

    fn keys(&self) -> Keys {
        in_hex([
            ("commitment", &self.trace_root),
            ("point", &self.inputs),
            ("value", &self.outputs),
        ])
    }

    fn parts(&self) -> Keys {
        let mut parts = self.keys();
        parts.insert("values".to_owned(), vec![parts["value"].clone()].into());
        parts.insert("public_values".to_owned(), self.public_values().into());
        parts
    }

    fn public_values(&self) -> Option<Vec<u32>> {
        let terms = [&self.inputs, &self.outputs[..4 * OUTPUTS]].concat();
        Some(terms.as_chunks().0.iter().copied().map(u32::from_be_bytes).collect())
    }
}
