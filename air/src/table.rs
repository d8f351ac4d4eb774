//! One table of an AIR: its expressions, constraints, lookups and fixed columns.
#![allow(missing_docs)]

use serde::{Deserialize, Serialize};

/// One value of an expression. A number names a column, a public value or an earlier node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    Constant(u32),
    Public(usize),
    Main(usize),
    MainNext(usize),
    Preprocessed(usize),
    PreprocessedNext(usize),
    Periodic(usize),
    FirstRow,
    LastRow,
    Transition,
    Neg(usize),
    Add(usize, usize),
    Sub(usize, usize),
    Mul(usize, usize),
}

impl Node {
    /// The nodes that it is made of.
    pub fn operands(self) -> impl Iterator<Item = usize> {
        let operands = match self {
            Self::Neg(a) => [Some(a), None],
            Self::Add(a, b) | Self::Sub(a, b) | Self::Mul(a, b) => [Some(a), Some(b)],
            _ => [None; 2],
        };
        operands.into_iter().flatten()
    }
}

/// A message that each row sends `count` times, or receives if that is negative.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Tuple {
    pub fields: Vec<usize>,
    pub count: usize,
    /// The AIR's own bound on `count`.
    pub weight: u32,
}

/// Tuples that must cancel: among themselves, or with all others on a named bus.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    pub bus: Option<String>,
    pub tuples: Vec<Tuple>,
}

/// One AIR.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub name: String,
    pub width: usize,
    pub public_values: usize,
    pub nodes: Vec<Node>,
    /// The nodes that must be zero in every row.
    pub constraints: Vec<usize>,
    pub lookups: Vec<Lookup>,
    /// One period of each column.
    pub periodic: Vec<Vec<u32>>,
    /// Each whole column.
    pub preprocessed: Vec<Vec<u32>>,
}

impl Table {
    /// The main columns, or the preprocessed ones, whose next row is read, in ascending order.
    pub fn next_columns(&self, preprocessed: bool) -> Vec<usize> {
        let column = |node: &Node| match (*node, preprocessed) {
            (Node::MainNext(column), false) | (Node::PreprocessedNext(column), true) => {
                Some(column)
            }
            _ => None,
        };
        let mut columns: Vec<_> = self.nodes.iter().filter_map(column).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    /// Which nodes a constraint or a lookup depends on.
    pub fn used(&self) -> Vec<bool> {
        let mut used = vec![false; self.nodes.len()];
        let looked_up = self.tuples().flat_map(|tuple| tuple.fields.iter().chain([&tuple.count]));
        self.constraints.iter().chain(looked_up).for_each(|&node| used[node] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if used[index] {
                node.operands().for_each(|operand| used[operand] = true);
            }
        }
        used
    }

    pub(crate) fn tuples(&self) -> impl Iterator<Item = &Tuple> {
        self.lookups.iter().flat_map(|lookup| &lookup.tuples)
    }
}
