//! Straight-line sums of products, run on many rows at once. An AIR's constraints reduce to them.

use super::modular::Modulus;
use super::simd::{Isa, Kernel, Simd};

/// A value of each row: an input, or the result of a step.
pub type Slot = u32;

/// Steps that each add up products of earlier slots, and divide by 2^32 as Montgomery does.
pub struct Script {
    modulus: Modulus,
    inputs: usize,
    /// How many of the next operands are two slots, and how many after them a slot and a constant.
    steps: Vec<[usize; 2]>,
    operands: Vec<[u32; 2]>,
    /// The slots that a run writes out.
    pub outputs: Vec<Slot>,
}

impl Script {
    /// A script whose first slots are this many inputs.
    pub fn new(modulus: Modulus, inputs: usize) -> Self {
        Self { modulus, inputs, steps: Vec::new(), operands: Vec::new(), outputs: Vec::new() }
    }

    /// Adds a step. Only the products of `pairs` come out divided by 2^32, not the `terms`.
    pub fn step(&mut self, pairs: &[[Slot; 2]], terms: &[(Slot, u32)]) -> Slot {
        let terms = terms.iter().filter(|&&(_, factor)| factor != 0);
        self.operands.extend(pairs);
        let before = self.operands.len();
        self.operands.extend(terms.map(|&(slot, c)| [slot, self.modulus.to_montgomery(c)]));
        self.steps.push([pairs.len(), self.operands.len() - before]);
        (self.inputs + self.steps.len() - 1) as Slot
    }
}

impl Isa {
    /// Runs `script` on each row of `outputs`. An input of one value has that value in all rows.
    pub fn run_script(self, script: &Script, inputs: &[&[u32]], outputs: &mut [&mut [u32]]) {
        assert_eq!([inputs.len(), outputs.len()], [script.inputs, script.outputs.len()]);
        self.run(Run { script, inputs, outputs });
    }

    /// The inner product of canonical values.
    pub fn inner_product(self, modulus: Modulus, a: &[u32], b: &[u32]) -> u32 {
        (self.run(InnerProduct(a, b)) % u128::from(modulus.prime)) as u32
    }
}

struct Run<'a, 'b> {
    script: &'a Script,
    inputs: &'a [&'a [u32]],
    outputs: &'a mut [&'b mut [u32]],
}

/// Two registers, with a row in each half of each word.
type Block<S> = [<S as Simd>::W; 2];

/// An unreduced sum for each row of a block.
struct Sum<S: Simd> {
    s: S,
    words: [S::W; 4],
    /// How many more products fit: four at first, and three beside a folded sum.
    room: usize,
    /// 2^32 mod p, which is below 2^28 for our primes.
    radix: S::W,
}

impl<S: Simd> Sum<S> {
    #[inline(always)]
    fn fold(&mut self) {
        let s = self.s;
        unroll!(i in [0, 1, 2, 3] {
            let low = s.and(self.words[i], s.splat_word(u32::MAX.into()));
            self.words[i] = s.add_words(low, s.mul_words(s.shr(self.words[i], 32), self.radix));
        });
        self.room = 3;
    }

    #[inline(always)]
    fn add(&mut self, a: Block<S>, b: Block<S>, b_high: Block<S>) {
        let s = self.s;
        if self.room == 0 {
            self.fold();
        }
        unroll!(i in [0, 1] {
            self.words[i] = s.add_words(self.words[i], s.mul_words(a[i], b[i]));
            self.words[2 + i] =
                s.add_words(self.words[2 + i], s.mul_words(s.shr(a[i], 32), b_high[i]));
        });
        self.room -= 1;
    }
}

impl Kernel for Run<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self { script, inputs, outputs } = self;
        let Modulus { prime, negated_inverse, .. } = script.modulus;
        let radix = (1 << 32) % u64::from(prime);
        assert!(radix < 1 << 29, "a folded sum must leave room for three products");
        let (zero, radix) = (s.splat_word(0), s.splat_word(radix));
        let primes = s.splat_word(u64::from(prime) << 32 | u64::from(prime));
        let negated_inverse = s.splat_word(negated_inverse.into());

        let (rows, lanes) = (outputs.first().map_or(0, |output| output.len()), 4 * S::WORDS);
        let mut slots = vec![[zero; 2]; inputs.len() + script.steps.len()];
        for first in (0..rows).step_by(lanes) {
            let count = lanes.min(rows - first);
            for (slot, &input) in slots.iter_mut().zip(inputs) {
                let mut padded = [input[0]; 32];
                let values = match input.len() {
                    1 => &padded[..],
                    _ if count == lanes => {
                        // The processor cannot follow hundreds of columns by itself.
                        let next = input[first + lanes..].as_chunks().0;
                        for line in &next[..next.len().min(2)] {
                            s.prefetch(line);
                        }
                        &input[first..]
                    }
                    _ => {
                        padded[..count].copy_from_slice(&input[first..first + count]);
                        &padded[..]
                    }
                };
                unroll!(i in [0, 1] {
                    let high = s.shl(s.widen(&values[(2 + i) * S::WORDS..]), 32);
                    slot[i] = s.xor(s.widen(&values[i * S::WORDS..]), high);
                });
            }

            let mut operands = &script.operands[..];
            for (slot, &[pairs, terms]) in (inputs.len()..).zip(&script.steps) {
                let mut sum = Sum { s, words: [zero; 4], room: 4, radix };
                for &[a, b] in &operands[..pairs] {
                    let b = slots[b as usize];
                    sum.add(slots[a as usize], b, [s.shr(b[0], 32), s.shr(b[1], 32)]);
                }
                for &[a, factor] in &operands[pairs..pairs + terms] {
                    let factor = [s.splat_word(factor.into()); 2];
                    sum.add(slots[a as usize], factor, factor);
                }
                operands = &operands[pairs + terms..];
                // Below 2^32 p, a Montgomery step leaves less than 2p.
                if pairs + terms > 2 {
                    sum.fold();
                }
                unroll!(i in [0, 1, 2, 3] {
                    let multiple = s.mul_words(s.mul_words(sum.words[i], negated_inverse), primes);
                    sum.words[i] = s.add_words(sum.words[i], multiple);
                });
                unroll!(i in [0, 1] {
                    let halves = s.xor(s.shr(sum.words[i], 32), sum.words[2 + i]);
                    slots[slot][i] = s.reduce_halves(halves, primes);
                });
            }

            for (output, &slot) in outputs.iter_mut().zip(&script.outputs) {
                let mut values = [0; 32];
                unroll!(i in [0, 1] {
                    let words = s.store_words(slots[slot as usize][i]);
                    for (j, word) in words.into_iter().enumerate().take(S::WORDS) {
                        values[i * S::WORDS + j] = word as u32;
                        values[(2 + i) * S::WORDS + j] = (word >> 32) as u32;
                    }
                });
                output[first..first + count].copy_from_slice(&values[..count]);
            }
        }
    }
}

struct InnerProduct<'a>(&'a [u32], &'a [u32]);

impl Kernel for InnerProduct<'_> {
    type Output = u128;

    /// The halves of the products are summed apart, which 2^32 terms cannot overflow.
    #[inline(always)]
    fn run<S: Simd>(self, _: S) -> u128 {
        let (mut low, mut high) = (0_u64, 0_u64);
        for (&a, &b) in self.0.iter().zip(self.1) {
            let product = u64::from(a) * u64::from(b);
            (low, high) = (low + (product & u64::from(u32::MAX)), high + (product >> 32));
        }
        u128::from(low) + (u128::from(high) << 32)
    }
}
