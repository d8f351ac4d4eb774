//! Truncated Keccak-256 over canonical big-endian values, so that calldata is hashed as it lies.

use std::ops::RangeInclusive;

use p3_field::PrimeField32;
use p3_keccak::Keccak256Hash;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{CryptographicHasher, PseudoCompressionFunction};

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
}

impl Hasher {
    /// A hasher that keeps the first `digest_bytes` bytes.
    pub fn new(digest_bytes: usize) -> Self {
        assert!(DIGEST_BYTES.contains(&digest_bytes));
        Self { digest_bytes }
    }

    /// A tree that commits with its root alone.
    pub fn mmcs<F>(self) -> Mmcs<F> {
        MerkleTreeMmcs::new(self, self, 0)
    }

    fn truncate(self, mut digest: Digest) -> Digest {
        digest[self.digest_bytes..].fill(0);
        digest
    }
}

impl<F: PrimeField32> CryptographicHasher<F, Digest> for Hasher {
    fn hash_iter<I: IntoIterator<Item = F>>(&self, row: I) -> Digest {
        let bytes = row.into_iter().flat_map(|value| value.as_canonical_u32().to_be_bytes());
        self.truncate(Keccak256Hash.hash_iter(bytes))
    }
}

impl PseudoCompressionFunction<Digest, 2> for Hasher {
    fn compress(&self, children: [Digest; 2]) -> Digest {
        let children = children.iter().map(|child| &child[..self.digest_bytes]);
        self.truncate(Keccak256Hash.hash_iter_slices(children))
    }
}
