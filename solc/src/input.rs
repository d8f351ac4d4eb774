//! What the compiler is asked: its version, its settings and its outputs.

use serde_json::{Map, Value, json};

use crate::sources::Sources;

/// The one compiler version, so that bytecode and gas repeat everywhere.
pub const SOLC_VERSION: &str = "0.8.39";

pub const OUTPUTS: [&str; 5] = [
    "abi",
    "evm.bytecode.object",
    "evm.deployedBytecode.object",
    "evm.deployedBytecode.sourceMap",
    "evm.deployedBytecode.generatedSources",
];

/// The compiler's input, which `solc --standard-json` and block explorers accept.
pub fn standard_json(sources: &Sources) -> Value {
    let files: Map<_, _> = sources
        .files()
        .iter()
        .map(|(path, text)| (path.clone(), json!({ "content": text })))
        .collect();
    let (file, name) = sources.contract();
    json!({
        "language": "Solidity",
        "sources": files,
        "settings": {
            "evmVersion": "cancun",
            "optimizer": { "enabled": true, "runs": 100_000 },
            "metadata": { "appendCBOR": false },
            "outputSelection": { "*": { "": ["ast"] }, file: { name: OUTPUTS } },
        },
    })
}
