//! A contract to measure, read from whatever a compiler or a framework wrote.

use alloy_dyn_abi::{DynSolValue, JsonAbiExt};
use alloy_json_abi::JsonAbi;
use alloy_primitives::{Address, Bytes, hex};
use alloy_sol_types::{Panic, Revert, SolError};
use extfield_verifier_sol::build::{Artifact, Symbols};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Error;

/// The largest deployed code that is measured. It is Amsterdam's limit, and near what the 2^24 gas
/// of an Osaka transaction can deploy.
pub(crate) const MAX_CODE_BYTES: usize = 65_536;

/// Initcode, with the ABI and the symbols if its file had them.
#[derive(Clone, Debug, Default)]
pub struct Contract {
    initcode: Vec<u8>,
    /// Contracts that are deployed first. Their addresses are the constructor's arguments.
    pub(crate) tables: Vec<Bytes>,
    abi: JsonAbi,
    symbols: Symbols,
}

impl From<&Artifact> for Contract {
    fn from(artifact: &Artifact) -> Self {
        Self {
            initcode: artifact.initcode().to_vec(),
            tables: artifact.tables().to_vec(),
            abi: read_abi(artifact.abi()),
            symbols: artifact.symbols().clone(),
        }
    }
}

impl Contract {
    /// Reads initcode as hex, or a JSON artifact of Foundry, Hardhat, solc or `extfield verifier`.
    ///
    /// `name` chooses among the contracts of a file that holds several.
    pub fn parse(text: &str, name: Option<&str>) -> Result<Self, Error> {
        if !text.trim_start().starts_with(['{', '[']) {
            return Ok(Self { initcode: parse_code(text)?, ..Self::default() });
        }
        let file: Value = serde_json::from_str(text)
            .map_err(|error| Error::Input(format!("invalid JSON: {error}")))?;
        if let Ok(artifact) = Artifact::deserialize(&file) {
            return Ok(Self::from(&artifact));
        }
        // Hardhat's build-info wraps solc's output.
        let file = file.get("output").unwrap_or(&file);
        let contract = match file["contracts"].as_object() {
            Some(contracts) => choose(contracts, name)?,
            None => file,
        };
        let code = initcode(contract).ok_or_else(|| {
            Error::Input("no bytecode in this JSON; give the compiler's artifact".to_owned())
        })?;

        let sources = file["sources"].as_object().into_iter().flat_map(Map::values);
        let trees = sources.chain([contract]).filter_map(|source| source.get("ast"));
        let deployed = contract.get("evm").unwrap_or(contract);
        Ok(Self {
            initcode: parse_code(code)?,
            tables: Vec::new(),
            abi: read_abi(&contract["abi"]),
            symbols: Symbols::new(trees, &deployed["deployedBytecode"]),
        })
    }

    /// The contract whose deployed code is the given hex.
    pub fn parse_deployed(text: &str) -> Result<Self, Error> {
        let code = parse_code(text)?;
        if code.len() > MAX_CODE_BYTES {
            return Err(Error::Input(format!("the code is over {MAX_CODE_BYTES} bytes")));
        }
        let [_, high, middle, low] = (code.len() as u32).to_be_bytes();
        // PUSH3 length, DUP1, PUSH1 12, PUSH0, CODECOPY, PUSH0, RETURN, INVALID
        let copier = [0x62, high, middle, low, 0x80, 0x60, 12, 0x5f, 0x39, 0x5f, 0xf3, 0xfe];
        Ok(Self { initcode: [&copier, &code[..]].concat(), ..Self::default() })
    }

    /// Appends the constructor's ABI-encoded arguments.
    #[must_use]
    pub fn with_arguments(mut self, arguments: &[u8]) -> Self {
        self.initcode.extend(arguments);
        self
    }

    /// The data of the transaction that deploys it.
    pub fn initcode(&self) -> &[u8] {
        &self.initcode
    }

    /// Has `create` deploy each table, and then the contract.
    pub(crate) fn deploy<E>(
        &self,
        mut create: impl FnMut(&[u8]) -> Result<Address, E>,
    ) -> Result<Address, E> {
        let mut initcode = self.initcode.clone();
        for table in &self.tables {
            initcode.extend(create(table)?.into_word());
        }
        create(&initcode)
    }

    pub(crate) fn has_function(&self, name: &str) -> bool {
        self.abi.function(name).is_some()
    }

