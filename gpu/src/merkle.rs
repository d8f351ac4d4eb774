//! Merkle trees that stay on the device.

use extfield_prover::engine::Digest;

use crate::batch::Batch;
use crate::error::{Error, Result};
use crate::hashing::{Hash, Hashing};
use crate::memory::Buffer;
use crate::shader::Shader;
use crate::{Gpu, cpu};

impl Hashing {
    /// The rows of one part: as many as fit in a buffer, and whose subtree fits in another.
    pub fn part_rows(self, gpu: &Gpu, rows: usize, width: usize) -> Result<usize> {
        Ok(gpu.items_per_buffer(width.max(2 * self.words()))?.min(rows))
    }

    /// Records the subtree over a buffer of rows. A dispatch makes up to `levels` levels of it.
    pub fn subtree(
        self,
        batch: &mut Batch,
        values: &Buffer,
        (rows, width): (usize, usize),
        levels: usize,
    ) -> Result<Buffer> {
        let heap = batch.gpu.buffer(2 * rows * self.words())?;
        batch.run(Shader::Leaves(self), rows, &[&heap, values], &[rows, width]);
        let shader = if levels == 1 { Shader::Level(self) } else { Shader::Subtrees(self) };
        let mut nodes = rows / 2;
        while nodes > 0 {
            batch.run(shader, nodes, &[&heap], &[nodes, levels.min(nodes.ilog2() as usize + 1)]);
            nodes >>= levels;
        }
        Ok(heap)
    }
}

/// A binary Merkle tree in the device's memory. Only its root and the paths asked for come back.
pub struct MerkleTree {
    gpu: Gpu,
    hashing: Hashing,
    /// One subtree for each buffer's worth of rows.
    parts: Vec<Buffer>,
    part_rows: usize,
    /// The few levels from the parts' roots up.
    top: Vec<Vec<Digest>>,
}

impl Gpu {
    /// The tree over rows of `width` values, which lie end to end and number a power of two.
    /// [`cpu::merkle_levels`] defines it.
    pub fn merkle_tree(
        &self,
        hash: Hash,
        digest_bytes: usize,
        values: &[u32],
        width: usize,
    ) -> Result<MerkleTree> {
        MerkleTree::over_rows(self, Hashing { hash, digest_bytes }, values, width, 1)
    }
}

impl MerkleTree {
    pub(crate) fn over_rows(
        gpu: &Gpu,
        hashing: Hashing,
        values: &[u32],
        width: usize,
        levels: usize,
    ) -> Result<Self> {
        let rows = hashing.part_rows(gpu, hashing.check(values, width)?, width)?;
        let (mut batch, mut parts) = (gpu.batch(), Vec::new());
        for values in values.chunks(rows * width) {
            let values = batch.upload(values)?;
            parts.push(hashing.subtree(&mut batch, &values, (rows, width), levels)?);
            batch.submit();
        }
        Self::join(batch, hashing, parts, rows)
    }

    /// Finishes the batch that makes `parts`.
    pub(crate) fn join(
        mut batch: Batch,
        hashing: Hashing,
        parts: Vec<Buffer>,
        part_rows: usize,
    ) -> Result<Self> {
        parts.iter().for_each(|heap| batch.read(heap, hashing.words()..2 * hashing.words()));
        let gpu = batch.gpu.clone();
        let top = cpu::levels_from(hashing, hashing.digests(&batch.finish()?));
        Ok(Self { gpu, hashing, parts, part_rows, top })
    }

    /// The root, padded with zeros.
    pub fn root(&self) -> [u8; 32] {
        self.top[self.top.len() - 1][0]
    }

    /// For each of `rows`, its siblings from the leaf's upward, padded with zeros.
    pub fn paths(&self, rows: &[usize]) -> Result<Vec<Vec<[u8; 32]>>> {
        let count = self.parts.len() * self.part_rows;
        if let Some(row) = rows.iter().find(|&&row| row >= count) {
            return Err(Error::Input(format!("there is no row {row} in a tree of {count}")));
        }
        let depth = count.ilog2() as usize;
        let path = |row| (0..depth).map(move |level| (level, (row >> level) ^ 1));
        let (nodes, mut batch) =
            (Vec::from_iter(rows.iter().copied().flat_map(path)), self.gpu.batch());
        self.request(&mut batch, &nodes)?;
        let mut digests = self.collect(&nodes, &mut &batch.finish()?[..]).into_iter();
        Ok(rows.iter().map(|_| digests.by_ref().take(depth).collect()).collect())
    }

    /// Asks for those of `nodes`, each a level and an index, that lie on the device.
    pub(crate) fn request(&self, batch: &mut Batch, nodes: &[(usize, usize)]) -> Result<()> {
        let lower = nodes.iter().filter(|(level, _)| self.part_rows >> level > 1);
        let place = |&(level, index): &(usize, usize)| {
            let width = self.part_rows >> level;
            (index / width, width + index % width)
        };
        batch.gather(&self.parts, &lower.map(place).collect::<Vec<_>>(), self.hashing.words())
    }

    /// The digests of `nodes`. It takes what [`Self::request`] asked for from the start of `read`.
    pub(crate) fn collect(&self, nodes: &[(usize, usize)], read: &mut &[u32]) -> Vec<Digest> {
        let digest = |&(level, index): &(usize, usize)| match level
            .checked_sub(self.part_rows.ilog2() as usize)
        {
            Some(up) => self.top[up][index],
            None => {
                let words = read.split_off(..self.hashing.words()).expect("it was asked for");
                self.hashing.digests(words)[0]
            }
        };
        nodes.iter().map(digest).collect()
    }
}
