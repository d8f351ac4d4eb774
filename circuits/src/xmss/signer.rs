//! A signer for tests and demonstrations.

use std::array;
use std::ops::RangeInclusive;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::scheme::{self, CHAINS, LAST_STEP, LEVELS, Node, Signature};
use super::words::{Message, PublicKey};

/// A signer **for tests: it keeps no key safe**.
///
/// Its secret is a small number that anyone can guess. It also signs any number of messages in one
/// slot, which gives a real key away.
#[derive(Clone, Debug)]
pub struct TestSigner {
    seed: u64,
    slots: RangeInclusive<u32>,
    parameter: Node,
    /// The nodes above those slots, with their siblings: each level's first index, and its nodes.
    tree: Vec<(u32, Vec<Node>)>,
}

impl TestSigner {
    /// The signer that a seed selects. Each of its slots costs about 300 hashes.
    pub fn new(seed: u64, slots: RangeInclusive<u32>) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let parameter: Node = rng.random();
        let leaf = |slot| {
            let starts = starts(seed, slot).0;
            let end = |i| scheme::walk(starts[i], i, 0..LAST_STEP, &parameter, slot);
            scheme::leaf(&array::from_fn(end), &parameter, slot)
        };
        let mut tree = vec![(*slots.start(), Vec::from_iter(slots.clone().map(leaf)))];
        for level in 0..LEVELS {
            // What lies above no slot of ours is random.
            let (first, nodes) = &mut tree[level];
            if *first % 2 == 1 {
                *first -= 1;
                nodes.insert(0, rng.random());
            }
            nodes.resize_with(nodes.len().max(1).next_multiple_of(2), || rng.random());
            let pairs = nodes.as_chunks().0.iter().zip(*first / 2..);
            let parents =
                pairs.map(|(&pair, index)| scheme::parent(pair, level, index, &parameter));
            let above = (*first / 2, parents.collect());
            tree.push(above);
        }
        Self { seed, slots, parameter, tree }
    }

    /// Its key.
    pub fn public_key(&self) -> PublicKey {
        scheme::key(self.tree[LEVELS].1[0], &self.parameter)
    }

    /// Its signature, if it has this slot.
    pub fn sign(&self, message: &Message, slot: u32) -> Option<Signature> {
        if !self.slots.contains(&slot) {
            return None;
        }
        let (starts, mut rng) = starts(self.seed, slot);
        let (randomness, digits) =
            std::iter::repeat_with(|| rng.random()).find_map(|randomness| {
                let encoding = scheme::encode(message, &randomness, &self.parameter, slot);
                Some((randomness, scheme::digits(encoding)?))
            })?;
        let sibling = |level: usize| {
            let (first, nodes) = &self.tree[level];
            nodes[((slot >> level ^ 1) - first) as usize]
        };
        Some(Signature {
            values: array::from_fn(|i| {
                scheme::walk(starts[i], i, 0..digits[i], &self.parameter, slot)
            }),
            randomness,
            siblings: array::from_fn(sibling),
        })
    }
}

/// The first value of each chain of a slot, and the generator after them.
fn starts(seed: u64, slot: u32) -> ([Node; CHAINS], ChaCha8Rng) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(1 + u64::from(slot));
    (rng.random(), rng)
}
