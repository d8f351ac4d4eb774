//! Many rows of one Merkle tree, opened together.

use crate::digest::Digest;

/// A digest that an opening has to carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sibling {
    /// Its level, the leaves being 0.
    pub level: usize,
    /// Which of the distinct rows first needs it.
    pub row: usize,
}

/// The siblings of one leaf, upward, in a tree that is stored a level at a time.
pub fn path(levels: &[Vec<Digest>], leaf: usize) -> impl Iterator<Item = Digest> {
    (0..levels.len() - 1).map(move |level| levels[level][(leaf >> level) ^ 1])
}

/// The distinct indices among `draws`, ascending.
pub fn distinct(draws: &[usize]) -> Vec<usize> {
    let mut indices = draws.to_vec();
    indices.sort_unstable();
    indices.dedup();
    indices
}

/// The siblings that distinct ascending `indices` need, depth first: each row climbs until it
/// meets the next one, and waits there for that one to come up.
pub fn siblings(indices: &[usize], depth: usize) -> Vec<Sibling> {
    let (mut siblings, mut waiting) = (Vec::new(), Vec::new());
    for (row, index) in indices.iter().enumerate() {
        let meeting = indices.get(row + 1).map_or(depth, |next| (index ^ next).ilog2() as usize);
        for level in 0..meeting {
            if waiting.pop_if(|waits_at| *waits_at == level).is_none() {
                siblings.push(Sibling { level, row });
            }
        }
        waiting.push(meeting);
    }
    siblings
}

/// The rows that some draws select, each held once, and what authenticates them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Opening {
    /// The indices in the order drawn, with duplicates. The verifier derives them.
    pub draws: Vec<usize>,
    /// The row of each distinct index, in ascending order of index.
    pub rows: Vec<Vec<u32>>,
    /// The digests, in the order of [`siblings`].
    pub siblings: Vec<Digest>,
}

impl Opening {
    /// From Plonky3's form: a row for each draw, and the siblings a level at a time.
    pub fn from_levels(
        draws: &[usize],
        depth: usize,
        rows: &[Vec<u32>],
        by_level: &[Digest],
    ) -> Self {
        let indices = distinct(draws);
        let row = |index| draws.iter().position(|draw| draw == index).map(|at| rows[at].clone());
        let mut siblings = by_level.to_vec();
        for (at, &digest) in level_order(&indices, depth).into_iter().zip(by_level) {
            siblings[at] = digest;
        }
        Self { draws: draws.to_vec(), rows: indices.iter().filter_map(row).collect(), siblings }
    }

    /// The row of each draw. Equal draws read the same authenticated row.
    pub fn drawn_rows(&self) -> impl Iterator<Item = &[u32]> {
        let indices = distinct(&self.draws);
        self.draws.iter().map(move |draw| &self.rows[indices.partition_point(|i| i < draw)][..])
    }

    /// The siblings a level at a time, as Plonky3 wants them.
    pub fn siblings_by_level(&self, depth: usize) -> Vec<Digest> {
        level_order(&distinct(&self.draws), depth).into_iter().map(|at| self.siblings[at]).collect()
    }
}

/// Where each sibling of the level-by-level order stands in the depth-first one.
fn level_order(indices: &[usize], depth: usize) -> Vec<usize> {
    let siblings = siblings(indices, depth);
    let mut order: Vec<usize> = (0..siblings.len()).collect();
    order.sort_by_key(|&at| siblings[at].level);
    order
}
