//! Drives solc through its standard JSON interface.

use std::collections::BTreeMap;
use std::env;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use alloy_primitives::Bytes;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::{Artifact, BuildError, Symbols};
use crate::Sources;

/// The one compiler version, so that bytecode and gas repeat everywhere.
pub const SOLC_VERSION: &str = "0.8.39";

/// The compiler's input, which `solc --standard-json` and block explorers accept.
pub fn standard_json(sources: &Sources) -> Value {
    let files: Map<_, _> = sources
        .files()
        .iter()
        .map(|(path, text)| (path.clone(), json!({ "content": text })))
        .collect();
    let (file, name) = sources.contract();
    let outputs = [
        "abi",
        "evm.bytecode.object",
        "evm.deployedBytecode.object",
        "evm.deployedBytecode.sourceMap",
        "evm.deployedBytecode.generatedSources",
    ];
    json!({
        "language": "Solidity",
        "sources": files,
        "settings": {
            "evmVersion": "cancun",
            "optimizer": { "enabled": true, "runs": 100_000 },
            "metadata": { "appendCBOR": false },
            "outputSelection": { "*": { "": ["ast"] }, file: { name: outputs } },
        },
    })
}

/// A Solidity compiler: `solcjs` of the `solc` npm package, or a native solc.
#[derive(Debug)]
pub struct Solc {
    program: PathBuf,
    version: OnceLock<String>,
}

impl Solc {
    /// The named compiler, else the one in `EXTFIELD_SOLC`, else `solcjs` on the path.
    ///
    /// Nothing runs until there is something to compile.
    pub fn new(program: Option<&Path>) -> Self {
        let program = program
            .map(PathBuf::from)
            .or_else(|| env::var_os("EXTFIELD_SOLC").map(PathBuf::from))
            .unwrap_or_else(|| if cfg!(windows) { "solcjs.cmd" } else { "solcjs" }.into());
        Self { program, version: OnceLock::new() }
    }

    /// Fails unless the compiler runs and has the pinned version.
    pub fn check(&self) -> Result<(), BuildError> {
        let found = match self.version.get() {
            Some(found) => found,
            None => {
                let output = Command::new(&self.program).arg("--version").output();
                let printed = output.map_err(|error| self.missing(error))?.stdout;
                let printed = String::from_utf8_lossy(&printed);
                let line = printed.trim().lines().last().unwrap_or_default();
                self.version.get_or_init(|| line.trim_start_matches("Version: ").to_owned())
            }
        };
        if found.starts_with(&format!("{SOLC_VERSION}+")) {
            Ok(())
        } else {
            Err(BuildError::Version { program: self.program.clone(), found: found.clone() })
        }
    }

    /// Compiles the contract that `sources` names.
    pub fn compile(&self, sources: &Sources) -> Result<Artifact, BuildError> {
        self.check()?;
        let output = self.run(&standard_json(sources))?;
        let errors: Vec<_> = (output["errors"].as_array().into_iter().flatten())
            .filter(|message| message["severity"] == "error")
            .filter_map(|message| message["formattedMessage"].as_str())
            .collect();
        if !errors.is_empty() {
            return Err(BuildError::Compile(errors.concat().trim_end().to_owned()));
        }

        let (file, name) = sources.contract();
        let contract = &output["contracts"][file][name];
        let code = |kind: &str| {
            let hex = contract["evm"][kind]["object"].as_str();
            hex.and_then(|hex| hex.parse::<Bytes>().ok())
                .filter(|code| !code.is_empty())
                .ok_or_else(|| {
                    BuildError::Compile(format!("{file} has no deployable, linked contract {name}"))
                })
        };
        let (initcode, runtime) = (code("bytecode")?, code("deployedBytecode")?);
        let files = output["sources"].as_object().into_iter().flat_map(Map::values);
        let symbols =
            Symbols::new(files.map(|file| &file["ast"]), &contract["evm"]["deployedBytecode"]);
        Ok(Artifact::new(sources, contract["abi"].clone(), initcode, runtime.len(), symbols))
    }

    fn run(&self, input: &Value) -> Result<Value, BuildError> {
        // Files, because solcjs exits before a pipe has drained.
        let (mut stdin, mut stdout) = (tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(input.to_string().as_bytes())?;
        stdin.rewind()?;
        let finished = Command::new(&self.program)
            .arg("--standard-json")
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .output()
            .map_err(|error| self.missing(error))?;
        let mut printed = String::new();
        stdout.rewind()?;
        stdout.read_to_string(&mut printed)?;

        // solcjs prints a remark on SMT solvers first.
        parse_deep(&printed[printed.find('{').unwrap_or(0)..]).map_err(|error| {
            let stderr = String::from_utf8_lossy(&finished.stderr);
            BuildError::Compile(format!(
                "{}; unreadable output: {error}\n{stderr}",
                finished.status
            ))
        })
    }

    fn missing(&self, source: std::io::Error) -> BuildError {
        BuildError::NoCompiler { program: self.program.clone(), source }
    }
}

/// Parses JSON of any depth. An unrolled kernel's syntax tree passes serde_json's limit of 128.
fn parse_deep(json: &str) -> serde_json::Result<Value> {
    serde_json::from_str(json).or_else(|_| {
        if json.starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(json)?;
            items.into_iter().map(|item| parse_deep(item.get())).collect()
        } else {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json)?;
            fields.into_iter().map(|(key, field)| Ok((key, parse_deep(field.get())?))).collect()
        }
    })
}
