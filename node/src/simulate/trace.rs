//! go-ethereum's tracers, within a limit of size.

use alloy_primitives::map::HashSet;
use alloy_primitives::{Address, Log, U256};
use alloy_rpc_types_trace::geth::{CallFrame, GethDebugTracingOptions, GethTrace};
use parking_lot::Mutex;
use revm::Inspector;
use revm::bytecode::opcode;
use revm::interpreter::interpreter_types::{InputsTr, Jumps, ReturnData};
use revm::interpreter::{CallInputs, CallOutcome, CreateInputs, CreateOutcome, Interpreter};
use revm_inspectors::tracing::{DebugInspector, TracingInspectorConfig};

use super::Simulation;
use crate::error::{ChainError, Result, within};
use crate::limits;
use crate::rules::Context;

/// Large traces take turns, so that their memory does not add up.
static LARGE_TRACE: Mutex<()> = Mutex::new(());

impl Simulation<'_> {
    pub fn trace(&self, options: GethDebugTracingOptions) -> Result<GethTrace> {
        let unsupported = || {
            ChainError::invalid(
                "unsupported tracer: use callTracer, prestateTracer, or none for steps",
            )
        };
        let mut tracer = DebugInspector::new(options).map_err(|error| match error {
            revm_inspectors::tracing::DebugInspectorError::InvalidTracerConfig => {
                ChainError::invalid(error)
            }
            _ => unsupported(),
        })?;
        let (DebugInspector::Default(recorder, _)
        | DebugInspector::CallTracer(recorder, _)
        | DebugInspector::PreStateTracer(recorder, _)) = &tracer
        else {
            return Err(unsupported());
        };

        // A first run weighs the trace without storing it, so that a refusal costs no memory.
        let mut scale = Scale::new(*recorder.config());
        self.inspect(&mut scale)?;
        let what = "the trace's size in bytes (try callTracer, disableStack or limit)";
        within(what, scale.bytes, limits::TRACE_BYTES)?;
        let _turn = (scale.bytes > limits::TRACE_BYTES / 16).then(|| LARGE_TRACE.lock());

        let outcome = self.inspect(&mut tracer)?;
        let trace =
            tracer.get_result(None, &self.tx, &self.env.block_env, &outcome, &mut &self.draft);
        let mut trace = trace.map_err(ChainError::execution)?;
        if let GethTrace::CallTracer(frame) = &mut trace {
            self.explain(frame);
        }
        Ok(trace)
    }

    /// Puts a precompile's own reason in place of the tracer's generic one.
    fn explain(&self, frame: &mut CallFrame) {
        if let (Some(error), Some(to)) = (&mut frame.error, frame.to)
            && error.contains("precompiled")
            && let Some(fault) =
                self.rules.precompile_fault(to, &frame.input, frame.gas.saturating_to())
        {
            *error = fault;
        }
        frame.calls.iter_mut().for_each(|call| self.explain(call));
    }
}

/// Adds up the memory that a tracer with the same settings would take.
struct Scale {
    config: TracingInspectorConfig,
    bytes: u64,
    steps: u64,
    slots: HashSet<(Address, U256)>,
}

impl Scale {
    const STEP: usize = 256;
    const FRAME: usize = 1_024;

    fn new(config: TracingInspectorConfig) -> Self {
        Self { config, bytes: 0, steps: 0, slots: HashSet::default() }
    }

    fn add(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes as u64);
    }
}

impl Inspector<Context> for Scale {
    fn step(&mut self, interpreter: &mut Interpreter, _: &mut Context) {
        self.steps += 1;
        let config = self.config;
        if !config.record_steps || config.step_limit.is_some_and(|limit| self.steps > limit.get()) {
            return;
        }
        self.add(Self::STEP);
        if config.record_stack_snapshots.is_full() {
            self.add(32 * interpreter.stack.len());
        }
        // Memory and return data are written out as hex, again at each step.
        if config.record_memory_snapshots {
            self.add(3 * interpreter.memory.len());
        }
        if config.record_returndata_snapshots {
            self.add(2 * interpreter.return_data.buffer().len());
        }
        // Each access to storage repeats all the slots seen so far.
        if config.record_state_diff
            && matches!(interpreter.bytecode.opcode(), opcode::SLOAD | opcode::SSTORE)
            && let Ok(slot) = interpreter.stack.peek(0)
        {
            self.slots.insert((interpreter.input.target_address(), slot));
            self.add(140 * self.slots.len());
        }
    }

    fn log(&mut self, _: &mut Context, log: Log) {
        self.add(Self::STEP + 2 * log.data.data.len());
    }

    fn call_end(&mut self, _: &mut Context, inputs: &CallInputs, outcome: &mut CallOutcome) {
        self.add(Self::FRAME + 2 * (inputs.input.len() + outcome.output().len()));
    }

    fn create_end(&mut self, _: &mut Context, inputs: &CreateInputs, outcome: &mut CreateOutcome) {
        self.add(Self::FRAME + 2 * (inputs.init_code().len() + outcome.output().len()));
    }
}
