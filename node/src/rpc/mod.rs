//! The JSON-RPC methods. A method converts types and calls the chain.

mod accounts;
mod blocks;
mod building;
mod calls;
mod convert;
mod fault;
mod fees;
mod filters;
mod info;
mod mining;
mod params;
mod past;
mod pool;
mod rewind;
mod send;
mod signing;
mod state;
mod subscriptions;
mod traces;

use std::io;
use std::sync::Arc;

use alloy_primitives::map::HashMap;
use serde::Serialize;

pub use self::fault::Fault;
use self::filters::Filters;
pub use self::params::Params;
pub use self::subscriptions::{Subscriber, Subscription};
use crate::chain::Chain;
use crate::error::{ChainError, Result};
use crate::server::{Budget, Sink};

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
    filters: Filters,
    stand_ins: bool,
    methods: Methods,
}

/// Writes a result as JSON. All that could fail, but for the writing, is done by then.
pub type Reply<'a> = Box<dyn FnOnce(&mut Sink) -> io::Result<()> + 'a>;

fn reply<'a>(result: impl Serialize + 'a) -> Reply<'a> {
    Box::new(move |out| Ok(serde_json::to_writer(out, &result)?))
}

type Method = Box<dyn for<'a> Fn(&'a Api, Params) -> Result<Reply<'a>> + Send + Sync>;

/// Each with whether it is quick.
#[derive(Default)]
struct Methods(HashMap<&'static str, (Method, bool)>);

impl Methods {
    /// Adds a method that may compute or wait, and so gets a thread to itself.
    fn add<T: Serialize + 'static>(
        &mut self,
        name: &'static str,
        method: fn(&Api, Params) -> Result<T>,
    ) {
        self.0.insert(name, (Box::new(move |api, params| method(api, params).map(reply)), false));
    }

    /// Adds a method that takes no lock for long, and has a short reply.
    fn add_quick<T: Serialize + 'static>(
        &mut self,
        name: &'static str,
        method: fn(&Api, Params) -> Result<T>,
    ) {
        self.add(name, method);
        self.0.entry(name).and_modify(|(_, is_quick)| *is_quick = true);
    }

    /// Adds a method that makes its result while it writes it.
    fn add_streamed(
        &mut self,
        name: &'static str,
        method: for<'a> fn(&'a Api, Params) -> Result<Reply<'a>>,
    ) {
        self.0.insert(name, (Box::new(method), false));
    }

    fn find(&self, name: &str) -> Option<&(Method, bool)> {
        let alias = || self.0.get(ALIASES.iter().find(|(alias, _)| *alias == name)?.1);
        let anvils = || self.find(&format!("anvil_{}", name.strip_prefix("hardhat_")?));
        self.0.get(name).or_else(alias).or_else(anvils)
    }
}

impl Api {
    pub fn new(chain: Arc<Chain>, stand_ins: bool) -> Self {
        let mut methods = Methods::default();
        for register in [
            accounts::register,
            blocks::register,
            building::register,
            calls::register,
            fees::register,
            filters::register,
            info::register,
            mining::register,
            pool::register,
            rewind::register,
            send::register,
            signing::register,
            state::register,
            traces::register,
        ] {
            register(&mut methods);
        }
        Self { chain, budget: Budget::new(), filters: Filters::default(), stand_ins, methods }
    }

    /// It may take long. Only a WebSocket has a `subscriber`.
    pub fn call(
        &self,
        name: &str,
        params: Params,
        subscriber: Option<&Subscriber>,
    ) -> Result<Reply<'_>> {
        match (name, subscriber) {
            ("eth_subscribe", Some(subscriber)) => {
                return subscriber.subscribe(self, params).map(reply);
            }
            ("eth_unsubscribe", Some(subscriber)) => {
                return subscriber.unsubscribe(params).map(reply);
            }
            ("eth_subscribe" | "eth_unsubscribe", None) => {
                return Err(ChainError::invalid("subscriptions need a WebSocket"));
            }
            _ => {}
        }
        let unknown = || ChainError::UnknownMethod(format!("{name:.100}"));
        let (method, _) = self.methods.find(name).ok_or_else(unknown)?;
        match past::ask_upstream(&self.chain, name, params)? {
            Some(result) => Ok(reply(result)),
            None => method(self, params),
        }
    }

    /// What [`Self::call`] gives, or nothing if that could take long.
    pub fn call_at_once(&self, name: &str, params: Params) -> Option<Result<Reply<'_>>> {
        match name {
            "eth_call" => calls::call_if_brief(self, params),
            "eth_getTransactionReceipt" => {
                blocks::receipt_if_brief(self, params).map(|receipt| Ok(reply(receipt)))
            }
            _ => self
                .methods
                .0
                .get(name)
                .filter(|(_, is_quick)| *is_quick)
                .map(|(method, _)| method(self, params)),
        }
    }
}
