//! Follows the Solidity call stack through optimised bytecode.
//!
//! The optimiser drops the source map's marks of returns, inlines functions and merges equal blocks
//! of different functions. So returns are read from the EVM's stack, and a function that is entered
//! with no marked call is believed only if the source could have reached it.

use std::rc::Rc;

use extfield_precompiles::mulfield;
use extfield_solc::{Jump, Symbols};
use revm::bytecode::opcode::{DUP1, DUP16, JUMP, JUMPI, OpCode, PUSH1, PUSH32, SWAP1, SWAP16};

use super::tree::{Label, NodeId, Tree};

/// Symbols by program counter.
pub(super) struct CodeMap(Vec<(Option<usize>, Jump)>);

impl CodeMap {
    /// Adds the contract's functions to `tree`.
    pub fn new(symbols: &Symbols, code: &[u8], tree: &mut Tree) -> Self {
        let (first, mut at) =
            (tree.add(symbols.functions()), vec![(None, Jump::Other); code.len()]);
        let mut pc = 0;
        for (owner, jump) in symbols.instructions() {
            let Some(&opcode) = code.get(pc) else { break };
            at[pc] = (owner.map(|owner| first + owner), jump);
            pc += 1 + if is_push(opcode) { usize::from(opcode - PUSH1) + 1 } else { 0 };
        }
        Self(at)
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
    map: Rc<CodeMap>,
    entries: Vec<Entry>,
    /// For each slot of the EVM's stack, the step that made its value.
    births: Vec<u64>,
    step: u64,
    previous: (usize, u8),
    calling: bool,
    /// The current block is one that the optimiser took from an unrelated function.
    borrowed: bool,
    /// No function has been entered yet.
    dispatching: bool,
}

impl CallStack {
    pub fn new(map: Rc<CodeMap>, root: NodeId) -> Self {
        Self {
            map,
            dispatching: true,
            entries: vec![Entry { function: None, node: root, since: 0, called: true }],
            births: Vec::new(),
            step: 0,
            previous: (0, 0),
            calling: false,
            borrowed: false,
        }
    }

    /// Moves on to the instruction at `pc`, and returns the node that pays for it.
    pub fn advance(&mut self, tree: &mut Tree, pc: usize, opcode: u8) -> NodeId {
        self.step += 1;
        let (owner, jump) = self.map.0.get(pc).copied().unwrap_or_default();
        let (previous_pc, previous_opcode) = self.previous;
        let jumped = previous_opcode == JUMP || (previous_opcode == JUMPI && pc != previous_pc + 1);
        self.borrowed &= !jumped;
        match owner {
            Some(function) if self.calling => self.call(tree, function, pc),
            Some(function) if !self.borrowed => self.drift(tree, function, pc, jumped),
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

    /// Handles the first instruction after a marked call.
    fn call(&mut self, tree: &mut Tree, function: usize, pc: usize) {
        let caller = self.top().function;
        let named = caller.is_none_or(|caller| tree.mentions(caller, function));
        // A function's entry point calls its body, and the compiler's helpers may bear its name.
        if named || caller != Some(function) {
            let count = &mut tree.counts[function];
            count.calls += 1;
            count.doubtful |= !named || *count.entry.get_or_insert(pc) != pc;
        }
        self.enter(tree, function, pc, true);
    }

    /// Handles an instruction of `function` that no marked call led to.
    fn drift(&mut self, tree: &mut Tree, function: usize, pc: usize, jumped: bool) {
        let floor = self.entries.iter().rposition(|entry| entry.called).unwrap_or(0);
        let open = &self.entries[floor..];
        if let Some(found) = open.iter().rposition(|entry| entry.function == Some(function)) {
            return self.entries.truncate(floor + found + 1);
        }
        let mentions =
            |entry: &Entry| entry.function.is_some_and(|caller| tree.mentions(caller, function));
        match open.iter().rposition(mentions) {
            Some(caller) => self.entries.truncate(floor + caller + 1),
            None if jumped && self.entries.len() > 1 => return self.borrowed = true,
            None => {}
        }
        // The dispatcher's jump to the function that the selector names is one call. Any other
        // unmarked entry is into inlined code, which may run many times without leaving.
        let selected = self.dispatching && jumped && self.previous.1 == JUMPI;
        if selected && !(0..tree.functions.len()).any(|caller| tree.mentions(caller, function)) {
            tree.counts[function].calls += 1;
        } else {
            tree.counts[function].doubtful = true;
        }
        self.enter(tree, function, pc, false);
    }

    fn enter(&mut self, tree: &mut Tree, function: usize, pc: usize, called: bool) {
        self.dispatching = false;
        let node = tree.enter(self.top().node, Label::Function(function), pc);
        self.entries.push(Entry { function: Some(function), node, since: self.step, called });
    }

    fn track_stack(&mut self, opcode: u8) {
        let (inputs, outputs) = match opcode {
            mulfield::OPCODE => (2, 1),
            _ => OpCode::new(opcode).map_or((0, 0), |known| known.input_output()),
        };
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
