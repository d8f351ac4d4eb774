//! go-ethereum's struct logger. Each step is written as it ends, so none is kept.

use std::collections::BTreeMap;
use std::io::{self, Write};

use alloy_primitives::map::AddressMap;
use alloy_primitives::{B256, U256, hex};
use alloy_rpc_types_trace::geth::{GethDefaultTracingOptions, StructLog};
use extfield_precompiles::mulfield;
use revm::Inspector;
use revm::bytecode::opcode::{self, OpCode};
use revm::context::{ContextTr, JournalTr};
use revm::interpreter::interpreter_types::{InputsTr, Jumps, LoopControl, ReturnData, RuntimeFlag};
use revm::interpreter::{InstructionResult, Interpreter};
use revm::primitives::hardfork::SpecId;

use crate::limits;
use crate::rules::Rules;
use crate::state::Context;

/// About the JSON of a step without its stack.
const STEP_BYTES: usize = 90;

pub struct Steps<'a> {
    options: GethDefaultTracingOptions,
    has_mulfield: bool,
    /// Without it, the steps are only weighed.
    out: Option<&'a mut dyn Write>,
    pub failure: Option<io::Error>,
    /// About the length of the JSON so far.
    pub bytes: u64,
    count: u64,
    open: Option<Open>,
    storage: AddressMap<BTreeMap<B256, B256>>,
    /// Each frame counts only its own refund.
    refunds: Vec<i64>,
}

struct Open {
    log: StructLog,
    state_gas: i64,
    /// The key that it reads or writes, with the value of a write.
    slot: Option<(U256, Option<U256>)>,
}

impl<'a> Steps<'a> {
    pub fn new(
        options: GethDefaultTracingOptions,
        rules: &Rules,
        out: Option<&'a mut dyn Write>,
    ) -> Self {
        let (storage, refunds) = Default::default();
        let has_mulfield = rules.precompiles().has_mulfield();
        Self {
            options,
            has_mulfield,
            out,
            failure: None,
            bytes: 0,
            count: 0,
            open: None,
            storage,
            refunds,
        }
    }

    fn weigh(&mut self, interpreter: &Interpreter) {
        let word = |word: &U256| 5 + word.bit_len().div_ceil(4).max(1);
        let parts = [
            (true, STEP_BYTES),
            (self.options.is_stack_enabled(), interpreter.stack.data().iter().map(word).sum()),
            (self.options.is_memory_enabled(), interpreter.memory.len() / 32 * 69),
            (self.options.is_return_data_enabled(), 2 * interpreter.return_data.buffer().len()),
        ];
        self.bytes += parts
            .into_iter()
            .filter_map(|(shown, bytes)| shown.then_some(bytes as u64))
            .sum::<u64>();
    }

    fn describe(&self, interpreter: &Interpreter) -> StructLog {
        let (options, gas) = (&self.options, &interpreter.gas);
        let memory = || {
            Vec::from_iter(interpreter.memory.context_memory().chunks(32).map(hex::encode_prefixed))
        };
        let has_state_gas = interpreter.runtime_flag.spec_id().is_enabled_in(SpecId::AMSTERDAM);
        let name = match interpreter.bytecode.opcode() {
            mulfield::OPCODE if self.has_mulfield => mulfield::NAME,
            other => OpCode::new(other).map_or("Unknown", OpCode::as_str),
        };
        StructLog {
            pc: interpreter.bytecode.pc() as u64,
            op: name.into(),
            gas: gas.remaining(),
            state_gas_reservoir: has_state_gas.then_some(gas.reservoir()),
            depth: self.refunds.len() as u64,
            refund_counter: Some(self.refunds.iter().sum::<i64>().max(0) as u64),
            stack: options.is_stack_enabled().then(|| interpreter.stack.data().clone()),
            memory: options.is_memory_enabled().then(memory),
            return_data: options
                .is_return_data_enabled()
                .then(|| interpreter.return_data.buffer().clone()),
            ..StructLog::default()
        }
    }
}

impl Inspector<Context> for Steps<'_> {
    fn step(&mut self, interpreter: &mut Interpreter, context: &mut Context) {
        if self.failure.is_some() || self.bytes > limits::TRACE_BYTES {
            return interpreter.halt(InstructionResult::OutOfGas);
        }
        if self.options.limit.is_some_and(|limit| limit != 0 && self.count >= limit) {
            return;
        }
        self.count += 1;
        self.weigh(interpreter);
        self.refunds.resize(context.journal_ref().depth().max(1) - 1, 0);
        self.refunds.push(interpreter.gas.refunded());

        let peek = |depth| interpreter.stack.peek(depth).ok();
        let slot = match interpreter.bytecode.opcode() {
            opcode::SLOAD => peek(0).map(|key| (key, None)),
            opcode::SSTORE => peek(0).zip(peek(1).map(Some)),
            _ => None,
        };
        let log =
            if self.out.is_some() { self.describe(interpreter) } else { StructLog::default() };
        let slot = slot.filter(|_| self.options.is_storage_enabled());
        self.open = Some(Open { log, state_gas: interpreter.gas.state_gas_spent(), slot });
    }

    fn step_end(&mut self, interpreter: &mut Interpreter, _: &mut Context) {
        let Some(Open { mut log, state_gas, slot }) = self.open.take() else { return };
        let status =
            interpreter.bytecode.action().as_ref().and_then(|action| action.instruction_result());
        let halted = status.is_some_and(|status| !status.is_ok_or_revert());
        // Each access to storage repeats all the slots seen so far.
        let seen = slot.map(|(key, written)| {
            let seen = self.storage.entry(interpreter.input.target_address()).or_default();
            let value = written.or(interpreter.stack.peek(0).ok()).filter(|_| !halted);
            seen.extend(value.map(|value| (B256::from(key), B256::from(value))));
            self.bytes += 134 * seen.len() as u64;
            &*seen
        });
        let Some(out) = &mut self.out else { return };
        log.storage = seen.cloned();
        log.gas_cost = log.gas.saturating_sub(interpreter.gas.remaining());
        log.state_gas_cost =
            Some(interpreter.gas.state_gas_spent() - state_gas).filter(|&gas| gas != 0);
        log.error = status.filter(|_| halted).map(|status| format!("{status:?}"));
        let comma = out.write_all(if self.count == 1 { b"" } else { b"," });
        self.failure = comma.and_then(|()| out.write_all(&serde_json::to_vec(&log)?)).err();
    }
}
