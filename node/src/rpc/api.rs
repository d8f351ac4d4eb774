//! What the methods share, and the table in which they register.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use alloy_primitives::map::HashMap;
use serde::Serialize;

use super::installed::Filters;
use super::params::Params;
use crate::budget::Budget;
use crate::chain::Chain;
use crate::error::Result;
use crate::sink::Sink;

/// Other nodes' names for our methods. Each `anvil_` method also answers as `hardhat_`.
const ALIASES: &[(&str, &str)] = &[
    ("anvil_increaseTime", "evm_increaseTime"),
    ("anvil_mine_detailed", "evm_mine_detailed"),
    ("anvil_revert", "evm_revert"),
    ("anvil_setAutomine", "evm_setAutomine"),
    ("anvil_setBlockGasLimit", "evm_setBlockGasLimit"),
    ("anvil_setERC20Balance", "anvil_dealERC20"),
    ("anvil_setIntervalMining", "evm_setIntervalMining"),
    ("anvil_setNextBlockTimestamp", "evm_setNextBlockTimestamp"),
    ("anvil_setTime", "evm_setTime"),
    ("anvil_snapshot", "evm_snapshot"),
    ("eth_networkId", "net_version"),
    ("eth_requestAccounts", "eth_accounts"),
    ("eth_signTypedData", "eth_signTypedData_v4"),
    ("eth_signTypedData_v3", "eth_signTypedData_v4"),
    ("evm_setAccountNonce", "anvil_setNonce"),
    ("hardhat_setPrevRandao", "anvil_setNextBlockPrevRandao"),
    ("tenderly_addBalance", "anvil_addBalance"),
    ("tenderly_setBalance", "anvil_setBalance"),
];

/// What the methods share.
pub struct Api {
    pub chain: Arc<Chain>,
    pub budget: Budget,
    pub(super) filters: Filters,
    pub(super) stand_ins: bool,
    pub(super) last_subscription: AtomicU64,
    pub(super) methods: Methods,
}

/// Writes a result as JSON. All that could fail, but for the writing, is done by then.
pub type Reply<'a> = Box<dyn FnOnce(&mut Sink) -> io::Result<()> + 'a>;

pub(super) fn reply<'a>(result: impl Serialize + 'a) -> Reply<'a> {
    Box::new(move |out| Ok(serde_json::to_writer(out, &result)?))
}

type Method = Box<dyn for<'a> Fn(&'a Api, Params) -> Result<Reply<'a>> + Send + Sync>;

/// Each with whether it is quick.
#[derive(Default)]
pub(super) struct Methods(HashMap<&'static str, (Method, bool)>);

impl Methods {
    /// Adds a method that may compute or wait, and so gets a thread to itself.
    pub fn add<T: Serialize + 'static>(
        &mut self,
        name: &'static str,
        method: fn(&Api, Params) -> Result<T>,
    ) {
        self.0.insert(name, (Box::new(move |api, params| method(api, params).map(reply)), false));
    }

    /// Adds a method that takes no lock for long, and has a short reply.
    pub fn add_quick<T: Serialize + 'static>(
        &mut self,
        name: &'static str,
        method: fn(&Api, Params) -> Result<T>,
    ) {
        self.add(name, method);
        self.0.entry(name).and_modify(|(_, is_quick)| *is_quick = true);
    }

    /// Adds a method that makes its result while it writes it.
    pub fn add_streamed(
        &mut self,
        name: &'static str,
        method: for<'a> fn(&'a Api, Params) -> Result<Reply<'a>>,
    ) {
        self.0.insert(name, (Box::new(method), false));
    }

    /// The method of just this name, if it is quick.
    pub fn find_quick(&self, name: &str) -> Option<&Method> {
        self.0.get(name).filter(|(_, is_quick)| *is_quick).map(|(method, _)| method)
    }

    pub fn find(&self, name: &str) -> Option<&(Method, bool)> {
        let alias = || self.0.get(ALIASES.iter().find(|(alias, _)| *alias == name)?.1);
        let anvils = || self.find(&format!("anvil_{}", name.strip_prefix("hardhat_")?));
        self.0.get(name).or_else(alias).or_else(anvils)
    }
}
