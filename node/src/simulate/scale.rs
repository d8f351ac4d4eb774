//! Weighs a trace of frames without recording it.

use alloy_primitives::Log;
use revm::Inspector;
use revm::bytecode::opcode;
use revm::context::{ContextTr, JournalTr};
use revm::interpreter::interpreter_types::{Jumps, LegacyBytecode};
use revm::interpreter::{CallInputs, CallOutcome, CreateInputs, CreateOutcome, Interpreter};

use crate::state::Context;

const STEP: usize = 512;
const FRAME: usize = 1_024;
/// No call can pay for more memory.
const MOST_MEMORY: usize = 1 << 25;

/// `bytes` is about the length of the JSON, and about twice the memory that recording takes.
#[derive(Default)]
pub struct Scale {
    /// Each frame has its path from the top, as in Parity's traces.
    pub paths: bool,
    /// Each step is recorded with what it writes, as in Parity's `vmTrace`.
    pub steps: bool,
    pub bytes: u64,
}

impl Scale {
    fn add(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes as u64);
    }

    fn add_frame(&mut self, context: &Context, data: usize) {
        let path = if self.paths { 48 * context.journal_ref().depth() } else { 0 };
        self.add(FRAME + path + 2 * data);
    }
}

impl Inspector<Context> for Scale {
    fn initialize_interp(&mut self, interpreter: &mut Interpreter, _: &mut Context) {
        if self.steps {
            self.add(2 * interpreter.bytecode.bytecode_len());
        }
    }

    fn step(&mut self, interpreter: &mut Interpreter, _: &mut Context) {
        use opcode::{CALLDATACOPY, CODECOPY, EXTCODECOPY, MCOPY, RETURNDATACOPY};
        if self.steps {
            let copied = match interpreter.bytecode.opcode() {
                CALLDATACOPY | CODECOPY | MCOPY | RETURNDATACOPY => interpreter.stack.peek(2).ok(),
                EXTCODECOPY => interpreter.stack.peek(3).ok(),
                _ => None,
            };
            self.add(
                2 * (STEP + copied.unwrap_or_default().saturating_to::<usize>().min(MOST_MEMORY)),
            );
        }
    }

    fn log(&mut self, _: &mut Context, log: Log) {
        self.add(STEP + 2 * log.data.data.len());
    }

    fn call_end(&mut self, context: &mut Context, inputs: &CallInputs, outcome: &mut CallOutcome) {
        self.add_frame(context, inputs.input.len() + outcome.output().len());
    }

    fn create_end(
        &mut self,
        context: &mut Context,
        inputs: &CreateInputs,
        outcome: &mut CreateOutcome,
    ) {
        self.add_frame(context, inputs.init_code().len() + outcome.output().len());
    }
}
