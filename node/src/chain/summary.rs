//! Where a mined transaction's gas went.

use std::fmt;

use alloy_consensus::Transaction as _;
use alloy_primitives::{Address, B256};
use revm::context::result::ExecutionResult;

use crate::block::Transaction;
use crate::rules::{Rules, tx_env};

/// A mined transaction. It displays as one line, with the parts of its gas.
#[derive(Clone, Debug)]
pub struct Summary {
    block: u64,
    hash: B256,
    created: Option<Address>,
    failure: Option<String>,
    gas_used: u64,
    /// The parts add up to the gas spent, before the refund and the floor.
    base: u64,
    calldata: u64,
    execution: u64,
    precompiles: u64,
    state: u64,
    refund: u64,
    floor: u64,
}

impl Summary {
    pub(super) fn new(
        rules: &Rules,
        block: u64,
        transaction: &Transaction,
        result: &ExecutionResult,
        precompiles: u64,
    ) -> Self {
        let gas = result.gas();
        let intrinsic = rules.intrinsic_gas_of(&tx_env(transaction));
        let state = gas.state_gas_spent_final();
        let named = intrinsic.base + intrinsic.calldata + precompiles + state;
        let outcome = rules.output(result.clone(), transaction.to(), transaction.input());
        Self {
            block,
            hash: *transaction.tx_hash(),
            created: result.created_address(),
            failure: outcome.err().map(|error| error.to_string()),
            gas_used: gas.tx_gas_used(),
            base: intrinsic.base,
            calldata: intrinsic.calldata,
            execution: gas.total_gas_spent().saturating_sub(named),
            precompiles,
            state,
            refund: gas.inner_refunded(),
            floor: gas.floor_gas(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { block, hash, gas_used, base, calldata, execution, precompiles, .. } = self;
        write!(f, "block {block} {hash} gas {gas_used}: base {base}, calldata {calldata}, ")?;
        write!(f, "execution {execution}, precompiles {precompiles}, ")?;
        for (name, gas) in [("state", self.state), ("refund", self.refund)] {
            if gas > 0 {
                write!(f, "{name} {gas}, ")?;
            }
        }
        write!(f, "floor {}", self.floor)?;
        if (base + calldata + execution + precompiles + self.state) < self.floor + self.refund {
            write!(f, " (paid)")?;
        }
        if let Some(address) = self.created {
            write!(f, "; created {address}")?;
        }
        if let Some(failure) = &self.failure {
            // A contract chooses its revert reason, which must not steer the terminal.
            let shown: String = failure.chars().take(200).collect();
            write!(f, "; failed: {}", shown.escape_debug())?;
        }
        Ok(())
    }
}
