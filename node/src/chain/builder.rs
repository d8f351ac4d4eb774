//! Building a block with alloy-evm's executor, the one that reth uses.

use alloy_consensus::transaction::Recovered;
use alloy_consensus::{Header, Transaction as _};
use alloy_eips::eip4895::Withdrawal;
use alloy_eips::eip7685::Requests;
use alloy_eips::eip7928::{AccountChanges, compute_block_access_list_hash};
use alloy_evm::block::{BlockExecutionError, BlockExecutor};
use alloy_evm::eth::receipt_builder::AlloyReceiptBuilder;
use alloy_evm::eth::spec::EthExecutorSpec;
use alloy_evm::eth::{EthBlockExecutionCtx, EthBlockExecutor};
use alloy_evm::precompiles::PrecompilesMap;
use alloy_evm::{Evm as _, EvmEnv};
use alloy_hardforks::{EthereumHardfork, EthereumHardforks, ForkCondition};
use alloy_primitives::{Address, Bytes};
use revm::context::result::{EVMError, ExecutionResult};
use revm::database_interface::bal::BalState;

use crate::block::{self, Block, Included, Transaction};
use crate::error::{ChainError, Result, StateError};
use crate::hardfork::Hardfork;
use crate::rules::{Evm, Rules};
use crate::seen::Seen;
use crate::state::{Draft, State};

pub struct Builder {
    executor: EthBlockExecutor<'static, Evm<Seen>, Schedule, AlloyReceiptBuilder>,
    header: Header,
    transactions: Vec<Transaction>,
}

/// A finished block, and what it does not hold itself.
pub struct Sealed {
    pub block: Block,
    pub state: State,
    pub requests: Requests,
    /// From Amsterdam on.
    pub access_list: Option<Vec<AccountChanges>>,
}

impl Builder {
    /// Starts the block that `header` describes. Its roots and its gas used are filled in later.
    pub fn new(rules: &Rules, draft: Draft, header: Header) -> Result<Self> {
        let env = rules.env(&header, &draft.state);
        Self::with_env(rules, draft, header, env)
    }

    /// Like [`Self::new`], under looser rules.
    pub fn with_env(rules: &Rules, mut draft: Draft, header: Header, env: EvmEnv) -> Result<Self> {
        if header.block_access_list_hash.is_some() {
            draft.accesses = BalState::new().with_bal_builder();
        }
        draft.overwrites = draft.state.remote().is_some();
        let mut evm = rules.evm(draft, env, Seen::default());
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
        executor.apply_pre_execution_changes().map_err(system_fault)?;
        let draft = executor.evm.db_mut();
        draft.overwrites = false;
        draft.accesses.bump_bal_index();
        Ok(Self { executor, header, transactions: Vec::new() })
    }

    pub fn withdraw(&mut self, withdrawals: Vec<Withdrawal>) {
        self.header.withdrawals_root =
            Some(alloy_consensus::proofs::calculate_withdrawals_root(&withdrawals));
        self.executor.ctx.withdrawals = Some(withdrawals.into());
    }

    pub fn precompiles(&mut self) -> &mut PrecompilesMap {
        self.executor.evm.precompiles_mut()
    }

    /// Fills a [`Seen`] from now on, at some cost in speed.
    pub fn watch(&mut self, transfers: bool) {
        *self.executor.evm.inspector_mut() = Seen::new(transfers);
        self.executor.evm.enable_inspector();
    }

    /// What the last transaction did.
    pub fn take_seen(&mut self) -> Seen {
        self.executor.evm.inspector_mut().take()
    }

    /// Adds a transaction. One that is invalid here, or does not fit, is `Rejected`, and leaves the
    /// block as it was.
    pub fn push(&mut self, transaction: &Transaction) -> Result<ExecutionResult> {
        self.try_push(transaction).map_err(|error| match error {
            BlockExecutionError::Internal(error) => {
                match error.downcast_evm::<EVMError<StateError>>() {
                    Some(error) => error.clone().into(),
                    None => ChainError::execution(error),
                }
            }
            invalid => ChainError::Rejected(invalid.to_string()),
        })
    }

    /// Like [`Self::push`], with the executor's own error.
    pub fn try_push(
        &mut self,
        transaction: &Transaction,
    ) -> Result<ExecutionResult, BlockExecutionError> {
        let blob_gas =
            self.executor.blob_gas_used + transaction.blob_gas_used().unwrap_or_default();
        if blob_gas > self.executor.spec.0.blobs().max_blob_gas_per_block() {
            return Err(alloy_evm::block::BlockValidationError::msg(
                "the block has no room for the blobs",
            )
            .into());
        }
        let output = self.executor.execute_transaction_without_commit(transaction)?;
        let result = output.result.result.clone();
        self.executor.commit_transaction(output);
        self.executor.evm.db_mut().accesses.bump_bal_index();
        let envelope = block::without_blobs(transaction.inner().clone());
        self.transactions.push(Recovered::new_unchecked(envelope, transaction.signer()));
        Ok(result)
    }

    pub fn len(&self) -> usize {
        self.transactions.len()
    }

    /// The world in which the next transaction would start.
    pub fn draft(&self) -> Draft {
        self.executor.evm.db().restart()
    }

    pub fn seal(self) -> Result<Sealed> {
        let (evm, outcome) = self.executor.finish().map_err(system_fault)?;
        let mut draft = evm.into_db();
        let transactions: Vec<_> = std::iter::zip(self.transactions, outcome.receipts)
            .map(|(transaction, receipt)| {
                let (envelope, sender) = transaction.into_parts();
                Included { sender, envelope, receipt }
            })
            .collect();

        let (mut header, requests) = (self.header, outcome.requests);
        let access_list = draft.accesses.take_built_alloy_bal();
        header.state_root = draft.state.root();
        (header.transactions_root, header.receipts_root) = block::roots(&transactions);
        transactions.iter().for_each(|tx| header.logs_bloom |= *tx.receipt.logs_bloom());
        (header.gas_used, header.blob_gas_used) = (outcome.gas_used, Some(outcome.blob_gas_used));
        header.requests_hash = header.requests_hash.map(|_| requests.requests_hash());
        header.block_access_list_hash = access_list.as_deref().map(compute_block_access_list_hash);

        // The block lives as long as the chain, so it keeps no spare capacity.
        let (mut transactions, mut changes) = (transactions, draft.changes);
        transactions.shrink_to_fit();
        changes.shrink_to_fit();
        let block = Block { hash: header.hash_slow(), header, transactions, changes };
        Ok(Sealed { block, state: draft.state, requests, access_list })
    }
}

/// The executor keeps only the text of what stopped a call to a system contract.
fn system_fault(error: BlockExecutionError) -> ChainError {
    match error.to_string().split_once("database error: ") {
        Some((_, cause)) => StateError::Upstream(cause.to_owned()).into(),
        None => ChainError::execution(error),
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
