//! Trying a call within a moment, for a caller that must not block.

use std::time::{Duration, Instant};

use alloy_primitives::{Address, Bytes};
use revm::Inspector;
use revm::interpreter::{CallInputs, CallOutcome, InstructionResult, Interpreter};

use super::Simulation;
use crate::error::Result;
use crate::rules::Context;

/// About what it costs to hand a call to another thread and back, twice over.
const MOMENT: Duration = Duration::from_micros(100);

impl Simulation<'_> {
    /// What [`Self::call`] gives, or nothing if that would take long.
    pub fn call_if_brief(&self) -> Result<Option<Bytes>> {
        let mut timer = Timer { start: None, gave_up: false };
        let result = self.inspect(&mut timer)?.result;
        if timer.gave_up { Ok(None) } else { self.output(result).map(Some) }
    }
}

struct Timer {
    start: Option<Instant>,
    gave_up: bool,
}

impl Inspector<Context> for Timer {
    fn step(&mut self, interpreter: &mut Interpreter, _: &mut Context) {
        self.gave_up |= self.start.get_or_insert_with(Instant::now).elapsed() > MOMENT;
        if self.gave_up {
            interpreter.halt(InstructionResult::OutOfGas);
        }
    }

    /// A precompile cannot be stopped. Ethereum's from MODEXP on can run for seconds on a short input.
    fn call(&mut self, _: &mut Context, inputs: &mut CallInputs) -> Option<CallOutcome> {
        let slow = Address::with_last_byte(5)..=Address::with_last_byte(0xff);
        self.gave_up |= slow.contains(&inputs.bytecode_address);
        let memory = inputs.return_memory_offset.clone();
        self.gave_up.then(|| CallOutcome::new_oog(inputs.gas_limit, memory, inputs.reservoir))
    }
}
