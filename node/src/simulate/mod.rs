//! Running a transaction without keeping it: calls, estimates, access lists and traces.

mod brief;
mod estimate;
mod trace;

use alloy_evm::overrides::{apply_block_overrides, apply_state_overrides};
use alloy_evm::rpc::TryIntoTxEnv;
use alloy_evm::{Evm as _, EvmEnv};
use alloy_primitives::{B256, Bytes, U256};
use alloy_rpc_types_eth::state::StateOverride;
use alloy_rpc_types_eth::{BlockOverrides, TransactionRequest};
use revm::Inspector;
use revm::context::TxEnv;
use revm::context::result::{ExecutionResult, ResultAndState};
use revm::inspector::NoOpInspector;

use crate::chain::{Builder, Chain, View};
use crate::error::{ChainError, Result, within};
use crate::limits;
use crate::rules::{self, Context, Evm, Rules};
use crate::state::Draft;

/// Changes to the world that last for one simulation.
#[derive(Default)]
pub struct Overrides {
    pub state: Option<StateOverride>,
    pub block: Option<BlockOverrides>,
}

/// A transaction, and the world in which it runs.
pub struct Simulation<'a> {
    rules: &'a Rules,
    draft: Draft,
    env: EvmEnv,
    tx: TxEnv,
}

impl<'a> Simulation<'a> {
    /// Runs `request` at the end of a block. It needs no nonce, and no fee unless it names one.
    pub fn new(
        rules: &'a Rules,
        view: &View,
        request: TransactionRequest,
        overrides: Overrides,
    ) -> Result<Self> {
        if request.has_eip4844_fields() {
            return Err(ChainError::blob());
        }
        let (mut draft, mut env) = (view.draft(), rules.env(&view.block.header));
        if let Some(block) = overrides.block {
            apply_block_overrides(block, &mut draft, &mut env.block_env);
        }
        if let Some(state) = overrides.state {
            apply_state_overrides(state, &mut draft).map_err(ChainError::invalid)?;
        }
        let most_gas = limits::CALL_GAS.max(rules.gas_limit());
        let named_gas = request.gas;
        within("the gas of a call", named_gas.unwrap_or(0), most_gas)?;

        let mut tx: TxEnv = request.try_into_tx_env(&env).map_err(ChainError::invalid)?;
        tx.nonce = draft.state.nonce(tx.caller);
        env.cfg_env.disable_base_fee = tx.gas_price == 0;
        env.cfg_env.disable_block_gas_limit = true;
        let mut simulation = Self { rules, draft, env, tx };
        if named_gas.is_none() {
            simulation.tx.gas_limit = simulation.affordable(most_gas);
        }
        Ok(simulation)
    }

    /// A mined transaction, in the state in which it ran.
    pub fn replay(chain: &'a Chain, hash: B256) -> Result<Self> {
        let (block, index) = chain.mined(hash).ok_or(ChainError::NotFound("transaction"))?;
        let (rules, parent) = (&chain.rules, chain.view(block.header.parent_hash.into())?);
        let mut builder = Builder::new(rules, parent.draft(), block.header.clone())?;
        for earlier in &block.transactions[..index] {
            builder.push(&earlier.transaction())?;
        }
        let tx = rules::tx_env(&block.transactions[index].transaction());
        Ok(Self { rules, draft: builder.into_draft(), env: rules.env(&block.header), tx })
    }

    /// Lifts the EIP-7825 cap, which binds transactions and not calls.
    pub fn uncapped(mut self) -> Self {
        self.env.cfg_env.tx_gas_limit_cap = Some(u64::MAX);
        self
    }

    /// The gas limit, lowered to `most` and to what the sender can pay for. If that is nothing,
    /// it stays, so that the EVM names the lack of funds.
    fn affordable(&self, most: u64) -> u64 {
        let limit = self.tx.gas_limit.min(most);
        if self.tx.gas_price == 0 {
            return limit;
        }
        let spare = self.draft.state.balance(self.tx.caller).saturating_sub(self.tx.value);
        let allowance = spare / U256::from(self.tx.gas_price);
        let intrinsic = self.rules.intrinsic_gas_of(&self.tx);
        let least = intrinsic.floor.max(intrinsic.base + intrinsic.calldata);
        limit.min(allowance.saturating_to::<u64>().max(least))
    }

    fn evm(&self) -> Evm<NoOpInspector> {
        let mut evm = self.rules.evm(self.draft.clone(), self.env.clone(), NoOpInspector);
        evm.disable_inspector();
        evm
    }

    pub fn execute(&self) -> Result<ExecutionResult> {
        Ok(self.evm().transact_raw(self.tx.clone())?.result)
    }

    pub fn inspect(&self, inspector: &mut dyn Inspector<Context>) -> Result<ResultAndState> {
        let mut evm = self.rules.evm(self.draft.clone(), self.env.clone(), inspector);
        Ok(evm.transact_raw(self.tx.clone())?)
    }

    pub fn call(&self) -> Result<Bytes> {
        self.output(self.execute()?)
    }

    fn output(&self, result: ExecutionResult) -> Result<Bytes> {
        self.rules.output(result, self.tx.kind.into_to(), &self.tx.data)
    }
}
