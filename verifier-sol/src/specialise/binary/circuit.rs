//! Circuits of sums and products in characteristic two, in which equal gates are one.

use std::collections::HashMap;

/// The output of a gate. Inputs come first, and a gate comes after its operands.
pub type Wire = usize;

pub const ZERO: Wire = 0;
pub const ONE: Wire = 1;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    Input,
    Sum([Wire; 2]),
    Product([Wire; 2]),
    /// A polynomial's coefficients from the highest down, and last the point.
    Horner(Vec<Wire>),
}

impl Gate {
    pub fn operands(&self) -> &[Wire] {
        match self {
            Self::Input => &[],
            Self::Sum(pair) | Self::Product(pair) => pair,
            Self::Horner(wires) => wires,
        }
    }
}

pub struct Circuit {
    pub gates: Vec<Gate>,
    known: HashMap<Gate, Wire>,
}

impl Circuit {
    /// The first two inputs are zero and one.
    pub fn new(inputs: usize) -> Self {
        Self { gates: vec![Gate::Input; inputs], known: HashMap::new() }
    }

    fn gate(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with_key(|gate| {
            self.gates.push(gate.clone());
            self.gates.len() - 1
        })
    }

    pub fn add(&mut self, a: Wire, b: Wire) -> Wire {
        match [a.min(b), a.max(b)] {
            _ if a == b => ZERO,
            [ZERO, other] => other,
            pair => self.gate(Gate::Sum(pair)),
        }
    }

    pub fn mul(&mut self, a: Wire, b: Wire) -> Wire {
        match [a.min(b), a.max(b)] {
            [ZERO, _] => ZERO,
            [ONE, other] => other,
            pair => self.gate(Gate::Product(pair)),
        }
    }

    /// a b + sum.
    pub fn mul_add(&mut self, a: Wire, b: Wire, sum: Wire) -> Wire {
        let product = self.mul(a, b);
        self.add(product, sum)
    }

    /// The line through `at_zero` and `at_one`, at `x`.
    pub fn line(&mut self, at_zero: Wire, at_one: Wire, x: Wire) -> Wire {
        let slope = self.add(at_zero, at_one);
        self.mul_add(x, slope, at_zero)
    }

    /// Multiplies half against half, so that each level is one step on vectors.
    pub fn product(&mut self, factors: &[Wire]) -> Wire {
        if factors.len() <= 1 {
            return factors.first().copied().unwrap_or(ONE);
        }
        let (low, high) = factors.split_at(factors.len() / 2);
        let mut halved = Vec::from_iter(low.iter().zip(high).map(|(&a, &b)| self.mul(a, b)));
        halved.extend(&high[low.len()..]);
        self.product(&halved)
    }

    pub fn power(&mut self, x: Wire, exponent: usize) -> Wire {
        let (mut square, mut value) = (x, ONE);
        for bit in 0..usize::BITS - exponent.leading_zeros() {
            if exponent >> bit & 1 == 1 {
                value = self.mul(value, square);
            }
            square = self.mul(square, square);
        }
        value
    }

    /// The polynomial with these coefficients, the highest first, at `x`.
    pub fn horner(&mut self, coefficients: &[Wire], x: Wire) -> Wire {
        match *coefficients {
            [] => ZERO,
            [only] => only,
            [high, low] => self.mul_add(high, x, low),
            _ => self.gate(Gate::Horner([coefficients, &[x]].concat())),
        }
    }
}
