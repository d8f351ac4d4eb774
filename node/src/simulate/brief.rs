//! Trying a call within a moment, for a caller that must not block.

use std::time::{Duration, Instant};

use alloy_primitives::{Address, Bytes};
use revm::Inspector;
use revm::interpreter::{CallInputs, CallOutcome, InstructionResult, Interpreter};

use super::simulation::Simulation;
use crate::console::ConsoleLog;
use crate::error::Result;
use crate::state::Context;

/// About what it costs to hand a call to another thread and back, twice over.
const MOMENT: Duration = Duration::from_micros(100);
/// Reading the clock costs more than most steps. One that costs more gas than this may be slow itself.
const CHEAP_GAS: u64 = 500;

impl Simulation<'_> {
    /// What [`Self::call`] gives, with the lines of `console.log`, or nothing if that would take long.
    pub fn call_if_brief(&self) -> Option<(Result<Bytes>, Vec<String>)> {
        let mut timer = Timer {
            start: Instant::now(),
            looked_at: u64::MAX,
            gave_up: false,
            console: ConsoleLog::default(),
        };
        let result = self.inspect(&mut timer).ok().filter(|_| !timer.gave_up)?.result;
        Some((self.output(result), timer.console.0))
    }
}

struct Timer {
    start: Instant,
    /// The gas that was left at the last look at the clock.
    looked_at: u64,
    gave_up: bool,
    console: ConsoleLog,
}

impl Inspector<Context> for Timer {
    fn step(&mut self, interpreter: &mut Interpreter, _: &mut Context) {
        let gas = interpreter.gas.remaining();
        if self.looked_at.abs_diff(gas) > CHEAP_GAS {
            self.looked_at = gas;
            self.gave_up |= self.start.elapsed() > MOMENT;
        }
        if self.gave_up {
            interpreter.halt(InstructionResult::OutOfGas);
        }
    }

    /// A precompile cannot be stopped. Ethereum's from MODEXP on can run for seconds on a short input.
    fn call(&mut self, context: &mut Context, inputs: &mut CallInputs) -> Option<CallOutcome> {
        let slow = Address::with_last_byte(5)..=Address::with_last_byte(0xff);
        self.gave_up |= slow.contains(&inputs.bytecode_address);
        self.console.call(context, inputs);
        let memory = inputs.return_memory_offset.clone();
        self.gave_up.then(|| CallOutcome::new_oog(inputs.gas_limit, memory, inputs.reservoir))
    }
}
