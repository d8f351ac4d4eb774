//! What a transaction does that its receipt does not show.

use alloy_primitives::{Address, Log, U256};
use revm::Inspector;
use revm::interpreter::{CallInputs, CallOutcome, CreateInputs, CreateOutcome};
use revm_inspectors::transfer::{TRANSFER_EVENT_TOPIC, TRANSFER_LOG_EMITTER};

use crate::console::ConsoleLog;
use crate::state::Context;

#[derive(Default)]
pub struct Seen {
    /// What precompiles charged, Ethereum's own among them.
    pub precompile_gas: u64,
    pub console: ConsoleLog,
    /// If asked for, the logs, with one for each transfer of ether as `eth_simulateV1` has them.
    pub logs: Option<Vec<Log>>,
    /// Where each open frame's logs start.
    frames: Vec<usize>,
}

impl Seen {
    pub fn new(transfers: bool) -> Self {
        Self { logs: transfers.then(Vec::new), ..Self::default() }
    }

    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.logs.is_some()))
    }

    fn enter(&mut self) {
        self.frames.extend(self.logs.as_ref().map(Vec::len));
    }

    /// A transfer comes before its frame's logs, and a failure undoes both.
    fn leave(&mut self, succeeded: bool, from: Address, to: Address, value: U256) {
        let Some((logs, start)) = self.logs.as_mut().zip(self.frames.pop()) else { return };
        if !succeeded {
            logs.truncate(start);
        } else if !value.is_zero() {
            let topics = vec![TRANSFER_EVENT_TOPIC, from.into_word(), to.into_word()];
            logs.insert(
                start,
                Log::new_unchecked(TRANSFER_LOG_EMITTER, topics, value.to_be_bytes_vec().into()),
            );
        }
    }
}

impl Inspector<Context> for Seen {
    fn log(&mut self, _: &mut Context, log: Log) {
        if let Some(logs) = &mut self.logs {
            logs.push(log);
        }
    }

    fn call(&mut self, context: &mut Context, inputs: &mut CallInputs) -> Option<CallOutcome> {
        self.enter();
        self.console.call(context, inputs)
    }

    fn call_end(&mut self, _: &mut Context, inputs: &CallInputs, outcome: &mut CallOutcome) {
        if outcome.was_precompile_called {
            self.precompile_gas += outcome.result.gas.total_gas_spent();
        }
        let value = inputs.transfer_value().unwrap_or_default();
        self.leave(outcome.result.is_ok(), inputs.transfer_from(), inputs.transfer_to(), value);
    }

    fn create(&mut self, _: &mut Context, _: &mut CreateInputs) -> Option<CreateOutcome> {
        self.enter();
        None
    }

    fn create_end(&mut self, _: &mut Context, inputs: &CreateInputs, outcome: &mut CreateOutcome) {
        self.leave(
            outcome.result.is_ok(),
            inputs.caller(),
            outcome.address.unwrap_or_default(),
            inputs.value(),
        );
    }

    fn selfdestruct(&mut self, contract: Address, target: Address, value: U256) {
        self.enter();
        self.leave(true, contract, target, value);
    }
}
