//! Orders a circuit's gates into steps on vectors, and writes the bytes that `Machine.sol` describes.
//!
//! An AIR over bits treats the bits of a word alike. So gates of one depth mostly come in runs, whose
//! operands lie in consecutive slots, and a run is one step.

use std::collections::BTreeMap;

use super::circuit::{Gate, Wire};
use crate::error::SourceError;

/// A slot's number has two bytes. That much memory costs an eighth of a transaction's gas.
const MAX_SLOTS: usize = (1 << 16) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// a[i] + b[i].
    Sum,
    /// a[i] b[i].
    Each,
    /// a[count - 1 - i].
    Reverse,
    /// a[i] + b.
    Shift,
    /// a[i] b.
    Scale,
    /// The sum of a[i] b^i. The a are the latest results, and the sum takes their place.
    Evaluate,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Sum, Self::Each, Self::Reverse, Self::Shift, Self::Scale, Self::Evaluate];

    pub fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub kind: Kind,
    pub count: usize,
    a: usize,
    b: usize,
}

pub struct Program {
    pub steps: Vec<Step>,
    /// The most slots in use at a time.
    pub slots: usize,
    /// The slot of each wire that has one so far.
    places: Vec<usize>,
    /// The slot of the next result.
    top: usize,
}

impl Program {
    /// The program that computes `outputs`, with each input in the slot of its wire's number.
    pub fn compile(gates: &[Gate], outputs: &[Wire]) -> Result<Self, SourceError> {
        let inputs = gates.partition_point(|gate| *gate == Gate::Input);
        let places = Vec::from_iter(0..gates.len());
        let mut program = Self { steps: Vec::new(), slots: inputs, places, top: inputs };
        for level in levels(gates, outputs) {
            let (mut sums, mut products) = (BTreeMap::new(), BTreeMap::new());
            for wire in level {
                let slots = |pair: &[Wire; 2]| sorted(pair.map(|wire| program.places[wire]));
                match &gates[wire] {
                    Gate::Sum(pair) => _ = sums.insert(slots(pair), wire),
                    Gate::Product(pair) => _ = products.insert(slots(pair), wire),
                    Gate::Horner(operands) => program.evaluate(wire, operands),
                    Gate::Input => {}
                }
            }
            program.runs(sums, Kind::Sum, Kind::Shift);
            program.runs(products, Kind::Each, Kind::Scale);
        }
        if program.slots > MAX_SLOTS {
            return Err(SourceError::Unsupported(format!(
                "its constraints need {} values at once, and the limit is {MAX_SLOTS}",
                program.slots
            )));
        }
        Ok(program)
    }

    pub fn slot(&self, wire: Wire) -> usize {
        self.places[wire]
    }

    pub fn bytes(&self) -> Vec<u8> {
        let step = |&Step { kind, count, a, b }: &Step| {
            let numbers = [count, a, b].into_iter().flat_map(|n| (n as u16).to_be_bytes());
            [kind as u8].into_iter().chain(numbers)
        };
        self.steps.iter().flat_map(step).collect()
    }

    fn push(&mut self, kind: Kind, count: usize, [a, b]: [usize; 2]) {
        self.steps.push(Step { kind, count, a, b });
        self.top = if kind == Kind::Evaluate { a + 1 } else { self.top + count };
        self.slots = self.slots.max(self.top);
    }

    /// Gathers the coefficients, the lowest first.
    fn evaluate(&mut self, wire: Wire, operands: &[Wire]) {
        let slots = Vec::from_iter(operands.iter().map(|&wire| self.places[wire]));
        let (&x, coefficients) = slots.split_last().expect("a polynomial has its point");
        self.places[wire] = self.top;
        for run in coefficients.chunk_by(|a, b| a + 1 == *b).rev() {
            self.push(Kind::Reverse, run.len(), [run[0], 0]);
        }
        self.push(Kind::Evaluate, coefficients.len(), [self.places[wire], x]);
    }

    /// Takes the gate with the lowest operands, and the longest run that starts with it, until none
    /// is left. The results then keep the order of the operands, and make runs in their turn.
    fn runs(&mut self, mut gates: BTreeMap<[usize; 2], Wire>, vectors: Kind, scalar: Kind) {
        while let Some((&[low, high], _)) = gates.first_key_value() {
            let forms = [(scalar, [low, high]), (scalar, [high, low]), (vectors, [low, high])];
            let run = |(kind, [a, b]): (Kind, [usize; 2])| {
                let pairs = (0..).map(|i| sorted([a + i, if kind == vectors { b + i } else { b }]));
                (kind, [a, b], Vec::from_iter(pairs.take_while(|pair| gates.contains_key(pair))))
            };
            let longest = forms.map(run).into_iter().max_by_key(|(_, _, pairs)| pairs.len());
            let (kind, operands, pairs) = longest.expect("there are three forms");
            for (slot, pair) in (self.top..).zip(&pairs) {
                self.places[gates.remove(pair).expect("a run has each gate once")] = slot;
            }
            self.push(kind, pairs.len(), operands);
        }
    }
}

fn sorted([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

/// The gates that the outputs depend on, by their depth.
fn levels(gates: &[Gate], outputs: &[Wire]) -> Vec<Vec<Wire>> {
    let mut needed = vec![false; gates.len()];
    outputs.iter().for_each(|&wire| needed[wire] = true);
    for (wire, gate) in gates.iter().enumerate().rev() {
        if needed[wire] {
            gate.operands().iter().for_each(|&operand| needed[operand] = true);
        }
    }
    let (mut depths, mut levels) = (vec![0; gates.len()], Vec::<Vec<Wire>>::new());
    for (wire, gate) in gates.iter().enumerate().filter(|&(wire, _)| needed[wire]) {
        depths[wire] =
            gate.operands().iter().map(|&operand| depths[operand] + 1).fold(0, usize::max);
        levels.resize(levels.len().max(depths[wire] + 1), Vec::new());
        levels[depths[wire]].push(wire);
    }
    levels
}
