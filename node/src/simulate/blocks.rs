//! `eth_simulateV1`: blocks of calls that build on each other.

use std::sync::Arc;

use alloy_consensus::Header;
use alloy_evm::block::{BlockExecutionError, BlockValidationError};
use alloy_evm::overrides::{OverrideBlockHashes, apply_state_overrides};
use alloy_evm::precompiles::PrecompilesMap;
use alloy_primitives::{B256, Bytes, Log, TxKind};
use alloy_rpc_types_eth::simulate::{SimBlock, SimulatePayload};
use alloy_rpc_types_eth::state::StateOverride;
use alloy_rpc_types_eth::{BlockOverrides, TransactionRequest};
use revm::context::result::InvalidTransaction;

use super::simulation::override_error;
use crate::block::Block;
use crate::chain::{Builder, View, header};
use crate::error::{ChainError, Result};
use crate::rules::Rules;
use crate::state::Draft;
use crate::{accounts, limits};

const SLOT_SECONDS: u64 = 12;

pub struct Simulated {
    pub block: Arc<Block>,
    pub overrides: BlockOverrides,
    pub calls: Vec<Called>,
}

pub struct Called {
    pub output: Result<Bytes>,
    pub logs: Vec<Log>,
    /// Before the refund.
    pub gas_spent: u64,
}

struct Run<'a> {
    rules: &'a Rules,
    validates: bool,
    traces_transfers: bool,
    parent: Arc<Block>,
    draft: Draft,
    /// All calls share the gas of one.
    gas_left: u64,
}

fn fault<T>(code: i32, message: impl ToString) -> Result<T> {
    Err(ChainError::Simulation(code, message.to_string()))
}

pub fn simulate(rules: &Rules, base: &View, payload: SimulatePayload) -> Result<Vec<Simulated>> {
    if payload.block_state_calls.is_empty() {
        return Err(ChainError::invalid("blockStateCalls is empty"));
    }
    let (validates, traces_transfers) = (payload.validation, payload.trace_transfers);
    let (parent, draft) = (base.block.clone(), base.draft());
    let mut run =
        Run { rules, validates, traces_transfers, parent, draft, gas_left: limits::CALL_GAS };
    let mut blocks = Vec::new();
    for asked in payload.block_state_calls {
        let last = run.parent.number();
        let number =
            asked.block_number_override().map_or(last + 1, |number| number.saturating_to());
        if number <= last {
            return fault(-38020, format!("block numbers must be in order: {number} <= {last}"));
        }
        if number - base.block.number() > limits::SIMULATED_BLOCKS {
            return fault(
                -38026,
                format!("too many blocks: the limit is {}", limits::SIMULATED_BLOCKS),
            );
        }
        // Empty blocks fill a gap.
        for asked in (last + 1..number).map(|_| SimBlock::default()).chain([asked]) {
            blocks.push(run.block(asked)?);
        }
    }
    Ok(blocks)
}

