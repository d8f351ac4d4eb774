//! A scenario as a list of transactions.
//!
//! A fresh node gives each contract an address that its sender's nonce decides, so a scenario is
//! plain transactions before anything runs.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use alloy_primitives::{Address, B256, Bytes, TxKind, U256};
use alloy_rpc_types_eth::TransactionRequest;
use extfield_rpc::Endpoint;
use extfield_solc::Solc;
use serde_json::{Value, json};

use crate::contract::{Compiled, Contract, Finder, Libraries, Project, explain_revert};
use crate::error::Error;
use crate::external::External;
use crate::reader::Reader;

const MAX_TRANSACTIONS: usize = 10_000;

/// Transactions, of which the last is the call to measure.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub(crate) steps: Vec<Step>,
    /// The contracts that it deploys itself.
    pub(super) deployed: HashMap<Address, Arc<Compiled>>,
    /// Others, which are known by their code.
    pub(super) project: Project,
    pub(super) nonces: HashMap<Address, u64>,
    pub(super) chain_id: Option<u64>,
    /// The node and the block to start from, in place of an empty chain.
    pub(super) upstream: Option<(Endpoint, i64)>,
    /// What the call cost on that node.
    pub(crate) external: Option<External>,
}

/// One transaction, in a block of its own.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// How an error names it. That of a lone contract's deployment is empty.
    pub label: String,
    /// Requests that prepare its block.
    pub before: Vec<(&'static str, Value)>,
    pub request: TransactionRequest,
}

/// Who sends a step, and in what block.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub(super) label: String,
    pub(super) from: Address,
    pub(super) value: U256,
    /// A node's own would differ from fork to fork.
    pub(super) prevrandao: B256,
    pub(super) timestamp: Option<u64>,
}

impl Default for Setting {
    fn default() -> Self {
        let (from, _) = extfield_node::dev_accounts().next().expect("there are ten");
        Self {
            label: String::new(),
            from,
            value: U256::ZERO,
            prevrandao: B256::ZERO,
            timestamp: None,
        }
    }
}

impl Scenario {
    /// Deploys a contract with its libraries, and calls it.
    pub fn single(contract: &Contract, calldata: &[u8]) -> Result<Self, Error> {
        let (mut scenario, setting) = (Self::default(), Setting::default());
        let address = scenario.deploy(contract, &mut Libraries::new(), &setting)?;
        scenario.push(&setting, address.into(), calldata.to_vec());
        Ok(scenario)
    }

    /// Adds the contracts in an artifact, a Solidity file or a project, to name their functions.
    pub fn with_sources(
        mut self,
        path: &Path,
        solc: &Solc,
        reader: &Arc<dyn Reader>,
    ) -> Result<Self, Error> {
        self.project.extend(Finder(reader).all(path, solc)?);
        Ok(self)
    }

    /// The call to measure.
    pub(crate) fn call(&self) -> &Step {
        self.steps.last().expect("a scenario ends in a call")
    }

    /// The contract that has this code at this address, if it is known.
    pub(crate) fn contract(&self, address: Address, code: &[u8]) -> Option<&Arc<Compiled>> {
        let built = || self.project.iter().find(|contract| contract.deploys_as(code));
        let deployed = self.deployed.get(&address);
        deployed.filter(|contract| contract.has_symbols()).or_else(built).or(deployed)
    }

    pub(crate) fn explain_revert(&self, data: &Bytes) -> String {
        explain_revert(self.deployed.values().chain(&self.project).map(|one| &one.abi), data)
    }

    pub(super) fn deploy(
        &mut self,
        contract: &Contract,
        libraries: &mut Libraries,
        setting: &Setting,
    ) -> Result<Address, Error> {
        self.project.extend(contract.project.iter().cloned());
        contract.deploy_with(libraries, &mut |compiled, code| {
            // Libraries and tables take no ether.
            let value =
                if Arc::ptr_eq(compiled, &contract.own) { setting.value } else { U256::ZERO };
            let nonce =
                self.push(&Setting { value, ..setting.clone() }, TxKind::Create, code.to_vec());
            let address = setting.from.create(nonce);
            self.deployed.insert(address, compiled.clone());
            Ok(address)
        })
    }

    /// Adds a transaction, and returns its nonce.
    pub(super) fn push(&mut self, setting: &Setting, to: TxKind, data: Vec<u8>) -> u64 {
        let Setting { label, from, value, prevrandao, timestamp } = setting.clone();
        let (from, to, value, input) = (Some(from), Some(to), Some(value), data.into());
        let mut before = vec![("anvil_setNextBlockPrevRandao", json!([prevrandao]))];
        before.extend(timestamp.map(|time| ("evm_setNextBlockTimestamp", json!([time]))));
        let request = TransactionRequest { from, to, value, input, ..Default::default() };
        self.steps.push(Step { label, before, request });
        let next = self.nonces.entry(setting.from).or_default();
        std::mem::replace(next, *next + 1)
    }
}

impl Step {
    pub fn data(&self) -> &[u8] {
        self.request.input.input().map_or(&[], |data| data)
    }

    /// The account that it calls, unless it is a deployment.
    pub fn target(&self) -> Option<Address> {
        self.request.to?.into_to()
    }
}

/// The first `last` of a file's steps, or all.
pub(super) fn up_to<T>(mut steps: Vec<T>, last: Option<usize>) -> Result<Vec<T>, Error> {
    let count = steps.len();
    match last.unwrap_or(count) {
        _ if count == 0 => Err(Error::input("it has no transaction")),
        _ if count > MAX_TRANSACTIONS => {
            Err(Error::Input(format!("it has over {MAX_TRANSACTIONS} steps")))
        }
        last if (1..=count).contains(&last) => {
            steps.truncate(last);
            Ok(steps)
        }
        last => Err(Error::Input(format!("it has the steps 1 to {count}, and no step {last}"))),
    }
}

pub(super) fn ends_in_a_call(scenario: Scenario) -> Result<Scenario, Error> {
    let (call, fault) =
        (scenario.call(), "is a deployment; end with a call, or choose one with --step");
    match call.target() {
        Some(_) => Ok(scenario),
        None => Err(Error::Input(format!("{} {fault}", call.label))),
    }
}
