//! Finds the sums that are cheaper as rows of a matrix than term by term.

use std::collections::{BTreeMap, HashMap};

use extfield_protocol::air::circuit::{Circuit, Form, Gate, MAX_TERMS, ONE, Wire};

/// With fewer products by a constant, a row does not repay its reduction.
const LEAST_PRODUCTS: usize = 4;
/// One call of `MAT_VEC` takes no more.
const MAX_ROWS: usize = 1024;
/// How many blocks back a sum looks for one to join.
const WINDOW: usize = 8;

/// About what software spends: on a term that is added, one that is scaled first, a matrix's entry,
/// and laying out a column.
const TERM_GAS: [usize; 2] = [180, 500];
const ENTRY_GAS: usize = 37;
const COLUMN_GAS: usize = 150;

/// Sums that read mostly the same wires.
#[derive(Default)]
pub struct Block {
    /// The gas that each wire would cost outside the matrix.
    columns: BTreeMap<Wire, usize>,
    pub rows: Vec<Wire>,
}

impl Block {
    fn suits(&self, form: &Form) -> bool {
        let shared = form.iter().filter(|(wire, _)| self.columns.contains_key(wire)).count();
        let width = self.columns.len() + form.len() - shared;
        2 * shared >= form.len()
            && 4 * form.len() >= width
            && width <= MAX_TERMS
            && self.rows.len() < MAX_ROWS
    }

    /// The matrix's columns. A wire that few rows read, and the constant, are added afterwards.
    pub fn columns(&self) -> Vec<Wire> {
        let stays = |&(_, &gas): &(&Wire, &usize)| gas >= ENTRY_GAS * self.rows.len() + COLUMN_GAS;
        self.columns.iter().filter(stays).map(|(&wire, _)| wire).collect()
    }
}

/// The blocks of the gates that are needed.
pub fn find(circuit: &Circuit, needed: &[bool]) -> Vec<Block> {
    let prime = circuit.prime();
    let is_product = |&&(wire, c): &&(Wire, u32)| wire != ONE && c.min(prime - c) > 2;
    // Sums of one depth cannot depend on each other, not even through another block.
    let mut by_depth: HashMap<usize, Vec<Block>> = HashMap::new();
    let mut depths = Vec::with_capacity(needed.len());
    for (wire, gate) in circuit.gates().iter().enumerate() {
        let depth = gate.operands().iter().map(|&operand| depths[operand] + 1).max().unwrap_or(0);
        depths.push(depth);
        let Gate::Sum(form) = gate else { continue };
        if !needed[wire] || form.iter().filter(is_product).count() < LEAST_PRODUCTS {
            continue;
        }
        let blocks = by_depth.entry(depth).or_default();
        let found = (0..blocks.len()).rev().take(WINDOW).find(|&block| blocks[block].suits(form));
        let index = found.unwrap_or_else(|| {
            blocks.push(Block::default());
            blocks.len() - 1
        });
        blocks[index].rows.push(wire);
        for term in form.iter().filter(|term| term.0 != ONE) {
            let gas = TERM_GAS[usize::from(is_product(&term))];
            *blocks[index].columns.entry(term.0).or_default() += gas;
        }
    }
    let mut blocks: Vec<_> = by_depth.into_values().flatten().collect();
    blocks.retain(|block| !block.columns().is_empty());
    blocks.sort_by_key(|block| (depths[block.rows[0]], block.rows[0]));
    blocks
}
