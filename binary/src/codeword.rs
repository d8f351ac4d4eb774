//! A polynomial's Reed-Solomon codeword under a Merkle tree, of which only the top is kept.

use std::sync::Mutex;

use extfield_kernels::Hasher;
use extfield_protocol::digest::Digest;
use extfield_protocol::opening::{distinct, path, siblings};
use extfield_protocol::whir::Oracle;
use extfield_prover::engine::Tick;
use rayon::prelude::*;

use crate::basis::Basis;
use crate::domain::domain_point;
use crate::element::Element;
use crate::kernels::Carryless;

/// The levels of a tree that are computed again for each queried row.
pub const CUT: usize = 6;

/// A task encodes a whole coset, and at least 2^this many rows.
pub const TASK_DEPTH: usize = 11;

/// Rows that are hashed together, while they are in cache.
const BATCH_ROWS: usize = 128;

/// The rows of coefficients of the polynomials that an oracle's columns encode.
#[derive(Clone)]
pub struct Message {
    coefficients: Vec<Element>,
    width: usize,
}

impl Message {
    /// Cuts the polynomial into `2^fold` runs, each of which becomes a column.
    pub fn new(polynomial: &[Element], fold: usize) -> Self {
        let (width, height) = (1 << fold, polynomial.len() >> fold);
        let entry = |i: usize| polynomial[(i % width) * height + i / width];
        Self::from_rows((0..polynomial.len()).into_par_iter().map(entry).collect(), width)
    }

    /// From coefficients that lie row by row.
    pub fn from_rows(coefficients: Vec<Element>, width: usize) -> Self {
        Self { coefficients, width }
    }

    /// Fills `out` with `rows` rows of the codeword. They are a power of two that divides `first`.
    pub fn encode(&self, first: usize, rows: usize, out: &mut Vec<Element>) {
        let (isa, mut height) = (Carryless::best(), self.coefficients.len() / self.width);
        out.clear();
        (0..rows.div_ceil(height)).for_each(|_| out.extend(&self.coefficients));
        // The top variables have one value in all these rows.
        while height > rows {
            height /= 2;
            let (low, high) = out.split_at_mut(height * self.width);
            isa.add_scaled(low, high, domain_point(first / height));
            out.truncate(height * self.width);
        }
        for (index, coset) in out.chunks_mut(height * self.width).enumerate() {
            isa.transform(coset, self.width, first + index * height);
        }
    }
}

/// A committed codeword.
#[derive(Clone)]
pub struct Codeword {
    pub message: Message,
    /// The tree from level `cut` up.
    pub levels: Vec<Vec<Digest>>,
    cut: usize,
    basis: Basis,
    pub hasher: Hasher,
}

impl Codeword {
    pub fn new(
        polynomial: &[Element],
        oracle: &Oracle,
        (basis, digest_bytes): (Basis, usize),
        tick: Tick,
    ) -> Self {
        let (message, hasher) = (Message::new(polynomial, oracle.fold), Hasher::new(digest_bytes));
        let cut = CUT.min(oracle.depth);
        let mut codeword = Self { message, levels: Vec::new(), cut, basis, hasher };

        let rows = 1 << (oracle.variables - oracle.fold).max(TASK_DEPTH).min(oracle.depth);
        let mut nodes = vec![[0; 32]; 1 << (oracle.depth - cut)];
        // Each thread takes tasks in turn, so that it needs one buffer.
        let tasks = Mutex::new(nodes.chunks_mut(rows >> cut).enumerate());
        rayon::broadcast(|_| {
            let mut buffer = Vec::new();
            while let Some((task, nodes)) = tasks.lock().ok().and_then(|mut tasks| tasks.next()) {
                codeword.message.encode(task * rows, rows, &mut buffer);
                let leaves = codeword.leaves(&buffer);
                nodes.copy_from_slice(&(0..cut).fold(leaves, |level, _| hasher.parents(&level)));
                tick(oracle.permutations_per_row() * rows as u64);
            }
        });
        codeword.levels = hasher.levels(nodes);
        codeword
    }

    fn leaves(&self, rows: &[Element]) -> Vec<Digest> {
        let width = self.message.width;
        let mut leaves = vec![[0; 32]; rows.len() / width];
        for (rows, leaves) in rows.chunks(BATCH_ROWS * width).zip(leaves.chunks_mut(BATCH_ROWS)) {
            self.hasher.many(&self.basis.encode(rows), leaves);
        }
        leaves
    }

    /// The root, cut to the length of a digest.
    pub fn root(&self) -> &[u8] {
        &self.levels[self.levels.len() - 1][0][..self.hasher.digest_bytes()]
    }

    /// The bytes of each distinct row that is drawn, and then of their siblings.
    pub fn open(&self, draws: &[usize]) -> Vec<u8> {
        let (indices, width) = (distinct(draws), self.message.width);
        let open = |&index: &usize| {
            let (mut rows, within) = (Vec::new(), index % (1 << self.cut));
            self.message.encode(index - within, 1 << self.cut, &mut rows);
            let below = self.hasher.levels(self.leaves(&rows));
            let path = path(&below, within).chain(path(&self.levels, index >> self.cut));
            (self.basis.encode(&rows[within * width..][..width]), Vec::from_iter(path))
        };
        let (rows, paths): (Vec<_>, Vec<_>) = indices.par_iter().map(open).unzip();
        let mut bytes = rows.concat();
        for sibling in siblings(&indices, self.cut + self.levels.len() - 1) {
            bytes.extend(&paths[sibling.row][sibling.level][..self.hasher.digest_bytes()]);
        }
        bytes
    }
}
