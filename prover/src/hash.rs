//! Truncated Keccak-256 over canonical big-endian values, so that calldata is hashed as it lies.

use std::ops::RangeInclusive;

use p3_field::PrimeField32;
use p3_keccak::Keccak256Hash;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{CryptographicHasher, PseudoCompressionFunction};

use crate::kernels::Isa;

/// A digest, padded with zeros after its length, which is a workload parameter.
pub type Digest = [u8; 32];

/// The lengths that a digest may be cut to.
pub const DIGEST_BYTES: RangeInclusive<usize> = 16..=32;

/// Plonky3's binary Merkle tree over [`Hasher`].
pub type Mmcs<F> = MerkleTreeMmcs<F, u8, Hasher, Hasher, 2, 32>;

/// Keccak-256 of one message.
pub fn keccak(message: &[u8]) -> [u8; 32] {
    Keccak256Hash.hash_slice(message)
}

/// Hashes leaves and nodes. Neither has a tag: depth and row width are constants of a workload.
#[derive(Clone, Copy, Debug)]
pub struct Hasher {
    digest_bytes: usize,
    isa: Isa,
}

impl Hasher {
    /// A hasher that keeps the first `digest_bytes` bytes.
    pub fn new(digest_bytes: usize) -> Self {
        Self::on(Isa::best(), digest_bytes)
    }

    pub(crate) fn on(isa: Isa, digest_bytes: usize) -> Self {
        assert!(DIGEST_BYTES.contains(&digest_bytes));
        Self { digest_bytes, isa }
    }

    /// A tree that commits with its root alone.
    pub fn mmcs<F>(self) -> Mmcs<F> {
        MerkleTreeMmcs::new(self, self, 0)
    }

    /// Hashes `out.len()` rows of equal width, which lie end to end.
    pub fn leaves(self, rows: impl Iterator<Item = u32>, out: &mut [Digest]) {
        let bytes: Vec<_> = rows.map(u32::to_be_bytes).collect();
        self.many(bytes.as_flattened(), out);
    }

    /// The level above `children`.
    pub fn parents(self, children: &[Digest]) -> Vec<Digest> {
        let mut parents = vec![[0; 32]; children.len() / 2];
        self.compress_many(children.as_chunks().0, &mut parents);
        parents
    }

    /// Every level of the tree over a power of two of digests, from those up to the root.
    pub fn levels(self, leaves: Vec<Digest>) -> Vec<Vec<Digest>> {
        let above = |level: &Vec<Digest>| (level.len() > 1).then(|| self.parents(level));
        std::iter::successors(Some(leaves), above).collect()
    }

    fn many(self, messages: &[u8], out: &mut [Digest]) {
        self.isa.hash_many(messages, out);
        let kept = self.truncate([0xff; 32]);
        for digest in out {
            *digest = std::array::from_fn(|i| digest[i] & kept[i]);
        }
    }

    fn truncate(self, mut digest: Digest) -> Digest {
        digest[self.digest_bytes..].fill(0);
        digest
    }
}

// A verifier hashes one message at a time, and so runs Plonky3's Keccak, not ours.
impl<F: PrimeField32> CryptographicHasher<F, Digest> for Hasher {
    const LANES: usize = 8;

    fn hash_many(&self, rows: &[F], out: &mut [Digest]) {
        self.leaves(rows.iter().map(F::as_canonical_u32), out);
    }

    fn hash_iter<I: IntoIterator<Item = F>>(&self, row: I) -> Digest {
        let bytes = row.into_iter().flat_map(|value| value.as_canonical_u32().to_be_bytes());
        self.truncate(Keccak256Hash.hash_iter(bytes))
    }
}

impl PseudoCompressionFunction<Digest, 2> for Hasher {
    const LANES: usize = 8;

    fn compress_many(&self, pairs: &[[Digest; 2]], out: &mut [Digest]) {
        // Copies of a constant length are fastest; each overwrites the padding of the one before.
        let len = 2 * pairs.len() * self.digest_bytes;
        let mut bytes = vec![0; len + 32];
        for (i, child) in pairs.as_flattened().iter().enumerate() {
            bytes[i * self.digest_bytes..][..32].copy_from_slice(child);
        }
        self.many(&bytes[..len], out);
    }

    fn compress(&self, children: [Digest; 2]) -> Digest {
        let children = children.iter().map(|child| &child[..self.digest_bytes]);
        self.truncate(Keccak256Hash.hash_iter_slices(children))
    }
}
