//! Keccak-256, and the digests that are cut from it.

use std::ops::RangeInclusive;

use p3_keccak::Keccak256Hash;
use p3_symmetric::CryptographicHasher;

/// A digest, padded with zeros after its length, which is a workload parameter.
pub type Digest = [u8; 32];

/// The lengths that a digest may be cut to.
pub const DIGEST_BYTES: RangeInclusive<usize> = 16..=32;

/// Keccak-256 of one message.
pub fn keccak(message: &[u8]) -> [u8; 32] {
    Keccak256Hash.hash_slice(message)
}
