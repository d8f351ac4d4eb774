//! Charges every instruction's gas to a node of the call tree.

use alloy_primitives::Address;
use extfield_verifier_sol::build::Symbols;
use revm::Inspector;
use revm::interpreter::interpreter_types::Jumps;
use revm::interpreter::{
    CallInputs, CallOutcome, CreateInputs, CreateOutcome, Interpreter, InterpreterResult,
};

use super::call_stack::{CallStack, CodeMap};
use super::tree::{Label, NodeId, Tree};

/// An instruction whose cost shows when the next one starts.
struct Running {
    node: NodeId,
    opcode: u8,
    /// Gas left before it, less what the frame that it opened has spent.
    gas: u64,
    callee: Option<NodeId>,
}

struct Frame {
    label: Label,
    /// Made at the first instruction. A frame without one is a precompile or an empty account.
    node: Option<NodeId>,
    /// Present in the code that has symbols.
    functions: Option<CallStack>,
    running: Option<Running>,
}

pub(super) struct Profiler<'a> {
    target: Address,
    symbols: &'a Symbols,
    map: CodeMap<'a>,
    frames: Vec<Frame>,
    pub tree: Tree<'a>,
    /// Count and gas of each opcode.
    pub opcodes: [(u64, u64); 256],
    /// What the outermost frame spent.
    pub spent: u64,
    /// The length of the target's code, once some of it has run.
    pub code_bytes: Option<usize>,
}

impl<'a> Profiler<'a> {
    pub fn new(target: Address, symbols: &'a Symbols) -> Self {
        Self {
            target,
            symbols,
            map: CodeMap::new(symbols, &[]),
            frames: Vec::new(),
            tree: Tree::new(symbols.functions()),
            opcodes: [(0, 0); 256],
            spent: 0,
            code_bytes: None,
        }
    }

    fn open(&mut self, label: Label) {
        self.frames.push(Frame { label, node: None, functions: None, running: None });
    }

    /// The node of the innermost frame, under the instruction that opened it.
    fn enter(&mut self, label: Label) -> NodeId {
        let caller = self.frames.iter().rev().nth(1).and_then(|frame| frame.running.as_ref());
        caller.map_or(Tree::ROOT, |caller| self.tree.enter(caller.node, label, 0))
    }

    /// Charges the running instruction, after which `left` gas remains.
    fn settle(&mut self, left: u64) {
        let Some(running) = self.frames.last_mut().and_then(|frame| frame.running.take()) else {
            return;
        };
        let cost = running.gas.saturating_sub(left);
        self.tree.nodes[running.node].gas += cost;
        if let Some(callee) = running.callee {
            self.tree.nodes[callee].call_gas += cost;
        }
        let (count, gas) = &mut self.opcodes[usize::from(running.opcode)];
        (*count, *gas) = (*count + 1, *gas + cost);
    }

    fn close(&mut self, limit: u64, result: &InterpreterResult, precompile: bool) {
        let left = if result.result.is_ok_or_revert() { result.gas.remaining() } else { 0 };
        let spent = limit.saturating_sub(left);
        self.settle(left);
        let Some(&Frame { label, node, .. }) = self.frames.last() else { return };
        let node = node.unwrap_or_else(|| {
            let node = self.enter(match label {
                Label::Contract(address) if precompile => Label::Precompile(address),
                other => other,
            });
            self.tree.nodes[node].gas += spent;
            node
        });
        self.frames.pop();
        match self.frames.last_mut().and_then(|frame| frame.running.as_mut()) {
            Some(caller) => {
                (caller.gas, caller.callee) = (caller.gas.saturating_sub(spent), Some(node));
            }
            None => self.spent = spent,
        }
    }
}

impl<CTX> Inspector<CTX> for Profiler<'_> {
    fn step(&mut self, interpreter: &mut Interpreter, _: &mut CTX) {
        if self.code_bytes.is_none() {
            let code = interpreter.bytecode.original_byte_slice();
            (self.map, self.code_bytes) = (CodeMap::new(self.symbols, code), Some(code.len()));
        }
        let gas = interpreter.gas.remaining();
        self.settle(gas);
        let Some(&Frame { label, node, .. }) = self.frames.last() else { return };
        let root = node.unwrap_or_else(|| self.enter(label));
        let frame = self.frames.last_mut().expect("checked above");
        if frame.node.replace(root).is_none() && label == Label::Contract(self.target) {
            frame.functions = Some(CallStack::new(root));
        }
        let (pc, opcode) = (interpreter.bytecode.pc(), interpreter.bytecode.opcode());
        let node = match &mut frame.functions {
            Some(functions) => functions.advance(&self.map, &mut self.tree, pc, opcode),
            None => root,
        };
        frame.running = Some(Running { node, opcode, gas, callee: None });
    }

    fn call(&mut self, _: &mut CTX, inputs: &mut CallInputs) -> Option<CallOutcome> {
        self.open(Label::Contract(inputs.bytecode_address));
        None
    }

    fn call_end(&mut self, _: &mut CTX, inputs: &CallInputs, outcome: &mut CallOutcome) {
        self.close(inputs.gas_limit, &outcome.result, outcome.was_precompile_called);
    }

    fn create(&mut self, _: &mut CTX, _: &mut CreateInputs) -> Option<CreateOutcome> {
        self.open(Label::Creation);
        None
    }

    fn create_end(&mut self, _: &mut CTX, inputs: &CreateInputs, outcome: &mut CreateOutcome) {
        self.close(inputs.gas_limit(), &outcome.result, false);
    }
}
