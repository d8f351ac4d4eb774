//! Follows the Solidity call stack through optimised bytecode.
//!
//! The optimiser drops the source map's marks of returns, inlines functions and merges equal blocks
//! of different functions. So returns are read from the EVM's stack, and a function that is entered
//! with no marked call is believed only if the source could have reached it.

use extfield_verifier_sol::build::{Jump, Symbols};
use revm::bytecode::opcode::{DUP1, DUP16, JUMP, JUMPI, OpCode, PUSH1, PUSH32, SWAP1, SWAP16};

use super::tree::{Label, NodeId, Tree};

/// Symbols by program counter.
pub(super) struct CodeMap<'a> {
    symbols: &'a Symbols,
    at: Vec<(Option<usize>, Jump)>,
}

impl<'a> CodeMap<'a> {
    pub fn new(symbols: &'a Symbols, code: &[u8]) -> Self {
        let mut at = vec![(None, Jump::Other); code.len()];
        let mut pc = 0;
        for instruction in symbols.instructions() {
            let Some(&opcode) = code.get(pc) else { break };
            at[pc] = instruction;
            pc += 1 + if is_push(opcode) { usize::from(opcode - PUSH1) + 1 } else { 0 };
        }
        Self { symbols, at }
    }
}

fn is_push(opcode: u8) -> bool {
    (PUSH1..=PUSH32).contains(&opcode)
}

struct Entry {
    function: Option<usize>,
    node: NodeId,
    /// The step at which it was entered.
    since: u64,
    /// A marked call entered it, so only a return leaves it.
    called: bool,
}

/// The running functions of one EVM frame.
pub(super) struct CallStack {
    entries: Vec<Entry>,
    /// For each slot of the EVM's stack, the step that made its value.
    births: Vec<u64>,
    step: u64,
    previous: (usize, u8),
    calling: bool,
    /// The current block is one that the optimiser took from an unrelated function.
    borrowed: bool,
}

impl CallStack {
    pub fn new(root: NodeId) -> Self {
        Self {
            entries: vec![Entry { function: None, node: root, since: 0, called: true }],
            births: Vec::new(),
            step: 0,
            previous: (0, 0),
            calling: false,
            borrowed: false,
        }
    }

    /// Moves on to the instruction at `pc`, and returns the node that pays for it.
    pub fn advance(&mut self, map: &CodeMap, tree: &mut Tree, pc: usize, opcode: u8) -> NodeId {
        self.step += 1;
        let (owner, jump) = map.at.get(pc).copied().unwrap_or_default();
        let (previous_pc, previous_opcode) = self.previous;
        let jumped = previous_opcode == JUMP || (previous_opcode == JUMPI && pc != previous_pc + 1);
        self.borrowed &= !jumped;
        match owner {
            Some(function) if self.calling => self.enter(tree, function, pc, true),
            Some(function) if !self.borrowed => self.drift(map, tree, function, pc, jumped),
            _ => {}
        }
        let node = self.top().node;

        self.calling = opcode == JUMP && jump == Jump::Call;
        if opcode == JUMP && !self.calling && !is_push(previous_opcode) {
            // A return ends every function that was entered after its address was pushed.
            let pushed = self.births.last().copied().unwrap_or(self.step);
            self.entries.truncate(self.entries.partition_point(|entry| entry.since <= pushed));
        }
        self.track_stack(opcode);
        self.previous = (pc, opcode);
        node
    }

    fn top(&self) -> &Entry {
        self.entries.last().expect("the root is never left")
    }

    /// Handles an instruction of `function` that no marked call led to.
    fn drift(&mut self, map: &CodeMap, tree: &mut Tree, function: usize, pc: usize, jumped: bool) {
        let floor = self.entries.iter().rposition(|entry| entry.called).unwrap_or(0);
        let open = &self.entries[floor..];
        if let Some(found) = open.iter().rposition(|entry| entry.function == Some(function)) {
            return self.entries.truncate(floor + found + 1);
        }
        let functions = map.symbols.functions();
        let mentions = |entry: &Entry| {
            entry.function.is_some_and(|caller| functions[caller].calls.contains(&function))
        };
        match open.iter().rposition(mentions) {
            Some(caller) => self.entries.truncate(floor + caller + 1),
            None if jumped && self.entries.len() > 1 => return self.borrowed = true,
            None => {}
        }
        self.enter(tree, function, pc, false);
    }

    fn enter(&mut self, tree: &mut Tree, function: usize, pc: usize, called: bool) {
        let node = tree.enter(self.top().node, Label::Function(function), pc);
        self.entries.push(Entry { function: Some(function), node, since: self.step, called });
    }

    fn track_stack(&mut self, opcode: u8) {
        let (inputs, outputs) = OpCode::new(opcode).map_or((0, 0), |known| known.input_output());
        // On an underflow the EVM halts at this step.
        let Some(deepest) = self.births.len().checked_sub(inputs.into()) else { return };
        match opcode {
            DUP1..=DUP16 => self.births.push(self.births[deepest]),
            SWAP1..=SWAP16 => self.births.swap(deepest, deepest + usize::from(inputs) - 1),
            _ => {
                self.births.truncate(deepest);
                self.births.resize(deepest + usize::from(outputs), self.step);
            }
        }
    }
}
