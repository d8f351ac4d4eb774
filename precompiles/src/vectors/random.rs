//! Seeded inputs, valid and not, on which another client must agree.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::file::Vector;
use crate::set::PrecompileSet;
use crate::shape::Shape;

struct Dice(ChaCha8Rng);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound.max(1)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// Mostly small, and now and then at a limit.
    fn size(&mut self) -> usize {
        match self.below(256) {
            0 => self.pick(&[10, 64, 1023, 1024]),
            1..32 => self.below(40),
            _ => self.below(7),
        }
    }

    fn operands(&mut self, shape: &Shape) -> Vec<u8> {
        let (greatest, style) = (shape.field().greatest_lane(), self.below(4));
        shape.encode(|coefficients| {
            coefficients.fill_with(|| match style {
                0 => self.pick(&[0, 1, greatest - 1, greatest]),
                // Large ones overflow a sum that is reduced too late.
                1 => greatest - self.below(4) as u32,
                _ => (u64::from(self.0.next_u32()) % (u64::from(greatest) + 1)) as u32,
            });
        })
    }

    /// A change that may well leave the input valid.
    fn spoil(&mut self, input: &mut Vec<u8>, p: u32) {
        let (length, at) = (input.len(), self.below(input.len()));
        match self.below(6) {
            0 => input.truncate(length.saturating_sub(self.pick(&[1, 4, 16, 32, 64, length - at]))),
            1 => input.resize(length + self.pick(&[1, 4, 16, 20, 32, 64]), 0),
            _ if length < 8 => {}
            2 => input[at] ^= 1 << self.below(8),
            3 => input[self.below(8)] ^= 1 << self.below(8),
            _ => {
                let value = self.pick(&[0, 1, p - 1, p, p + 1, 1 << 31, u32::MAX]);
                input[(at & !3).min(length - 4)..][..4].copy_from_slice(&value.to_be_bytes());
            }
        }
    }
}

/// Calls to the set's addresses without end, also in the fields and flags that it does not serve.
#[doc(hidden)]
pub fn random(set: &PrecompileSet, seed: u64) -> impl Iterator<Item = Vector> {
    let (mut dice, addresses) = (Dice(ChaCha8Rng::seed_from_u64(seed)), set.addresses());
    let mut calls = Vec::from_iter(PrecompileSet::free().entries());
    calls.retain(|call| call.0.address(call.2).is_some_and(|at| addresses.contains(&at)));
    let count = if calls.is_empty() { 0 } else { u64::MAX };
    (0..count).map(move |index| {
        let (operation, flags, field, _) = dice.pick(&calls);
        let shape = loop {
            let (n, m) = (dice.size(), if operation.has_rows() { dice.size() } else { 0 });
            if let Ok(shape) = Shape::new(operation, field, flags, n, m) {
                break shape;
            }
        };
        let mut input = dice.operands(&shape);
        for _ in 0..dice.pick(&[0, 0, 1, 1, 2]) {
            dice.spoil(&mut input, field.prime());
        }
        let outcome = set.run(shape.address(), &input, u64::MAX);
        let output = outcome.as_ref().ok();
        Vector {
            input: const_hex::encode(input),
            expected: output.map(|output| const_hex::encode(&output.bytes)),
            expected_error: outcome.as_ref().err().map(ToString::to_string),
            name: format!("{} {index}", operation.precompile_name(field)),
            gas: output.map(|output| output.gas),
            no_benchmark: None,
        }
    })
}
