//! The CPU's twins of the library functions of [`Gpu`](crate::Gpu), on the current rayon pool.
//!
//! They take the same arguments, give the same results and refuse the same input.

use extfield_prover::engine::{Digest, Hasher};
use rayon::prelude::*;
use sha3::Digest as _;

use crate::error::Result;
use crate::hashing::{Hash, Hashing};
use crate::prime::Prime;
use crate::vector::{Operation, check_pair};

/// The values, or the digests, of one task.
const TASK: usize = 1 << 12;
/// Independent chains of products, which hide the latency of each.
const CHAINS: usize = 8;

/// The inverse of each value. Zero is an error.
pub fn invert(prime: Prime, values: &[u32]) -> Result<Vec<u32>> {
    prime.check(values, 1)?;
    let mut inverses = vec![0; values.len()];
    inverses.par_chunks_mut(TASK).zip(values.par_chunks(TASK)).for_each(|(inverses, values)| {
        let mut products = [1; CHAINS];
        for (i, &value) in values.iter().enumerate() {
            inverses[i] = products[i % CHAINS];
            products[i % CHAINS] = prime.mul(products[i % CHAINS], value);
        }
        let mut rest = products.map(|product| prime.pow(product, prime.order() - 2));
        for (i, &value) in values.iter().enumerate().rev() {
            inverses[i] = prime.mul(inverses[i], rest[i % CHAINS]);
            rest[i % CHAINS] = prime.mul(rest[i % CHAINS], value);
        }
    });
    Ok(inverses)
}

/// The operation on each pair of entries.
pub fn elementwise(prime: Prime, operation: Operation, a: &[u32], b: &[u32]) -> Result<Vec<u32>> {
    check_pair(prime, a, b)?;
    let (pairs, order) = (a.par_iter().zip(b).with_min_len(TASK), prime.order());
    let below_order = |value: u32| value.min(value.wrapping_sub(order));
    Ok(match operation {
        Operation::Add => pairs.map(|(a, b)| below_order(a + b)).collect(),
        Operation::Sub => pairs.map(|(a, b)| below_order(a + order - b)).collect(),
        Operation::Mul => pairs.map(|(&a, &b)| prime.mul(a, b)).collect(),
    })
}

/// The sum of the products of the pairs of entries.
pub fn dot(prime: Prime, a: &[u32], b: &[u32]) -> Result<u32> {
    check_pair(prime, a, b)?;
    let task = |(a, b): (&[u32], &[u32])| {
        // The halves of the products are summed apart, and reduced once.
        let products = a.iter().zip(b).map(|(&a, &b)| u64::from(a) * u64::from(b));
        let (high, low) =
            products.fold((0, 0), |(high, low), x| (high + (x >> 32), low + (x & 0xffff_ffff)));
        u64::from(prime.reduce(u64::from(prime.to_montgomery(prime.reduce(high))) + low))
    };
    Ok(prime.reduce(a.par_chunks(TASK).zip(b.par_chunks(TASK)).map(task).sum()))
}

/// Every level, leaves first, of the tree over rows of `width` values, which lie end to end and
/// number a power of two.
///
/// A leaf is the hash of its row's big-endian bytes, and a node is the hash of its two children.
/// Each is cut to `digest_bytes`, from 16 to 32, and is returned padded with zeros.
pub fn merkle_levels(
    hash: Hash,
    digest_bytes: usize,
    values: &[u32],
    width: usize,
) -> Result<Vec<Vec<[u8; 32]>>> {
    let hashing = Hashing { hash, digest_bytes };
    let mut leaves = vec![[0; 32]; hashing.check(values, width)?];
    let task = TASK.div_ceil(width).next_multiple_of(8);
    leaves.par_chunks_mut(task).zip(values.par_chunks(task * width)).for_each(|(out, rows)| {
        if hash == Hash::Keccak256 {
            return Hasher::new(digest_bytes).leaves(rows.iter().copied(), out);
        }
        let bytes: Vec<_> = rows.iter().map(|value| value.to_be_bytes()).collect();
        hash_each(hashing, bytes.as_flattened(), out);
    });
    Ok(levels_from(hashing, leaves))
}

/// Every level from a power of two of digests up to the root.
pub(crate) fn levels_from(hashing: Hashing, lowest: Vec<Digest>) -> Vec<Vec<Digest>> {
    let parents = |children: &[Digest]| {
        if hashing.hash == Hash::Keccak256 {
            return Hasher::new(hashing.digest_bytes).parents(children);
        }
        let cut: Vec<_> = children.iter().map(|child| &child[..hashing.digest_bytes]).collect();
        let mut parents = vec![[0; 32]; children.len() / 2];
        hash_each(hashing, &cut.concat(), &mut parents);
        parents
    };
    let above = |level: &Vec<Digest>| {
        (level.len() > 1).then(|| level.par_chunks(TASK).flat_map_iter(parents).collect())
    };
    std::iter::successors(Some(lowest), above).collect()
}

/// Hashes `out.len()` messages of equal length with SHA3-256 or Blake2s.
fn hash_each(Hashing { hash, digest_bytes }: Hashing, messages: &[u8], out: &mut [Digest]) {
    let messages = messages.chunks(messages.len() / out.len());
    let keep = |out: &mut Digest, full: &[u8]| {
        out[..digest_bytes].copy_from_slice(&full[..digest_bytes]);
    };
    if hash == Hash::Blake2s {
        let parameters = blake2s_simd::Params::new();
        let job = |message| blake2s_simd::many::HashManyJob::new(&parameters, message);
        let mut jobs: Vec<_> = messages.map(job).collect();
        blake2s_simd::many::hash_many(&mut jobs);
        out.iter_mut().zip(jobs).for_each(|(out, job)| keep(out, job.to_hash().as_bytes()));
    } else {
        out.iter_mut().zip(messages).for_each(|(out, one)| keep(out, &sha3::Sha3_256::digest(one)));
    }
}