impl Run<'_> {
    fn header(&self, asked: &BlockOverrides) -> Result<Header> {
        let last = self.parent.header.timestamp;
        let time = asked.time.unwrap_or(last.saturating_add(SLOT_SECONDS));
        if time <= last {
            return fault(-38021, format!("block timestamps must be in order: {time} <= {last}"));
        }
        let usual = header::child(self.rules, &self.parent, time);
        let base_fee = if self.validates { usual.base_fee_per_gas } else { Some(0) };
        Ok(Header {
            base_fee_per_gas: asked.base_fee.map(|fee| fee.saturating_to()).or(base_fee),
            gas_limit: asked.gas_limit.unwrap_or(usual.gas_limit).max(2),
            beneficiary: asked.coinbase.unwrap_or(self.parent.header.beneficiary),
            mix_hash: asked.random.unwrap_or(B256::ZERO),
            parent_beacon_block_root: asked.beacon_root.or(usual.parent_beacon_block_root),
            ..usual
        })
    }

    fn block(
        &mut self,
        SimBlock { block_overrides, state_overrides, calls }: SimBlock,
    ) -> Result<Simulated> {
        let (overrides, accounts) =
            (block_overrides.unwrap_or_default(), state_overrides.unwrap_or_default());
        let header = self.header(&overrides)?;
        let mut env = self.rules.env(&header, &self.draft.state);
        env.cfg_env.tx_gas_limit_cap = Some(u64::MAX).filter(|_| !self.validates);
        (env.cfg_env.disable_nonce_check, env.cfg_env.disable_base_fee) =
            (!self.validates, !self.validates);
        let blob_fee = overrides
            .blob_base_fee
            .map(|fee| fee.saturating_to())
            .or((!self.validates).then_some(0));
        if let Some((blobs, fee)) = env.block_env.blob_excess_gas_and_price.as_mut().zip(blob_fee) {
            blobs.blob_gasprice = fee;
        }
        apply_state_overrides(accounts.clone(), &mut self.draft).map_err(override_error)?;

        let (mut room, chain_id) = (header.gas_limit, env.cfg_env.chain_id);
        let mut builder = Builder::with_env(self.rules, self.draft.restart(), header, env)?;
        move_precompiles(builder.precompiles(), &accounts)?;
        builder.withdraw(overrides.withdrawals.clone().unwrap_or_default().0);
        builder.watch(self.traces_transfers);
        let mut call = |mut request: TransactionRequest| {
            let (sender, most) = (request.from.unwrap_or_default(), room.min(self.gas_left));
            let usual = if self.validates { self.rules.most_transaction_gas(most) } else { most };
            if *request.gas.get_or_insert(usual) > room {
                return fault(-38015, format!("block gas limit reached: {room} gas is left"));
            }
            request.gas = request.gas.min(Some(most));
            request.nonce.get_or_insert(builder.draft().state.nonce(sender)?);
            request.chain_id.get_or_insert(chain_id);
            request.to.get_or_insert(TxKind::Create);
            if request.gas_price.is_none() {
                request.max_fee_per_gas.get_or_insert(0);
                request.max_priority_fee_per_gas.get_or_insert(0);
            }
            if request.has_eip4844_blob_data() {
                request.max_fee_per_blob_gas.get_or_insert(0);
            }
            let (to, input) =
                (request.to.and_then(TxKind::into_to), request.input.input().cloned());
            let typed =
                request.build_consensus_tx().map_err(|failed| ChainError::invalid(failed.error))?;
            let result = builder.try_push(&accounts::unsigned(sender, typed)).map_err(refusal)?;
            room = room.saturating_sub(result.tx_gas_used());
            self.gas_left = self.gas_left.saturating_sub(result.gas().total_gas_spent());
            let logs = builder.take_seen().logs.unwrap_or_else(|| result.logs().to_vec());
            let gas_spent = result.gas().total_gas_spent().max(result.tx_gas_used());
            Ok(Called {
                output: self.rules.output(result, to, &input.unwrap_or_default()),
                logs,
                gas_spent,
            })
        };
        let calls = calls.into_iter().map(&mut call).collect::<Result<_>>()?;

        let sealed = builder.seal()?;
        self.draft.state = sealed.state;
        self.draft.override_block_hashes([(sealed.block.number(), sealed.block.hash)].into());
        self.parent = sealed.block.into();
        Ok(Simulated { block: self.parent.clone(), overrides, calls })
    }
}

/// A precompile whose account is overridden is none any more, unless it moves.
fn move_precompiles(precompiles: &mut PrecompilesMap, accounts: &StateOverride) -> Result<()> {
    let moves = Vec::from_iter(
        accounts.iter().filter_map(|(&from, account)| Some((from, account.move_precompile_to?))),
    );
    for (index, &(from, to)) in moves.iter().enumerate() {
        if precompiles.get(&from).is_none() {
            return fault(-32000, format!("account {from} is not a precompile"));
        } else if from == to {
            return fault(-38022, format!("the precompile {from} moves to itself"));
        } else if moves[..index].iter().any(|&(_, other)| other == to) {
            return fault(-38023, format!("two precompiles move to {to}"));
        }
    }
    let replaced = accounts
        .iter()
        .filter(|(_, account)| account.move_precompile_to.is_none() && account.code.is_some());
    replaced.for_each(|(address, _)| precompiles.apply_precompile(address, |_| None));
    precompiles.move_precompiles(moves).map_err(ChainError::invalid)
}

fn refusal(error: BlockExecutionError) -> ChainError {
    use InvalidTransaction::*;
    let invalid = match error.as_validation() {
        Some(BlockValidationError::InvalidTx { error, .. }) => error.as_invalid_tx_err(),
        Some(_) => return ChainError::Simulation(-38015, error.to_string()),
        None => None,
    };
    let Some(invalid) = invalid else { return ChainError::execution(error) };
    let code = match invalid {
        NonceTooLow { .. } => -38010,
        NonceTooHigh { .. } | NonceOverflowInTransaction => -38011,
        GasPriceLessThanBasefee => -38012,
        CallGasCostMoreThanGasLimit { .. } | GasFloorMoreThanGasLimit { .. } => -38013,
        LackOfFundForMaxFee { .. } => -38014,
        CreateInitCodeSizeLimit => -38025,
        _ => -32000,
    };
    ChainError::Simulation(code, ChainError::from(invalid.clone()).to_string())
}
