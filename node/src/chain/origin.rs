//! Where a chain starts: at a genesis block of its own, or at a block of another chain.

use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_consensus::Header;
use alloy_eips::eip1559::INITIAL_BASE_FEE;
use alloy_eips::eip7910::SystemContract;
use alloy_eips::{eip2935, eip4788, eip7002, eip7251, eip8282};
use alloy_primitives::{Address, B256, Bytes, U64, U256, address, bytes};
use serde::Deserialize;

use super::history::{Entry, History};
use super::{Block, clock, header};
use crate::error::{ChainError, Result};
use crate::fork::Upstream;
use crate::state::{Change, Slot, State};
use crate::{Hardfork, Options, Rules, limits};

/// The public-domain "deterministic deployment proxy" by Zoltu and Arachnid (EIP-7997). forge
/// deploys libraries and salted contracts through it.
const CREATE2_PROXY: Address = address!("4e59b44847b379578588920ca78fbf26c0b4956c");
const CREATE2_PROXY_CODE: Bytes = bytes!(
    "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0"
    "3601600081602082378035828234f58015156039578182fd5b8082525050506014600cf3"
);

/// The contracts that a fork's blocks call, by EIP-7910's names.
pub fn system_contracts(
    fork: Hardfork,
) -> impl Iterator<Item = (SystemContract, Address, &'static Bytes)> {
    use Hardfork::{Amsterdam, Cancun, Prague};
    use SystemContract::*;
    [
        (Cancun, (BeaconRoots, eip4788::BEACON_ROOTS_ADDRESS, &eip4788::BEACON_ROOTS_CODE)),
        (
            Prague,
            (HistoryStorage, eip2935::HISTORY_STORAGE_ADDRESS, &eip2935::HISTORY_STORAGE_CODE),
        ),
        (
            Prague,
            (
                WithdrawalRequestPredeploy,
                eip7002::WITHDRAWAL_REQUEST_PREDEPLOY_ADDRESS,
                &eip7002::WITHDRAWAL_REQUEST_PREDEPLOY_CODE,
            ),
        ),
        (
            Prague,
            (
                ConsolidationRequestPredeploy,
                eip7251::CONSOLIDATION_REQUEST_PREDEPLOY_ADDRESS,
                &eip7251::CONSOLIDATION_REQUEST_PREDEPLOY_CODE,
            ),
        ),
        (
            Amsterdam,
            (
                BuilderDepositContract,
                eip8282::BUILDER_DEPOSIT_CONTRACT_ADDRESS,
                &eip8282::BUILDER_DEPOSIT_CONTRACT_CODE,
            ),
        ),
        (
            Amsterdam,
            (
                BuilderExitContract,
                eip8282::BUILDER_EXIT_CONTRACT_ADDRESS,
                &eip8282::BUILDER_EXIT_CONTRACT_CODE,
            ),
        ),
    ]
    .into_iter()
    .filter_map(move |(since, contract)| (fork >= since).then_some(contract))
}

/// What we take from go-ethereum's `genesis.json`.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Genesis {
    #[serde(default)]
    config: ChainConfig,
    pub timestamp: Option<U64>,
    pub number: Option<U64>,
    pub gas_limit: Option<U64>,
    pub base_fee_per_gas: Option<U64>,
    pub(super) coinbase: Option<Address>,
    #[serde(default)]
    extra_data: Bytes,
    alloc: BTreeMap<Address, Allocation>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ChainConfig {
    chain_id: Option<u64>,
}

/// An account in a genesis or a state file.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Allocation {
    nonce: U64,
    balance: U256,
    code: Option<Bytes>,
    storage: BTreeMap<U256, U256>,
}

impl Allocation {
    pub fn change(&self, address: Address) -> Change {
        let storage = self.storage.iter().map(|(&key, &value)| Slot { key, value }).collect();
        let (nonce, balance, code) =
            (self.nonce.to(), self.balance, self.code.clone().unwrap_or_default());
        Change { address, wipe: false, nonce, balance, sets_code: true, code, storage }
    }
}

impl Genesis {
    /// Reads the file.
    pub fn decode(json: &str) -> Result<Self> {
        let genesis: Self = serde_json::from_str(json).map_err(ChainError::invalid)?;
        let time = U64::from(limits::TIMESTAMP);
        if genesis.timestamp.max(genesis.number) > Some(time) {
            return Err(ChainError::invalid(format!("its timestamp or number is over {time}")));
        }
        Ok(genesis)
    }

    /// That of its `config`.
    pub fn chain_id(&self) -> Option<u64> {
        self.config.chain_id
    }

    fn changes(&self) -> impl Iterator<Item = Change> {
        self.alloc.iter().map(|(&address, account)| account.change(address))
    }
}

fn funded(options: &Options, state: &State) -> Result<Vec<Change>> {
    let balance = options.balance.unwrap_or(U256::from(10u128.pow(22)));
    let fund = |(address, _)| Ok(Change { balance, ..state.unchanged(address)? });
    options.keys.iter().map(fund).collect()
}

/// A genesis block with the dev accounts and the system contracts.
pub fn fresh(rules: &Rules, options: &Options) -> Result<History> {
    let (mut state, genesis) = (State::default(), &options.genesis);
    let contracts =
        system_contracts(rules.hardfork()).map(|(_, address, code)| (address, code.clone()));
    let proxy = (!options.without_create2).then_some((CREATE2_PROXY, CREATE2_PROXY_CODE));
    let deployed = contracts.chain(proxy).map(|(address, code)| Change {
        address,
        nonce: 1,
        sets_code: true,
        code,
        ..Change::default()
    });
    let changes = Vec::from_iter(
        funded(options, &state)?.into_iter().chain(deployed).chain(genesis.changes()),
    );
    changes.iter().for_each(|change| state.apply(change));

    let or = |asked: Option<U64>, usual: u64| asked.map_or(usual, |asked| asked.to());
    let header = Header {
        state_root: state.root(),
        timestamp: or(genesis.timestamp, clock::wall_time()),
        base_fee_per_gas: Some(or(genesis.base_fee_per_gas, INITIAL_BASE_FEE)),
        gas_limit: rules.gas_limit(),
        beneficiary: genesis.coinbase.unwrap_or_default(),
        extra_data: genesis.extra_data.clone(),
        ..header::empty(rules, B256::ZERO, or(genesis.number, 0))
    };
    let mut history = History::default();
    history.push(
        Block { hash: header.hash_slow(), header, transactions: Vec::new(), changes }.into(),
        state,
    );
    Ok(history)
}

/// A block of the upstream, with the dev accounts funded.
pub fn forked(options: &Options, upstream: &Arc<Upstream>, block: Option<i64>) -> Result<History> {
    let chain_id = options.chain_id.map_or_else(|| upstream.chain_id(), Ok)?;
    let mut history = History::default();
    for entry in [Entry::Fork(upstream.block(block)?.into()), Entry::ChainId(chain_id)] {
        history.apply(entry, Some(upstream)).map_err(ChainError::invalid)?;
    }
    let changes =
        funded(options, &history.head().state)?.into_iter().chain(options.genesis.changes());
    changes.for_each(|change| history.edit(change.into()));
    Ok(history)
}
