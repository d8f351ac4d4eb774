//! Encoding that feeds the Merkle tree on the device.
//!
//! The codeword passes through one buffer a part at a time and is not kept. An opening evaluates
//! its few rows from the message.

use std::sync::Arc;

use extfield_prover::engine::{Digest, OpenedRow, Polynomial, Tick, Tree};
use extfield_prover::whir::Oracle;
use extfield_prover::{Field, ProveError};

use crate::Gpu;
use crate::batch::Batch;
use crate::error::Result;
use crate::hashing::Hashing;
use crate::memory::{Buffer, ON_DEVICE};
use crate::merkle::MerkleTree;
use crate::message::Message;
use crate::prime::{Prime, row_point};
use crate::shader::{Shader, TABLE_BITS};

/// The most layers in one pass over the codeword: 32 values in a thread's registers.
const PASS_LAYERS: usize = 5;

pub(crate) struct Commitment {
    gpu: Gpu,
    message: Arc<Message>,
    tree: MerkleTree,
}

impl Commitment {
    /// A dispatch makes `levels` levels of the tree.
    pub fn new(
        gpu: &Gpu,
        polynomial: &Polynomial,
        oracle: &Oracle,
        hashing: Hashing,
        levels: usize,
        tick: Tick,
    ) -> Result<Self> {
        let mut batch = gpu.batch();
        let message = Arc::new(Message::upload(&mut batch, polynomial, oracle.fold)?);
        *gpu.0.message.lock() = Arc::downgrade(&message);
        let (rows, width) = (1 << oracle.depth, message.width);
        // A part is whole cosets, or else as large as one piece of the message.
        let part_rows = match message.pieces.len() {
            1 => hashing.part_rows(gpu, rows, width)?,
            _ => message.piece_rows,
        };
        let (codeword, mut parts) = (gpu.buffer(part_rows * width)?, Vec::new());
        let (count, mut running) = (rows / part_rows, None);
        let permutations = oracle.permutations() / count as u64;
        for part in 0..count {
            encode(&mut batch, &message, (part, part_rows), &codeword)?;
            batch.submit();
            parts.push(hashing.subtree(&mut batch, &codeword, (part_rows, width), levels)?);
            // One part stays queued, so that the device is busy while progress is reported.
            if let Some(previous) = std::mem::replace(&mut running, batch.submit()) {
                gpu.wait(Some(previous))?;
                tick(permutations);
            }
        }
        let tree = MerkleTree::join(batch, hashing, parts, part_rows)?;
        tick(permutations);
        Ok(Self { gpu: gpu.clone(), message, tree })
    }
}

/// The layers of each pass. A message of one row takes a pass of none, which copies it.
pub(crate) fn passes(layers: usize) -> impl Iterator<Item = usize> {
    let count = layers.div_ceil(PASS_LAYERS).max(1);
    (0..count).rev().map(move |pass| (layers + pass) / count)
}

/// Records the encoding of one part into `codeword`.
fn encode(
    batch: &mut Batch,
    message: &Message,
    (part, part_rows): (usize, usize),
    codeword: &Buffer,
) -> Result<()> {
    let (field, prime) = (message.polynomial.field(), message.prime());
    let (twiddles, words) = (batch.gpu.twiddles(field)?, part_rows * message.width);
    let mut from_message = message.pieces.len() == 1;
    if !from_message {
        message.remainders(batch, part_rows, &[row_point(field, part)], codeword)?;
    }
    let mut left = message.rows().min(part_rows).ilog2() as usize;
    for layers in passes(left) {
        let first_block = part * (part_rows >> left);
        left -= layers;
        batch.run(
            Shader::Ntt { prime, layers },
            words >> layers,
            &[codeword, &message.pieces[0], &twiddles],
            &[words >> layers, message.width << left, first_block, from_message.into()],
        );
        from_message = false;
    }
    Ok(())
}

impl Gpu {
    /// The two tables of `ntt.wgsl`.
    fn twiddles(&self, field: Field) -> Result<Buffer> {
        let (prime, mut known) = (Prime::of(field), self.0.twiddles.lock());
        if let Some(twiddles) = known.get(&prime) {
            return Ok(twiddles.clone());
        }
        let table = |first_bit: usize| {
            let mut table = vec![prime.to_montgomery(1)];
            for bit in first_bit..first_bit + TABLE_BITS {
                let point = row_point(field, 2 << bit);
                table.extend(table.clone().into_iter().map(|entry| prime.mul(entry, point)));
            }
            table
        };
        let (twiddles, mut batch) = (self.lease(2 << TABLE_BITS, ON_DEVICE)?, self.batch());
        batch.write(&twiddles, 0, &[&table(0), &table(TABLE_BITS)])?;
        batch.submit();
        Ok(known.entry(prime).or_insert(twiddles).clone())
    }
}

impl Tree for Commitment {
    fn root(&self) -> Digest {
        self.tree.root()
    }

    fn open(&self, indices: &[usize]) -> Result<Vec<OpenedRow>, ProveError> {
        let field = self.message.polynomial.field();
        let points: Vec<_> = indices.iter().map(|&row| row_point(field, row)).collect();
        let mut batch = self.gpu.batch();
        self.message.evaluate(&mut batch, &points)?;
        let rows = batch.finish()?;
        let opened = rows.chunks(self.message.width).zip(self.tree.paths(indices)?);
        Ok(opened.map(|(row, path)| OpenedRow { row: row.to_vec(), path }).collect())
    }
}
