//! One call's gas on each fork, from the receipts of dev nodes.

use extfield_node::{Config, Hardfork, Node, Receipt, Rules};
use extfield_precompiles::PrecompileSet;
use serde::Serialize;

use crate::by_fork::{FORKS, fork_title};
use crate::contract::MAX_CODE_BYTES;
use crate::external::External;
use crate::scenario::stage::Stage;
use crate::table::grouped;
use crate::{ByFork, Contract, Error, Profile, Scenario, Table};

/// EIP-170's limit on deployed code, which holds before Amsterdam.
pub(crate) const EIP170_BYTES: usize = 24_576;

/// Osaka's cap on a transaction's gas (EIP-7825).
pub(crate) const MAX_TX_GAS: u64 = 1 << 24;

/// What a node's receipt says of one call.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Paid {
    pub gas: u64,
    pub success: bool,
}

/// Starts a node, deploys the contract and sends each call in a transaction of its own.
///
/// The code size limit is lifted, so that a contract too large to deploy still has a figure.
pub(crate) fn transact(
    fork: Hardfork,
    set: &PrecompileSet,
    contract: &Contract,
    calls: &[&[u8]],
) -> Result<Vec<Paid>, Error> {
    let rules = Rules::new(fork, set.clone()).with_code_size_limit(MAX_CODE_BYTES);
    let node = Node::start(Config::new(rules)).map_err(Error::node)?;
    let client = node.client();
    let address = contract.deploy(|code| client.deploy(code).map(|(address, _)| address))?;
    // A limit that is given needs no estimate, which a reverting call has not.
    let send = |data: &&[u8]| client.send_with_gas(address, data, MAX_TX_GAS).map_err(Error::node);
    let receipts = calls.iter().map(send);
    let paid = |sent: Receipt| Paid { gas: sent.gas_used, success: sent.success };
    receipts.map(|sent| sent.map(paid)).collect()
}

/// The base cost and the calldata's ordinary cost on Cancun.
pub(crate) fn intrinsic_gas(calldata: &[u8]) -> (u64, u64) {
    let gas = Rules::new(Hardfork::Cancun, PrecompileSet::none()).intrinsic_gas(calldata);
    (gas.base, gas.calldata)
}

/// The gas of one call to a contract.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// What the call spends, without the base cost and the calldata, and before refunds.
    pub execution_gas: u64,
    /// The length of the calldata.
    pub calldata_bytes: usize,
    /// Its ordinary cost: 4 for a zero byte and 16 for another.
    pub calldata_gas: u64,
    /// The length of the deployed code.
    pub runtime_bytes: usize,
    /// The least that a transaction with this calldata pays.
    pub floor_gas: ByFork<u64>,
    /// The receipt's `gasUsed`.
    pub tx_gas: ByFork<u64>,
    /// The receipt's status.
    pub success: ByFork<bool>,
    /// Where the execution gas goes.
    pub profile: Profile,
    /// The `gasUsed` of deploying the contract, with its libraries and tables.
    pub deployment_gas: ByFork<u64>,
    /// Why a fork could not take the transaction. Its gas is then 0.
    #[serde(skip_serializing_if = "ByFork::is_empty")]
    pub refusal: ByFork<Option<String>>,
    /// The fork of the profile, if the one that was asked for could not take the transaction.
    #[serde(skip_serializing_if = "Option::is_none")]
    profiled_on: Option<Hardfork>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) external: Option<External>,
}

impl Measurement {
    /// Profiles the call under `fork`, then sends it over JSON-RPC to a fresh node of each fork.
    pub fn run(
        contract: &Contract,
        calldata: &[u8],
        set: &PrecompileSet,
        fork: Hardfork,
    ) -> Result<Self, Error> {
        Self::of(&Scenario::single(contract, calldata)?, set, fork)
    }

