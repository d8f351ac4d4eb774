//! Merkle trees that our kernels hash, and that Plonky3's own code checks.

use std::sync::Arc;

use p3_commit::{BatchOpening, BatchOpeningRef, Mmcs};
use p3_field::PrimeField32;
use p3_matrix::{Dimensions, Matrix};
use p3_merkle_tree::{MerkleCap, PrunedMerklePaths};
use rayon::prelude::*;

use extfield_kernels::Hasher;
use extfield_protocol::circle::fixed::F;
use extfield_protocol::circle::permutations;
use extfield_protocol::digest::Digest;
use extfield_protocol::opening::{self, Opening};

use crate::hash::{self, Keccak};

/// The kernels take a copy of the rows, so they get a subtree at a time.
const SUBTREE_ROWS: usize = 1 << 17;

type Stock = hash::Mmcs<F>;

/// Hears of the Keccak permutations that have gone into trees since its last call.
pub type Progress = Arc<dyn Fn(u64) + Send + Sync>;

/// Commits to matrices of one height, whose rows are joined into leaves.
#[derive(Clone)]
pub struct Trees {
    pub(super) digest_bytes: usize,
    pub(super) progress: Progress,
}

/// One of them, with its rows.
pub struct Tree<M> {
    matrices: Vec<M>,
    levels: Vec<Vec<Digest>>,
}

impl Trees {
    /// Reporting no progress.
    pub fn new(digest_bytes: usize) -> Self {
        Self { digest_bytes, progress: Arc::new(|_| {}) }
    }

    fn stock(&self) -> Stock {
        Keccak::new(self.digest_bytes).mmcs()
    }
}

/// Every level, leaves first, of the tree whose leaves join the rows of `matrices`.
pub fn hash_levels(
    matrices: &[impl Matrix<F>],
    digest_bytes: usize,
    tick: &(dyn Fn(u64) + Sync),
) -> Vec<Vec<Digest>> {
    let (height, width) = (matrices[0].height(), matrices.iter().map(Matrix::width).sum::<usize>());
    assert!(matrices.iter().all(|matrix| matrix.height() == height));
    let mut rows = vec![0_u32; height.min(SUBTREE_ROWS) * width];
    let mut levels: Vec<Vec<Digest>> = (0..=(rows.len() / width).ilog2())
        .map(|level| Vec::with_capacity(height >> level))
        .collect();
    for first in (0..height).step_by(SUBTREE_ROWS) {
        rows.par_chunks_mut(width).enumerate().for_each(|(i, row)| {
            let mut cells = row.iter_mut();
            for matrix in matrices {
                let values = matrix.row(first + i).expect("the heights are equal").into_iter();
                values.zip(&mut cells).for_each(|(value, cell)| *cell = value.as_canonical_u32());
            }
        });
        let subtree = Hasher::new(digest_bytes).tree(&rows, width);
        levels.iter_mut().zip(subtree).for_each(|(level, part)| level.extend(part));
        tick(permutations(rows.len() / width, width));
    }
    let subtree_roots = levels.pop().unwrap_or_default();
    levels.extend(Hasher::new(digest_bytes).levels(subtree_roots));
    levels
}

impl<M: Matrix<F>> Tree<M> {
    fn rows(&self, index: usize) -> Vec<Vec<F>> {
        self.matrices
            .iter()
            .map(|matrix| matrix.row(index).into_iter().flatten().collect())
            .collect()
    }
}

impl Mmcs<F> for Trees {
    type ProverData<M> = Tree<M>;
    type Commitment = MerkleCap<F, Digest>;
    type Proof = Vec<Digest>;
    type MultiProof = PrunedMerklePaths<u8, 32>;
    type Error = <Stock as Mmcs<F>>::Error;

    fn commit<M: Matrix<F>>(&self, matrices: Vec<M>) -> (Self::Commitment, Tree<M>) {
        let levels = hash_levels(&matrices, self.digest_bytes, &*self.progress);
        (MerkleCap::new(levels[levels.len() - 1].clone()), Tree { matrices, levels })
    }

    fn get_matrices<'a, M: Matrix<F>>(&self, tree: &'a Tree<M>) -> Vec<&'a M> {
        tree.matrices.iter().collect()
    }

    fn open_batch<M: Matrix<F>>(&self, index: usize, tree: &Tree<M>) -> BatchOpening<F, Self> {
        BatchOpening::new(tree.rows(index), opening::path(&tree.levels, index).collect())
    }

    fn open_multi_batch<M: Matrix<F>>(
        &self,
        draws: &[usize],
        tree: &Tree<M>,
    ) -> (Vec<Vec<Vec<F>>>, Self::MultiProof) {
        let sibling_hashes = paths(&tree.levels, draws).siblings_by_level(tree.levels.len() - 1);
        (
            draws.iter().map(|&index| tree.rows(index)).collect(),
            PrunedMerklePaths { sibling_hashes },
        )
    }

    fn verify_batch(
        &self,
        root: &Self::Commitment,
        dimensions: &[Dimensions],
        index: usize,
        opening: BatchOpeningRef<'_, F, Self>,
    ) -> Result<(), Self::Error> {
        let opening = BatchOpeningRef::new(opening.opened_values, opening.opening_proof);
        self.stock().verify_batch(root, dimensions, index, opening)
    }

    fn verify_multi_batch<R: AsRef<[F]> + PartialEq>(
        &self,
        root: &Self::Commitment,
        dimensions: &[Dimensions],
        draws: &[usize],
        rows: &[Vec<R>],
        paths: &Self::MultiProof,
    ) -> Result<(), Self::Error> {
        self.stock().verify_multi_batch(root, dimensions, draws, rows, paths)
    }
}

/// An opening of `draws` without its rows.
pub fn paths(levels: &[Vec<Digest>], draws: &[usize]) -> Opening {
    let indices = opening::distinct(draws);
    let digest = |at: opening::Sibling| levels[at.level][(indices[at.row] >> at.level) ^ 1];
    let siblings = opening::siblings(&indices, levels.len() - 1).into_iter().map(digest).collect();
    Opening { draws: draws.to_vec(), rows: Vec::new(), siblings }
}
