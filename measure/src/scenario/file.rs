//! The scenario file: deployments and calls, in TOML.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use alloy_dyn_abi::JsonAbiExt;
use alloy_json_abi::{Function, JsonAbi};
use alloy_primitives::{B256, U256};
use extfield_solc::Solc;
use serde::Deserialize;
use toml::Value;

use super::arguments::Arguments;
use super::broadcast;
use super::references::{CalldataForm, References};
use super::steps::{Scenario, Setting, ends_in_a_call, up_to};
use crate::contract::{Contract, Finder, Libraries};
use crate::error::Error;
use crate::hex::parse_hex;

const VERSION: i64 = 1;
const MAX_BYTES: usize = 4 << 20;
/// A broadcast file holds every deployment as hex, and every receipt.
const MAX_BROADCAST_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: i64,
    #[serde(default)]
    steps: Vec<toml::Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Deploy {
    deploy: String,
    contract: Option<PathBuf>,
    name: Option<String>,
    workload: Option<String>,
    arithmetic: Option<String>,
    #[serde(default)]
    libraries: BTreeMap<String, Value>,
    #[serde(default)]
    args: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    call: Value,
    function: Option<String>,
    #[serde(default)]
    args: Vec<Value>,
    data: Option<String>,
    calldata: Option<PathBuf>,
    calldata_format: Option<CalldataForm>,
}

struct Draft<'a> {
    scenario: Scenario,
    arguments: Arguments<'a>,
    /// Each library is deployed once for all steps.
    libraries: Libraries,
    solc: &'a Solc,
}

impl Scenario {
    /// Reads a scenario file or a broadcast of `forge script`, up to its step number `last`.
    pub fn read(
        path: &Path,
        last: Option<usize>,
        solc: &Solc,
        references: &dyn References,
    ) -> Result<Self, Error> {
        let reader = references.reader();
        let text = reader.text(path, MAX_BROADCAST_BYTES)?;
        let scenario = match text.trim_start().starts_with('{') {
            true => broadcast::read(&text, path, last, Finder(&reader)),
            false => parse(&text, path, last, solc, references),
        };
        scenario.map_err(|error| error.in_file(path))
    }
}

fn parse(
    text: &str,
    path: &Path,
    last: Option<usize>,
    solc: &Solc,
    references: &dyn References,
) -> Result<Scenario, Error> {
    if text.len() > MAX_BYTES {
        return Err(Error::Input(format!("a scenario has at most {MAX_BYTES} bytes")));
    }
    let table: toml::Table = text.parse().map_err(Error::input)?;
    if let Some(version) = table.get("version").filter(|&found| *found != VERSION.into()) {
        return Err(Error::Input(format!(
            "its version is {version}, and this release reads {VERSION}"
        )));
    }
    let File { steps, .. } = keys(table)?;
    let arguments =
        Arguments { folder: path.parent().unwrap_or(path), names: BTreeMap::new(), references };
    let mut draft =
        Draft { scenario: Scenario::default(), arguments, libraries: Libraries::new(), solc };
    for (number, step) in (1..).zip(up_to(steps, last)?) {
        let label = format!("step {number}");
        draft.step(step, label.clone()).map_err(|error| error.at(label))?;
    }
    ends_in_a_call(draft.scenario)
}

fn keys<T: serde::de::DeserializeOwned>(table: toml::Table) -> Result<T, Error> {
    table
        .try_into()
        .map_err(|error: toml::de::Error| Error::input(error.to_string().trim().replace('\n', " ")))
}

