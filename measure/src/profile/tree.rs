//! The call tree in which gas is gathered.

use std::collections::HashMap;
use std::iter;

use alloy_primitives::Address;
use extfield_solc::Function;

pub(super) type NodeId = usize;

/// Calls below this depth are charged to their caller, so that recursion keeps the tree small.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Label {
    /// The measured contract, outside any known function.
    Root,
    Function(usize),
    Contract(Address),
    Creation,
    Precompile(Address),
}

pub(super) struct Node {
    pub parent: Option<NodeId>,
    pub label: Label,
    /// The innermost function with a phase tag.
    pub phase: Option<usize>,
    pub round: Option<u32>,
    pub calls: u64,
    /// Gas spent here, and in no child.
    pub gas: u64,
    /// What the parent paid for the instructions that called this node's address.
    pub call_gas: u64,
}

/// The calls of one function.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub calls: u64,
    /// Where marked calls enter it.
    pub entry: Option<usize>,
    /// Some of its code ran in a way that cannot be counted.
    pub doubtful: bool,
}

impl Count {
    pub fn known(self) -> Option<u64> {
        Some(self.calls).filter(|&calls| calls > 0 && !self.doubtful)
    }
}

pub(super) struct Tree {
    /// Those of every contract that has run.
    pub functions: Vec<Function>,
    pub counts: Vec<Count>,
    /// The names of the contracts that have one.
    pub contracts: HashMap<Address, String>,
    /// In the order of their first call, so each comes after its parent.
    pub nodes: Vec<Node>,
    children: HashMap<(NodeId, Label, Option<u32>), NodeId>,
    /// The first instruction of each function that counts rounds.
    round_starts: HashMap<usize, usize>,
    rounds_begun: u32,
}

impl Tree {
    pub const ROOT: NodeId = 0;

    pub fn new() -> Self {
        let root = Node {
            parent: None,
            label: Label::Root,
            phase: None,
            round: None,
            calls: 1,
            gas: 0,
            call_gas: 0,
        };
        let (functions, counts, contracts, children, round_starts) = Default::default();
        Self {
            functions,
            counts,
            contracts,
            nodes: vec![root],
            children,
            round_starts,
            rounds_begun: 0,
        }
    }

    /// Takes in a contract's functions, and returns the number that the first now has.
    pub fn add(&mut self, functions: &[Function]) -> usize {
        let first = self.functions.len();
        for function in functions {
            let calls = function.calls.iter().map(|callee| first.saturating_add(*callee)).collect();
            self.functions.push(Function { calls, ..function.clone() });
            self.counts.push(Count { doubtful: function.merged, ..Count::default() });
        }
        first
    }

    /// Whether the source of `caller` names `callee`.
    pub fn mentions(&self, caller: usize, callee: usize) -> bool {
        self.functions[caller].calls.contains(&callee)
    }

    /// Counts a call that starts at `pc`.
    pub fn enter(&mut self, parent: NodeId, label: Label, pc: usize) -> NodeId {
        if matches!(label, Label::Function(_)) && self.path(parent).nth(MAX_DEPTH).is_some() {
            return parent;
        }
        let Node { mut phase, mut round, .. } = self.nodes[parent];
        if let Label::Function(index) = label {
            let function = &self.functions[index];
            phase = function.phase.as_ref().map(|_| index).or(phase);
            if function.round {
                // Coming back from a shared block is no new round.
                self.rounds_begun += u32::from(*self.round_starts.entry(index).or_insert(pc) == pc);
                round = Some(self.rounds_begun - 1);
            }
        }
        let id = *self.children.entry((parent, label, round)).or_insert_with(|| {
            let parent = Some(parent);
            self.nodes.push(Node { parent, label, phase, round, calls: 0, gas: 0, call_gas: 0 });
            self.nodes.len() - 1
        });
        self.nodes[id].calls += 1;
        id
    }

    /// A node and its ancestors, innermost first.
    pub fn path(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        iter::successors(Some(node), |&node| self.nodes[node].parent)
    }
}
