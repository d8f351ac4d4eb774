//! Where a chain starts: at a genesis block of its own, or at a block of another chain.

use std::sync::Arc;

use alloy_consensus::Header;
use alloy_eips::eip1559::INITIAL_BASE_FEE;
use alloy_eips::eip7910::SystemContract;
use alloy_eips::{eip2935, eip4788, eip7002, eip7251, eip8282};
use alloy_primitives::{Address, B256, Bytes, U256, address, bytes};

use super::history::{Entry, History};
use super::{clock, header};
use crate::accounts::dev_accounts;
use crate::block::Block;
use crate::change::Change;
use crate::error::{ChainError, Result};
use crate::fork::Upstream;
use crate::hardfork::Hardfork;
use crate::options::Options;
use crate::rules::Rules;
use crate::state::State;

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
        funded(options, &state)?.into_iter().chain(deployed).chain(genesis.accounts.clone()),
    );
    changes.iter().for_each(|change| state.apply(change));

    let header = Header {
        state_root: state.root(),
        timestamp: genesis.timestamp.unwrap_or_else(clock::wall_time),
        base_fee_per_gas: Some(genesis.base_fee_per_gas.unwrap_or(INITIAL_BASE_FEE)),
        gas_limit: rules.gas_limit(),
        beneficiary: genesis.coinbase.unwrap_or_default(),
        extra_data: genesis.extra_data.clone(),
        ..header::empty(rules, B256::ZERO, genesis.number.unwrap_or(0))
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
    let mut accounts = funded(options, &history.head().state)?;
    // Their keys are public, so anyone may have delegated them to code that takes what they receive.
    let public = Vec::from_iter(dev_accounts().map(|(address, _)| address));
    for account in accounts.iter_mut().filter(|account| public.contains(&account.address)) {
        account.set_code(Bytes::new());
    }
    let changes = accounts.into_iter().chain(options.genesis.accounts.clone());
    changes.for_each(|change| history.edit(change.into()));
    Ok(history)
}
