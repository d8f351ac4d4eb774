//! A call's receipt on a node that the user runs.

use alloy_primitives::{Address, hex};
use alloy_sol_types::SolValue;
use extfield_node::Client;
use revm::bytecode::opcode::*;
use serde::Serialize;
use serde_json::{Value, json};

use crate::by_fork::{FORKS, fork_title};
use crate::measure::MAX_TX_GAS;
use crate::table::grouped;
use crate::{Contract, Error, Measurement};

/// What became of a call on the user's node.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum External {
    TxGas(u64),
    Failure(String),
}

/// Fails unless a node answers there.
pub(crate) fn connect(url: &str) -> Result<Client, Error> {
    let client = Client::new(url);
    client.request::<Value>("eth_chainId", json!([])).map_err(Error::node)?;
    Ok(client)
}

/// The execution gas of a call that changes nothing, which a receipt at the floor would hide.
pub(crate) fn meter(client: &Client, target: Address, calldata: &[u8]) -> Option<u64> {
    /// What the meter itself spends between its two readings.
    const OVERHEAD: u64 = 117;
    let target = [&[PUSH20], target.as_slice()].concat();
    let code = [
        &[CALLDATASIZE, PUSH0, PUSH0, CALLDATACOPY][..],
        &target,
        &[BALANCE, POP, GAS, PUSH0, PUSH0, CALLDATASIZE, PUSH0],
        &target,
        &[GAS, STATICCALL, POP, GAS, SWAP1, SUB, PUSH0, MSTORE, PUSH1, 32, PUSH0, RETURN],
    ];
    let meter = Contract::parse_deployed(&hex::encode(code.concat())).ok()?;
    let reading = client.call(client.deploy(meter.initcode()).ok()?.0, calldata).ok()?;
    u64::abi_decode(&reading).ok()?.checked_sub(OVERHEAD)
}

impl Measurement {
    /// Also deploys and sends the call on the node at `url`, from its first unlocked account.
    pub fn sent_to(mut self, url: &str, contract: &Contract, data: &[u8]) -> Result<Self, Error> {
        self.send_on(&connect(url)?, contract, data);
        Ok(self)
    }

    /// The node may have any fork and any precompiles. It gives the address, if the call succeeded.
    pub(crate) fn send_on(
        &mut self,
        client: &Client,
        contract: &Contract,
        calldata: &[u8],
    ) -> Option<Address> {
        let address = contract.deploy(|code| client.deploy(code).map(|(address, _)| address));
        let deployed = address.as_ref().ok().copied();
        let receipt = address
            .and_then(|to| client.send_with_gas(to, calldata, MAX_TX_GAS).map_err(Error::node));
        let needs_ours = self.profile.precompiles.iter().any(|used| used.is_ours());
        self.external = Some(match receipt {
            Ok(receipt) if receipt.success => External::TxGas(receipt.gas_used),
            Ok(_) if needs_ours => {
                External::Failure("reverted; has the node these precompiles?".into())
            }
            Ok(_) => External::Failure("reverted".into()),
            Err(error) => External::Failure(error.to_string()),
        });
        deployed.filter(|_| matches!(self.external, Some(External::TxGas(_))))
    }

    /// The forks on which our node charged just what the user's did.
    pub(crate) fn forks_that_agree(&self) -> Vec<String> {
        let Some(External::TxGas(gas)) = self.external else { return Vec::new() };
        FORKS.into_iter().filter(|&fork| self.tx_gas.on(fork) == gas).map(fork_title).collect()
    }

    /// The outcome on the user's node in words, and its gas.
    pub(crate) fn external_cells(&self) -> Option<[String; 2]> {
        Some(match (self.external.as_ref()?, self.forks_that_agree().join(" and ")) {
            (External::Failure(reason), _) => [reason.clone(), String::new()],
            (External::TxGas(gas), forks) if forks.is_empty() => {
                ["differs; has the node other prices?".to_owned(), grouped(gas)]
            }
            (External::TxGas(gas), forks) => [format!("as ours on {forks}"), grouped(gas)],
        })
    }
}
