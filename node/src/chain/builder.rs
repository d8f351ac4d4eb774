//! Building a block with alloy-evm's executor, the one that reth uses.

use alloy_consensus::{EMPTY_OMMER_ROOT_HASH, EMPTY_ROOT_HASH, Header};
use alloy_eips::eip1559::INITIAL_BASE_FEE;
use alloy_eips::eip7685::EMPTY_REQUESTS_HASH;
use alloy_eips::eip7928::{EMPTY_BLOCK_ACCESS_LIST_HASH, compute_block_access_list_hash};
use alloy_evm::Evm as _;
use alloy_evm::block::BlockExecutor;
use alloy_evm::eth::receipt_builder::AlloyReceiptBuilder;
use alloy_evm::eth::spec::EthExecutorSpec;
use alloy_evm::eth::{EthBlockExecutionCtx, EthBlockExecutor};
use alloy_hardforks::{EthereumHardfork, EthereumHardforks, ForkCondition};
use alloy_primitives::{Address, B256, Bytes, U256, address, bytes, keccak256};
use revm::context::result::ExecutionResult;
use revm::database_interface::bal::BalState;

use super::block::{self, Block, Included, Transaction};
use super::summary::PrecompileMeter;
use crate::error::{ChainError, Result};
use crate::rules::{Evm, Rules};
use crate::state::{Change, Draft, State};
use crate::{Hardfork, accounts};

/// The public-domain "deterministic deployment proxy" by Zoltu and Arachnid, at its usual
/// address. forge deploys libraries and salted contracts through it.
const CREATE2_PROXY: Address = address!("4e59b44847b379578588920ca78fbf26c0b4956c");
const CREATE2_PROXY_CODE: Bytes = bytes!(
    "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0"
    "3601600081602082378035828234f58015156039578182fd5b8082525050506014600cf3"
);

/// Block 0, with 10,000 ether in each dev account.
pub fn genesis(rules: &Rules, timestamp: u64) -> (Block, State) {
    let mut state = State::default();
    let balance = U256::from(10u128.pow(22));
    let mut changes: Vec<_> = accounts::dev_accounts()
        .map(|(address, _)| Change { balance, ..state.unchanged(address) })
        .collect();
    let mut proxy = state.unchanged(CREATE2_PROXY);
    proxy.set_code(CREATE2_PROXY_CODE);
    changes.push(proxy);
    changes.iter().for_each(|change| state.apply(change));

    let mut header = empty_header(rules, B256::ZERO, 0, timestamp, INITIAL_BASE_FEE);
    header.state_root = state.root();
    (Block { hash: header.hash_slow(), header, transactions: Vec::new(), changes }, state)
}

/// The header of an empty block, but for its state root.
pub fn empty_header(
    rules: &Rules,
    parent_hash: B256,
    number: u64,
    timestamp: u64,
    base_fee: u64,
) -> Header {
    let amsterdam = rules.hardfork() >= Hardfork::Amsterdam;
    Header {
        parent_hash,
        ommers_hash: EMPTY_OMMER_ROOT_HASH,
        transactions_root: EMPTY_ROOT_HASH,
        receipts_root: EMPTY_ROOT_HASH,
        number,
        gas_limit: rules.gas_limit(),
        timestamp,
        mix_hash: keccak256(parent_hash),
        base_fee_per_gas: Some(base_fee),
        withdrawals_root: Some(EMPTY_ROOT_HASH),
        blob_gas_used: Some(0),
        excess_blob_gas: Some(0),
        parent_beacon_block_root: Some(B256::ZERO),
        requests_hash: (rules.hardfork() >= Hardfork::Prague).then_some(EMPTY_REQUESTS_HASH),
        block_access_list_hash: amsterdam.then_some(EMPTY_BLOCK_ACCESS_LIST_HASH),
        slot_number: amsterdam.then_some(number),
        ..Header::default()
    }
}

pub struct Builder {
    executor: EthBlockExecutor<'static, Evm<PrecompileMeter>, Schedule, AlloyReceiptBuilder>,
    header: Header,
    transactions: Vec<Transaction>,
}

