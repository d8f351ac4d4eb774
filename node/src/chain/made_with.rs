//! The rules that a state file was made with, for which Anvil's format has no place.

use extfield_precompiles::PrecompileSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::geth_json::{Object, Read, number, plain};
use crate::hardfork::Hardfork;
use crate::limits;
use crate::rules::Rules;
use crate::state::State;

const VERSION: u32 = 1;

/// What a node that resumes the file takes for the flags that are left out.
#[derive(Clone, Deserialize, Serialize)]
#[allow(missing_docs)]
pub struct MadeWith {
    version: u32,
    pub hardfork: Hardfork,
    pub chain_id: u64,
    /// Unless it was the fork's own.
    pub code_size_limit: Option<usize>,
    /// The upstream's block, if the chain is a fork.
    pub fork_block: Option<u64>,
    #[serde(serialize_with = "write_set", deserialize_with = "read_set")]
    pub precompiles: PrecompileSet,
}

impl MadeWith {
    pub(super) fn new(rules: &Rules, state: &State) -> Self {
        Self {
            version: VERSION,
            hardfork: rules.hardfork(),
            chain_id: rules.chain_id_in(state),
            code_size_limit: rules.chosen_code_size_limit(),
            fork_block: state.remote().map(|remote| remote.number),
            precompiles: rules.precompiles().clone(),
        }
    }

    pub(super) fn read(json: &str) -> Read<Self> {
        let version: u32 = Object::parse(json)?.require("version", number)?;
        if version != VERSION {
            return Err(format!("it has version {version}, and this node reads {VERSION}"));
        }
        let made: Self = plain(json)?;
        if made.fork_block > Some(limits::TIMESTAMP) {
            return Err(format!("its fork_block is over {}", limits::TIMESTAMP));
        }
        Ok(made)
    }
}

fn write_set<S: Serializer>(set: &PrecompileSet, json: S) -> Result<S::Ok, S::Error> {
    json.serialize_str(&set.to_toml())
}

fn read_set<'de, D: Deserializer<'de>>(json: D) -> Result<PrecompileSet, D::Error> {
    PrecompileSet::from_toml(&String::deserialize(json)?).map_err(de::Error::custom)
}
