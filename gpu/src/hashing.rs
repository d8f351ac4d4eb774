//! The hash functions of trees.

use extfield_prover::engine::Digest;

use crate::error::{Error, Result};

/// A hash function with a 32-byte output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hash {
    /// Keccak-256, as in the EVM and in our proofs.
    Keccak256,
    /// SHA3-256.
    Sha3_256,
    /// Blake2s-256, with no key.
    Blake2s,
}

impl Hash {
    /// Every hash.
    pub const ALL: &[Self] = &[Self::Keccak256, Self::Sha3_256, Self::Blake2s];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Keccak256 => "keccak-256",
            Self::Sha3_256 => "sha3-256",
            Self::Blake2s => "blake2s",
        }
    }
}

/// A hash, cut to a length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hashing {
    pub hash: Hash,
    pub digest_bytes: usize,
}

impl Hashing {
    pub fn keccak(digest_bytes: usize) -> Self {
        Self { hash: Hash::Keccak256, digest_bytes }
    }

    /// Refuses what makes no tree, and returns the number of rows.
    pub fn check(self, values: &[u32], width: usize) -> Result<usize> {
        let (len, bytes) = (values.len(), self.digest_bytes);
        if !(16..=32).contains(&bytes) {
            return Err(Error::Input(format!("a digest has 16 to 32 bytes, not {bytes}")));
        }
        let rows = len.checked_div(width).filter(|rows| rows * width == len);
        rows.filter(|rows| rows.is_power_of_two()).ok_or_else(|| {
            Error::Input(format!("{len} values are not a power of two of rows of {width}"))
        })
    }

    pub fn words(self) -> usize {
        self.digest_bytes.div_ceil(4)
    }

    pub fn digests(self, words: &[u32]) -> Vec<Digest> {
        let digest = |words: &[u32]| {
            let mut digest = [0; 32];
            digest[..4 * words.len()].copy_from_slice(bytemuck::cast_slice(words));
            digest
        };
        words.chunks(self.words()).map(digest).collect()
    }
}
