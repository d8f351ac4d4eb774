//! The gas limit and the access list that a transaction needs.

use alloy_consensus::TxType;
use alloy_primitives::U256;
use alloy_rpc_types_eth::AccessListResult;
use revm::context::result::{EVMError, ExecutionResult, HaltReason};
use revm_inspectors::access_list::AccessListInspector;

use super::simulation::Simulation;
use crate::error::{ChainError, Result};

/// An access list changes gas, and so may change what a contract touches. It settles at once
/// unless the contract reads its gas.
const ACCESS_LIST_ROUNDS: usize = 8;

impl Simulation<'_> {
    /// The highest gas limit with which the transaction could be sent.
    pub fn most_gas(&self) -> u64 {
        self.affordable(self.rules.most_transaction_gas(self.env.block_env.gas_limit))
    }

    /// The least gas limit at which the transaction succeeds, but no less than it spends when it has
    /// plenty: a contract that catches a starved call may succeed on less, and do less.
    pub fn estimate(&self) -> Result<u64> {
        let mut enough = self.most_gas();
        let result = self.execute_with(enough)?;
        if let ExecutionResult::Halt { reason: HaltReason::OutOfGas(_), .. } = result {
            let message = format!("out of gas: gas required exceeds allowance ({enough})");
            return Err(ChainError::Halted(message));
        }
        let gas = *result.gas();
        self.output(result)?;

        // Refunds come too late to pay for anything, so the limit must cover all that is spent.
        let spent = gas.total_gas_spent().max(gas.floor_gas());
        let mut too_little = spent.min(enough) - 1;
        // Most transactions need just that, or a stipend and the 64th that a call holds back more.
        let mut guesses = [spent, (spent + 2_300) * 64 / 63].into_iter();
        while too_little + 1 < enough {
            let guess = guesses.next().filter(|&guess| too_little < guess && guess < enough);
            let limit = guess.unwrap_or(too_little.midpoint(enough).min(too_little * 2));
            match self.execute_with(limit) {
                Ok(result) if result.is_success() => enough = limit,
                Err(EVMError::Database(fault)) => return Err(fault.into()),
                _ => too_little = limit,
            }
        }
        Ok(enough)
    }

    /// What the transaction touches, and the gas that it uses with that list.
    pub fn access_list(mut self) -> Result<AccessListResult> {
        self.tx.gas_limit = self.most_gas();
        self.tx.tx_type = self.tx.tx_type.max(TxType::Eip2930.into());
        for _ in 0..ACCESS_LIST_ROUNDS {
            let mut inspector = AccessListInspector::new(self.tx.access_list.clone());
            self.inspect(&mut inspector)?;
            let mut list = inspector.into_access_list();
            list.0.sort_by_key(|item| item.address);
            if list == self.tx.access_list {
                break;
            }
            self.tx.access_list = list;
        }
        let result = self.execute()?;
        let gas_used = U256::from(result.tx_gas_used());
        let error = self.output(result).err().map(|error| error.to_string());
        Ok(AccessListResult { access_list: self.tx.access_list, gas_used, error })
    }
}