    pub(crate) fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// Decodes revert data: a message, a panic, or an error of the ABI.
    pub(crate) fn explain_revert(&self, data: &Bytes) -> String {
        let named = || {
            let (selector, arguments) = data.split_first_chunk::<4>()?;
            let error = self.abi.errors().find(|error| error.selector() == selector)?;
            let values = error.abi_decode_input(arguments).ok()?;
            Some(format!("{}({})", error.name, show_all(&values)))
        };
        if data.is_empty() {
            "reverted with no data".to_owned()
        } else if let Ok(revert) = Revert::abi_decode(data) {
            format!("reverted with {:?}", revert.reason())
        } else if let Ok(panic) = Panic::abi_decode(data) {
            format!("reverted with {panic}")
        } else {
            format!("reverted with {}", named().unwrap_or_else(|| data.to_string()))
        }
    }
}

/// The ABI only names errors, so one that cannot be read is left out.
fn read_abi(abi: &Value) -> JsonAbi {
    serde_json::from_str(&abi.to_string()).unwrap_or_default()
}

fn show_all(values: &[DynSolValue]) -> String {
    let show = |value: &DynSolValue| match value {
        DynSolValue::Bool(flag) => flag.to_string(),
        DynSolValue::Int(number, _) => number.to_string(),
        DynSolValue::Uint(number, _) => number.to_string(),
        DynSolValue::Address(address) => address.to_string(),
        DynSolValue::String(text) => format!("{text:?}"),
        DynSolValue::Array(items) | DynSolValue::FixedArray(items) => {
            format!("[{}]", show_all(items))
        }
        DynSolValue::Tuple(items) => format!("({})", show_all(items)),
        other => hex::encode_prefixed(other.abi_encode_packed()),
    };
    values.iter().map(show).collect::<Vec<_>>().join(", ")
}

/// Where solc's standard JSON, Foundry, Hardhat, `--combined-json` and Remix put the initcode.
fn initcode(contract: &Value) -> Option<&str> {
    ["/evm/bytecode/object", "/bytecode/object", "/bytecode", "/bin", "/data/bytecode/object"]
        .into_iter()
        .find_map(|place| contract.pointer(place)?.as_str())
}

/// Picks from solc's `contracts`, which is keyed by file and then name, or by `file:name`.
fn choose<'a>(contracts: &'a Map<String, Value>, name: Option<&str>) -> Result<&'a Value, Error> {
    let mut all = Vec::new();
    for (key, value) in contracts {
        match value.as_object().filter(|_| initcode(value).is_none()) {
            Some(file) => all.extend(file.iter().map(|(name, one)| (format!("{key}:{name}"), one))),
            None => all.push((key.clone(), value)),
        }
    }
    all.retain(|(_, contract)| initcode(contract).is_some_and(|code| !code.is_empty()));
    let wanted = |key: &str| name.is_none_or(|n| key == n || key.ends_with(&format!(":{n}")));
    let matching: Vec<_> = all.iter().filter(|(key, _)| wanted(key)).collect();
    let names: Vec<_> = all.iter().map(|(key, _)| key.as_str()).collect();
    match matching[..] {
        [(_, contract)] => Ok(contract),
        _ if all.is_empty() => Err(Error::Input("no contract here has bytecode".to_owned())),
        _ => Err(Error::Input(format!("choose a contract with --name: {}", names.join(", ")))),
    }
}

fn parse_code(text: &str) -> Result<Vec<u8>, Error> {
    if text.contains("__$") {
        return Err(Error::Input("the bytecode needs libraries that are not linked".to_owned()));
    }
    let code = parse_hex(text)?;
    if code.is_empty() {
        return Err(Error::Input("the bytecode is empty, as that of an interface is".to_owned()));
    }
    Ok(code)
}

/// Reads hex in either letter case, with or without `0x` and quotes, and with any white space.
pub fn parse_hex(text: &str) -> Result<Vec<u8>, Error> {
    let mut digits = String::with_capacity(text.len());
    for (number, line) in (1..).zip(text.lines()) {
        let words = line.split(|c: char| c.is_whitespace() || "\"\u{feff}".contains(c));
        for word in words {
            let word = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
            if let Some(stray) = word.chars().find(|c| !c.is_ascii_hexdigit()) {
                return Err(Error::Input(format!("line {number}: {stray:?} is not a hex digit")));
            }
            digits.push_str(word);
        }
    }
    let odd = |_| Error::Input(format!("an odd number of hex digits ({})", digits.len()));
    hex::decode(&digits).map_err(odd)
}

/// Reads a calldata file. Text must be hex, and anything else is taken byte for byte.
pub fn parse_calldata(file: &[u8]) -> Result<Vec<u8>, Error> {
    if file.starts_with(b"\xff\xfe0\0") || file.starts_with(b"\xfe\xff\x000") {
        return Err(Error::Input("this is UTF-16 text; save it as UTF-8".to_owned()));
    }
    match str::from_utf8(file) {
        Ok(text) if text.chars().all(|c| c.is_whitespace() || !c.is_control()) => parse_hex(text),
        _ => Ok(file.to_vec()),
    }
}