impl Draft<'_> {
    fn step(&mut self, mut step: toml::Table, label: String) -> Result<(), Error> {
        let mut setting = Setting { label, ..Setting::default() };
        let mut number = |key| {
            step.remove(key)
                .map(|value| self.arguments.number(&value).map_err(|e| e.at(key)))
                .transpose()
        };
        setting.value = number("value")?.unwrap_or_default();
        setting.prevrandao = number("prevrandao")?.map_or(B256::ZERO, B256::from);
        setting.timestamp = number("timestamp")?.map(|time: U256| time.saturating_to());
        if let Some(from) = step.remove("from") {
            setting.from = self.arguments.address(&from).map_err(|error| error.at("from"))?;
        }
        match (step.contains_key("deploy"), step.contains_key("call")) {
            (true, false) => self.deploy(keys(step)?, &setting),
            (false, true) => self.call(keys(step)?, &setting),
            _ => Err(Error::input("it needs either `deploy` or `call`")),
        }
    }

    fn deploy(&mut self, step: Deploy, setting: &Setting) -> Result<(), Error> {
        let references = self.arguments.references;
        let mut contract = match (&step.contract, &step.workload) {
            (Some(file), None) if step.arithmetic.is_none() => Contract::read(
                &self.arguments.folder.join(file),
                step.name.as_deref(),
                self.solc,
                &references.reader(),
            )?,
            (None, Some(workload)) if step.name.is_none() && step.args.is_empty() => {
                let arithmetic = step.arithmetic.as_ref().map(|name| self.beside(name));
                references.built(&self.beside(workload), arithmetic.as_deref(), self.solc)?
            }
            _ => {
                let fault = "a deployment needs either `contract`, which may have `name` and `args`, or \
                     `workload`, which may have `arithmetic`";
                return Err(Error::input(fault));
            }
        };
        // The addresses of a verifier's tables are its arguments.
        if contract.tables().is_empty() {
            let constructor = contract.own.abi.constructor().cloned();
            let inputs = constructor.as_ref().map_or(&[][..], |constructor| &constructor.inputs);
            let values = self.arguments.all(inputs, &step.args, "the constructor")?;
            let encoded = constructor.map(|one| one.abi_encode_input(&values)).transpose();
            contract = contract.with_arguments(&encoded.map_err(Error::input)?.unwrap_or_default());
        } else if !step.args.is_empty() {
            return Err(Error::input(
                "this verifier takes no `args`: its tables are deployed for it",
            ));
        }
        let mut libraries = self.libraries.clone();
        let mut named = Vec::new();
        for (name, address) in &step.libraries {
            let unknown = || Error::Input(format!("the contract has no library {name:?}"));
            named.push(contract.placeholder(name).ok_or_else(unknown)?);
            libraries.insert(named[named.len() - 1].clone(), self.arguments.address(address)?);
        }
        let address = self.scenario.deploy(&contract, &mut libraries, setting)?;
        self.libraries.extend(libraries.into_iter().filter(|(key, _)| !named.contains(key)));
        match self.arguments.names.insert(step.deploy.clone(), address) {
            Some(_) => Err(Error::Input(format!("{:?} is deployed already", step.deploy))),
            None => Ok(()),
        }
    }

    /// A file beside the scenario if there is one, and else the name as it is.
    fn beside(&self, name: &str) -> String {
        let path = self.arguments.folder.join(name);
        if path.is_file() { path.to_string_lossy().into_owned() } else { name.to_owned() }
    }

    fn call(&mut self, step: Call, setting: &Setting) -> Result<(), Error> {
        let to = self.arguments.address(&step.call).map_err(|error| error.at("call"))?;
        let data = match (&step.function, &step.data, &step.calldata) {
            (Some(function), None, None) => {
                let abi = self.scenario.deployed.get(&to).map(|contract| &contract.abi);
                let function = find(abi, function, step.args.len())?;
                let values =
                    self.arguments.all(&function.inputs, &step.args, &function.signature())?;
                function.abi_encode_input(&values).map_err(Error::input)?
            }
            (None, data, None) if step.args.is_empty() => {
                parse_hex(data.as_deref().unwrap_or_default())?
            }
            (None, None, Some(file)) if step.args.is_empty() => self
                .arguments
                .references
                .calldata(&self.arguments.folder.join(file), step.calldata_format)?,
            _ => {
                return Err(Error::input(
                    "a call takes only one of `function`, `data` and `calldata`, and `args` only \
                     with `function`",
                ));
            }
        };
        self.scenario.push(setting, to.into(), data);
        Ok(())
    }
}

/// A function by its signature, or by its name in the contract's ABI.
fn find(abi: Option<&JsonAbi>, name: &str, arguments: usize) -> Result<Function, Error> {
    if name.contains('(') {
        return Function::parse(name).map_err(|error| Error::Input(format!("`function`: {error}")));
    }
    let named = abi.and_then(|abi| abi.function(name)).map_or(&[][..], Vec::as_slice);
    let fitting: Vec<_> =
        named.iter().filter(|one| named.len() == 1 || one.inputs.len() == arguments).collect();
    let [function] = fitting[..] else {
        let known =
            Vec::from_iter(abi.into_iter().flat_map(JsonAbi::functions).map(Function::signature));
        return Err(Error::Input(format!(
            "the ABI has no function {name:?} for these arguments, or several; give one of these \
             signatures: {known:?}"
        )));
    };
    Ok(function.clone())
}