impl Builder {
    /// Starts the block that `header` describes. Its roots and its gas used are filled in later.
    pub fn new(rules: &Rules, mut draft: Draft, header: Header) -> Result<Self> {
        if header.block_access_list_hash.is_some() {
            draft.accesses = BalState::new().with_bal_builder();
        }
        let mut evm = rules.evm(draft, rules.env(&header), PrecompileMeter::default());
        evm.disable_inspector();
        let context = EthBlockExecutionCtx {
            parent_hash: header.parent_hash,
            parent_beacon_block_root: header.parent_beacon_block_root,
            ommers: &[],
            withdrawals: None,
            extra_data: Bytes::new(),
            tx_count_hint: None,
            slot_number: header.slot_number,
        };
        let schedule = Schedule(rules.hardfork());
        let mut executor = EthBlockExecutor::new(evm, context, schedule, Default::default());
        executor.apply_pre_execution_changes().map_err(ChainError::execution)?;
        executor.evm.db_mut().accesses.bump_bal_index();
        Ok(Self { executor, header, transactions: Vec::new() })
    }

    /// Counts the gas of precompile calls from now on, at some cost in speed.
    pub fn meter_precompiles(&mut self) {
        self.executor.evm.enable_inspector();
    }

    /// The gas that precompiles have charged since the last reading.
    pub fn take_precompile_gas(&mut self) -> u64 {
        std::mem::take(self.executor.evm.inspector_mut()).gas
    }

    /// Adds a transaction. One that is invalid here, or does not fit, leaves the block as it was.
    pub fn push(&mut self, transaction: &Transaction) -> Result<ExecutionResult> {
        let output = self.executor.execute_transaction_without_commit(transaction);
        let output = output.map_err(|error| ChainError::Rejected(error.to_string()))?;
        let result = output.result.result.clone();
        self.executor.commit_transaction(output);
        self.executor.evm.db_mut().accesses.bump_bal_index();
        self.transactions.push(transaction.clone());
        Ok(result)
    }

    pub fn len(&self) -> usize {
        self.transactions.len()
    }

    /// The state in which the next transaction would start.
    pub fn into_draft(self) -> Draft {
        self.executor.evm.into_db()
    }

    pub fn seal(self) -> Result<(Block, State)> {
        let (evm, outcome) = self.executor.finish().map_err(ChainError::execution)?;
        let mut draft = evm.into_db();
        let transactions: Vec<_> = std::iter::zip(self.transactions, outcome.receipts)
            .map(|(transaction, receipt)| {
                let (envelope, sender) = transaction.into_parts();
                Included { sender, envelope, receipt }
            })
            .collect();

        let mut header = self.header;
        header.state_root = draft.state.root();
        (header.transactions_root, header.receipts_root) = block::roots(&transactions);
        transactions.iter().for_each(|tx| header.logs_bloom |= *tx.receipt.logs_bloom());
        header.gas_used = outcome.gas_used;
        header.requests_hash = header.requests_hash.map(|_| outcome.requests.requests_hash());
        header.block_access_list_hash =
            draft.accesses.take_built_alloy_bal().map(|list| compute_block_access_list_hash(&list));

        // The block lives as long as the chain, so it keeps no spare capacity.
        let (mut transactions, mut changes) = (transactions, draft.changes);
        transactions.shrink_to_fit();
        changes.shrink_to_fit();
        Ok((Block { hash: header.hash_slow(), header, transactions, changes }, draft.state))
    }
}

/// A chain on which a fork and all before it are active from genesis.
#[derive(Clone)]
struct Schedule(Hardfork);

impl EthereumHardforks for Schedule {
    fn ethereum_fork_activation(&self, fork: EthereumHardfork) -> ForkCondition {
        match fork {
            EthereumHardfork::Dao => ForkCondition::Never,
            _ if fork <= EthereumHardfork::Paris => ForkCondition::Block(0),
            _ if fork <= self.0.executor_fork() => ForkCondition::Timestamp(0),
            _ => ForkCondition::Never,
        }
    }
}

impl EthExecutorSpec for Schedule {
    fn deposit_contract_address(&self) -> Option<Address> {
        None
    }
}
