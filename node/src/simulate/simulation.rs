//! One transaction, set up to run.

use alloy_evm::overrides::{StateOverrideError, apply_block_overrides, apply_state_overrides};
use alloy_evm::rpc::TryIntoTxEnv;
use alloy_evm::{Evm as _, EvmEnv};
use alloy_primitives::{Bytes, U256};
use alloy_rpc_types_eth::state::StateOverride;
use alloy_rpc_types_eth::{BlockOverrides, TransactionRequest};
use revm::Inspector;
use revm::context::TxEnv;
use revm::context::result::{EVMError, ExecutionResult, ResultAndState};
use revm::inspector::NoOpInspector;

use crate::block::Block;
use crate::chain::{Chain, View};
use crate::console::ConsoleLog;
use crate::error::{ChainError, Result, StateError, within};
use crate::limits;
use crate::rules::{self, Rules};
use crate::state::{Context, Draft};

/// Changes to the world that last for one simulation.
#[derive(Default)]
pub struct Overrides {
    pub state: Option<StateOverride>,
    pub block: Option<BlockOverrides>,
}

/// A transaction, and the world in which it runs.
pub struct Simulation<'a> {
    pub(super) rules: &'a Rules,
    pub(super) draft: Draft,
    pub(super) env: EvmEnv,
    pub(super) tx: TxEnv,
}

impl<'a> Simulation<'a> {
    /// Runs `request` at the end of a block. It needs no nonce, and no fee unless it names one.
    pub fn new(
        rules: &'a Rules,
        view: &View,
        mut request: TransactionRequest,
        overrides: Overrides,
    ) -> Result<Self> {
        let (mut draft, mut env) = (view.draft(), rules.env(&view.block.header, &view.state));
        if request.blob_versioned_hashes.is_none() {
            request.populate_blob_hashes();
        }
        if let Some(blobs) = &mut env.block_env.blob_excess_gas_and_price
            && request.has_eip4844_blob_data()
            && request.max_fee_per_blob_gas.is_none()
        {
            blobs.blob_gasprice = 0;
        }
        if let Some(block) = overrides.block {
            apply_block_overrides(block, &mut draft, &mut env.block_env);
        }
        if let Some(state) = overrides.state {
            apply_state_overrides(state, &mut draft).map_err(override_error)?;
        }
        let most_gas = limits::CALL_GAS.max(view.block.header.gas_limit.min(limits::BLOCK_GAS));
        let named_gas = request.gas;
        within("the gas of a call", named_gas.unwrap_or(0), most_gas)?;

        let mut tx: TxEnv = request.try_into_tx_env(&env).map_err(ChainError::invalid)?;
        tx.nonce = draft.state.nonce(tx.caller)?;
        env.cfg_env.disable_base_fee = tx.gas_price == 0;
        env.cfg_env.disable_block_gas_limit = true;
        let mut simulation = Self { rules, draft, env, tx };
        if named_gas.is_none() {
            simulation.tx.gas_limit = simulation.affordable(most_gas);
        }
        Ok(simulation)
    }

    /// The first `count` transactions of a mined block, each in the state in which it ran.
    pub fn replay(chain: &'a Chain, block: &Block, count: usize) -> Result<Vec<Self>> {
        let (rules, mut builder) = (&chain.rules, chain.reopen(block)?);
        let next = |(index, transaction)| {
            let (draft, tx) = (builder.draft(), rules::tx_env(&transaction));
            if index + 1 < count {
                builder.push(&transaction)?;
            }
            Ok(Self { rules, env: rules.env(&block.header, &draft.state), draft, tx })
        };
        block
            .transactions
            .iter()
            .take(count)
            .map(|included| included.transaction())
            .enumerate()
            .map(next)
            .collect()
    }

    /// Lifts the EIP-7825 cap, which binds transactions and not calls.
    pub fn uncapped(mut self) -> Self {
        self.env.cfg_env.tx_gas_limit_cap = Some(u64::MAX);
        self
    }

    /// The gas limit, lowered to `most` and to what the sender can pay for. If that is nothing,
    /// it stays, so that the EVM names the lack of funds.
    pub(super) fn affordable(&self, most: u64) -> u64 {
        let limit = self.tx.gas_limit.min(most);
        if self.tx.gas_price == 0 {
            return limit;
        }
        // The account was read for its nonce.
        let spare = self
            .draft
            .state
            .balance(self.tx.caller)
            .unwrap_or_default()
            .saturating_sub(self.tx.value);
        let allowance = spare / U256::from(self.tx.gas_price);
        let intrinsic = self.rules.intrinsic_gas_of(&self.tx);
        let least = intrinsic.floor.max(intrinsic.base + intrinsic.calldata);
        limit.min(allowance.saturating_to::<u64>().max(least))
    }

    pub fn execute(&self) -> Result<ExecutionResult> {
        Ok(self.execute_with(self.tx.gas_limit)?)
    }

    pub(super) fn execute_with(
        &self,
        gas_limit: u64,
    ) -> Result<ExecutionResult, EVMError<StateError>> {
        let mut idle = NoOpInspector;
        let mut evm = self.rules.call_evm(self.draft.clone(), self.env.clone(), &mut idle);
        evm.disable_inspector();
        Ok(evm.transact_raw(TxEnv { gas_limit, ..self.tx.clone() })?.result)
    }

    pub fn inspect(&self, inspector: &mut dyn Inspector<Context>) -> Result<ResultAndState> {
        let mut evm = self.rules.call_evm(self.draft.clone(), self.env.clone(), inspector);
        Ok(evm.transact_raw(self.tx.clone())?)
    }

    pub fn call(&self) -> Result<Bytes> {
        self.output(self.execute()?)
    }

    /// Like [`Self::call`], with the lines of `console.log`.
    pub fn call_aloud(&self) -> (Result<Bytes>, Vec<String>) {
        let mut console = ConsoleLog::default();
        (self.inspect(&mut console).and_then(|outcome| self.output(outcome.result)), console.0)
    }

    pub(super) fn output(&self, result: ExecutionResult) -> Result<Bytes> {
        self.rules.output(result, self.tx.kind.into_to(), &self.tx.data)
    }
}

pub(super) fn override_error(error: StateOverrideError<StateError>) -> ChainError {
    match error {
        StateOverrideError::Database(fault) => fault.into(),
        other => ChainError::invalid(other),
    }
}