    /// The same for a scenario's last call.
    #[doc(hidden)]
    pub fn of(scenario: &Scenario, set: &PrecompileSet, fork: Hardfork) -> Result<Self, Error> {
        // Cancun has no floor and no cap, so it takes what later forks refuse.
        let (profile, profiled_on) = match Profile::of(scenario, set, fork) {
            Err(error @ (Error::Node(_) | Error::Deployment(_))) if fork != Hardfork::Cancun => (
                Profile::of(scenario, set, Hardfork::Cancun).or(Err(error))?,
                Some(Hardfork::Cancun),
            ),
            profile => (profile?, None),
        };
        let sent = FORKS.map(|fork| {
            let stage = Stage::new(scenario, fork, set)?;
            Ok::<_, Error>((stage.deployment_gas, stage.send()))
        });
        let deployment_gas = sent.each_ref().map(|sent| sent.as_ref().map_or(0, |sent| sent.0));
        let receipts = sent.map(|sent| sent.and_then(|(_, receipt)| receipt));
        let paid = receipts.each_ref().map(|receipt| receipt.as_ref().ok());
        let calldata = scenario.call().data();
        let floor = |fork| Rules::new(fork, PrecompileSet::none()).intrinsic_gas(calldata).floor;
        Ok(Self {
            execution_gas: profile.execution_gas,
            calldata_bytes: calldata.len(),
            calldata_gas: intrinsic_gas(calldata).1,
            runtime_bytes: profile.runtime_bytes,
            floor_gas: ByFork::new(FORKS.map(floor)),
            tx_gas: ByFork::new(paid.map(|paid| paid.map_or(0, |paid| paid.gas_used))),
            success: ByFork::new(paid.map(|paid| paid.is_some_and(|paid| paid.success))),
            profile,
            deployment_gas: ByFork::new(deployment_gas),
            refusal: ByFork::new(
                receipts.map(|receipt| receipt.err().map(|error| error.to_string())),
            ),
            profiled_on,
            external: scenario.external.clone(),
        })
    }

    /// What became of the transaction on a fork, in words.
    pub(crate) fn status(&self, fork: Hardfork) -> String {
        match self.refusal.at(fork) {
            Some(reason) => format!("refused: {reason}"),
            None => if self.success.on(fork) { "succeeded" } else { "failed" }.to_owned(),
        }
    }

    /// The bill that Cancun's receipt would become under a floor of this much gas for every byte.
    pub(crate) fn at_floor(&self, per_byte: u32) -> u64 {
        let base = Rules::new(Hardfork::Amsterdam, PrecompileSet::none()).intrinsic_gas(&[]).floor;
        let floor = base + u64::from(per_byte) * self.calldata_bytes as u64;
        self.tx_gas.cancun.max(floor)
    }

    /// The transaction on each fork, then the profile with its `top` functions and opcodes.
    pub fn tables(&self, top: usize) -> Vec<Table> {
        let mut table = Table::new("Transaction gas", &["Fork", "Status"], &["Floor", "Receipt"]);
        for fork in FORKS {
            let receipt = self.refusal.at(fork).is_none().then(|| grouped(self.tx_gas.on(fork)));
            let cells = [fork_title(fork), self.status(fork), grouped(self.floor_gas.on(fork))];
            table.row(cells.into_iter().chain(receipt));
        }
        if let Some([status, gas]) = self.external_cells() {
            table.row(["At --rpc-url".to_owned(), status, String::new(), gas]);
        }
        let oversize = self.runtime_bytes > EIP170_BYTES;
        let table = table.note(format!(
            "Execution gas {}. Calldata {} bytes, {} gas. Code {} bytes{}.",
            grouped(self.execution_gas),
            grouped(self.calldata_bytes),
            grouped(self.calldata_gas),
            grouped(self.runtime_bytes),
            if oversize { ", too large to deploy before Amsterdam" } else { "" },
        ));
        let moved = self.profiled_on.map(|fork| format!("The profile is {}'s.", fork_title(fork)));
        [moved.into_iter().fold(table, Table::note)]
            .into_iter()
            .chain(self.profile.tables(top))
            .collect()
    }
}
