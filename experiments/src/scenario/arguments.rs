//! A scenario's values, as the ABI's types.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use alloy_dyn_abi::{DynSolType, DynSolValue, Specifier};
use alloy_json_abi::Param;
use alloy_primitives::{Address, U256, hex};
use serde::Deserialize;
use toml::Value;

use crate::{CalldataForm, Error, input, read_calldata};

pub(super) struct Arguments<'a> {
    /// That of the scenario, from which its paths start.
    pub folder: &'a Path,
    /// The deployments so far.
    pub names: BTreeMap<String, Address>,
    pub note: &'a dyn Fn(String),
}

/// A value that stands in another file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Elsewhere {
    file: Option<PathBuf>,
    format: Option<CalldataForm>,
    proof: Option<PathBuf>,
    part: Option<Part>,
}

/// The keys of a proof file.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Part {
    Commitment,
    Point,
    Value,
    Values,
    PublicValues,
    Proof,
}

impl Arguments<'_> {
    pub fn all(
        &self,
        inputs: &[Param],
        given: &[Value],
        taker: &str,
    ) -> Result<Vec<DynSolValue>, Error> {
        if inputs.len() != given.len() {
            let (needed, found) = (inputs.len(), given.len());
            return Err(Error::Input(format!(
                "{taker} takes {needed} arguments, and `args` has {found}"
            )));
        }
        let one = |(number, (input, value)): (usize, (&Param, _))| {
            let kind = input.resolve().map_err(Error::input)?;
            self.value(&kind, value).map_err(|error| error.at(format!("argument {number}")))
        };
        (1..).zip(inputs.iter().zip(given)).map(one).collect()
    }

    pub fn address(&self, value: &Value) -> Result<Address, Error> {
        Ok(self.value(&DynSolType::Address, value)?.as_address().expect("it has that type"))
    }

    pub fn number(&self, value: &Value) -> Result<U256, Error> {
        Ok(self.value(&DynSolType::Uint(256), value)?.as_uint().expect("it has that type").0)
    }

    fn value(&self, kind: &DynSolType, value: &Value) -> Result<DynSolValue, Error> {
        let unfit = || Error::Input(format!("{:.80} is no {kind}", value.to_string()));
        let each = |kinds: &mut dyn Iterator<Item = &DynSolType>, items: &[Value]| {
            kinds.zip(items).map(|(kind, item)| self.value(kind, item)).collect::<Result<_, _>>()
        };
        Ok(match (kind, value) {
            (_, Value::Table(table)) => self.value(kind, &self.read(table)?)?,
            (DynSolType::String, Value::String(text)) => text.clone().into(),
            (DynSolType::Address, Value::String(name)) if self.names.contains_key(name) => {
                self.names[name].into()
            }
            (DynSolType::Address, Value::String(text)) => kind.coerce_str(text).map_err(|_| {
                Error::Input(format!("{text:?} is no address, and no earlier step deploys it"))
            })?,
            (DynSolType::Array(item), Value::Array(items)) => {
                DynSolValue::Array(each(&mut std::iter::repeat(&**item), items)?)
            }
            (DynSolType::FixedArray(item, len), Value::Array(items)) if *len == items.len() => {
                DynSolValue::FixedArray(each(&mut std::iter::repeat(&**item), items)?)
            }
            (DynSolType::Tuple(kinds), Value::Array(items)) if kinds.len() == items.len() => {
                DynSolValue::Tuple(each(&mut kinds.iter(), items)?)
            }
            (_, Value::String(text)) => kind.coerce_str(text).map_err(|_| unfit())?,
            (DynSolType::Uint(_) | DynSolType::Int(_), Value::Integer(number)) => {
                kind.coerce_str(&number.to_string()).map_err(|_| unfit())?
            }
            (DynSolType::Bool, &Value::Boolean(flag)) => flag.into(),
            _ => return Err(unfit()),
        })
    }

    fn read(&self, table: &toml::Table) -> Result<Value, Error> {
        let text = |bytes: &[u8]| Value::String(hex::encode_prefixed(bytes));
        match table
            .clone()
            .try_into()
            .map_err(|error: toml::de::Error| Error::input(error.message()))?
        {
            Elsewhere { file: Some(file), format, proof: None, part: None } => {
                Ok(text(&read_calldata(&self.folder.join(file), format, self.note)?))
            }
            Elsewhere { file: None, format: None, proof: Some(file), part } => {
                let proof = input::read_proof(&self.folder.join(file))?;
                Ok(match part.unwrap_or(Part::Proof) {
                    Part::Commitment => text(&proof.commitment()),
                    Part::Point => text(proof.point()),
                    Part::Value => text(&proof.value()),
                    Part::Values => {
                        Value::Array(proof.values().iter().map(|value| text(value)).collect())
                    }
                    Part::PublicValues => proof.public_values().unwrap_or_default().to_vec().into(),
                    Part::Proof => text(proof.bytes()),
                })
            }
            _ => Err(Error::input(
                "a table has a `file` with any `format`, or a `proof` with any `part`",
            )),
        }
    }
}
