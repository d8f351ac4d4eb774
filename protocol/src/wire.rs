//! Reading proof bytes strictly, in step with the transcript that decides their layout.

use std::ops::Range;

use crate::digest::Digest;
use crate::error::Rejection;
use crate::field::Element;
use crate::opening::{self, Opening};
use crate::transcript::Transcript;
use crate::version::ProofVersion;

/// Names for the ranges of the proof bytes, which they cover in order and without gaps.
pub type Regions = Vec<(String, Range<usize>)>;

/// Big-endian bytes, as both the proof and the transcript have them.
pub fn pack(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

/// The coefficients of `elements`, packed.
pub fn pack_elements(elements: &[Element], degree: usize) -> Vec<u8> {
    elements.iter().flat_map(|element| pack(&element[..degree])).collect()
}

/// The inverse of [`pack`], for canonical values only.
pub fn unpack(name: &str, bytes: &[u8], prime: u32) -> Result<Vec<u32>, Rejection> {
    let values: Vec<_> =
        bytes.as_chunks().0.iter().map(|&value| u32::from_be_bytes(value)).collect();
    if values.iter().any(|&value| value >= prime) {
        return Err(Rejection::NonCanonical(name.to_owned()));
    }
    Ok(values)
}

/// Fills an array from its start, leaving zeros after.
pub fn left_aligned<T: Copy + Default, const N: usize>(items: &[T]) -> [T; N] {
    std::array::from_fn(|i| items.get(i).copied().unwrap_or_default())
}

/// The first `len` bytes of an argument of the statement, whose other bytes must be zero.
pub fn unpadded<'a>(
    name: &'static str,
    word: &'a [u8; 32],
    len: usize,
) -> Result<&'a [u8], Rejection> {
    let (bytes, padding) = word.split_at(len);
    if padding.iter().any(|&byte| byte != 0) {
        return Err(Rejection::Statement(name));
    }
    Ok(bytes)
}

/// A cursor over proof bytes.
pub struct Reader<'a> {
    /// What the bytes so far have been observed on.
    pub transcript: Transcript,
    /// The second byte of a proof that grinds.
    pub attempt: u8,
    digest_bytes: usize,
    bytes: &'a [u8],
    regions: Regions,
}

impl<'a> Reader<'a> {
    /// Reads the version, which must be this one, and the attempt.
    pub fn new(
        bytes: &'a [u8],
        version: ProofVersion,
        prime: u32,
        digest_bytes: usize,
    ) -> Result<Self, Rejection> {
        let mut reader = Self::without_attempt(bytes, version, prime, digest_bytes)?;
        reader.attempt = reader.take("attempt", 1)?[0];
        Ok(reader)
    }

    /// The same for a proof that grinds nothing itself.
    pub fn without_attempt(
        bytes: &'a [u8],
        version: ProofVersion,
        prime: u32,
        digest_bytes: usize,
    ) -> Result<Self, Rejection> {
        let transcript = Transcript::new(version, prime, digest_bytes);
        let mut reader = Self { transcript, attempt: 0, digest_bytes, bytes, regions: Vec::new() };
        let found = reader.take("version", 1)?[0];
        if found != version.number() {
            return Err(Rejection::Version { found, wanted: version.number() });
        }
        Ok(reader)
    }

    fn position(&self) -> usize {
        self.regions.last().map_or(0, |(_, range)| range.end)
    }

    /// Reads raw bytes without observing them.
    pub fn take(&mut self, name: &str, len: usize) -> Result<&'a [u8], Rejection> {
        let range = self.position()..self.position() + len;
        let bytes =
            self.bytes.get(range.clone()).ok_or_else(|| Rejection::Truncated(name.into()))?;
        if len > 0 {
            self.regions.push((name.to_owned(), range));
        }
        Ok(bytes)
    }

    /// Reads base-field values without observing them.
    pub fn values(&mut self, name: &str, count: usize) -> Result<Vec<u32>, Rejection> {
        unpack(name, self.take(name, 4 * count)?, self.transcript.prime())
    }

    /// Reads and observes extension elements.
    pub fn elements(
        &mut self,
        name: &str,
        count: usize,
        degree: usize,
    ) -> Result<Vec<Element>, Rejection> {
        let values = self.values(name, count * degree)?;
        self.transcript.observe(&pack(&values));
        Ok(values.chunks(degree).map(left_aligned).collect())
    }

    /// Reads and observes a root.
    pub fn root(&mut self, name: &str) -> Result<Digest, Rejection> {
        let root = self.take(name, self.digest_bytes)?;
        self.transcript.observe(root);
        Ok(left_aligned(root))
    }

    /// Reads and checks the nonce of a proof of work, which has none at zero bits.
    pub fn nonce(&mut self, name: &str, bits: usize) -> Result<Option<u32>, Rejection> {
        if bits == 0 {
            return Ok(None);
        }
        let nonce = self.values(name, 1)?[0];
        self.transcript.flush();
        if !self.transcript.accept_nonce(bits, nonce) {
            return Err(Rejection::ProofOfWork(name.to_owned()));
        }
        Ok(Some(nonce))
    }

    /// The same for a nonce of 8 bytes, which may have any value.
    pub fn wide_nonce(&mut self, name: &str, bits: usize) -> Result<Option<u64>, Rejection> {
        if bits == 0 {
            return Ok(None);
        }
        let nonce = u64::from_be_bytes(left_aligned(self.take(name, 8)?));
        self.transcript.flush();
        if !self.transcript.accept_wide_nonce(bits, nonce) {
            return Err(Rejection::ProofOfWork(name.to_owned()));
        }
        Ok(Some(nonce))
    }

    /// Reads the rows and siblings for `draws`, in a tree whose shape the workload fixes.
    pub fn opening(
        &mut self,
        name: &str,
        draws: Vec<usize>,
        depth: usize,
        width: usize,
    ) -> Result<Opening, Rejection> {
        let indices = opening::distinct(&draws);
        let rows = self.values(&format!("{name} rows"), indices.len() * width)?;
        let len = opening::siblings(&indices, depth).len() * self.digest_bytes;
        let siblings = self.take(&format!("{name} siblings"), len)?;
        Ok(Opening {
            draws,
            rows: rows.chunks(width).map(<[u32]>::to_vec).collect(),
            siblings: siblings.chunks(self.digest_bytes).map(left_aligned).collect(),
        })
    }

    /// Refuses trailing bytes.
    pub fn finish(self) -> Result<Regions, Rejection> {
        match self.bytes.len() - self.position() {
            0 => Ok(self.regions),
            extra => Err(Rejection::TrailingBytes(extra)),
        }
    }
}

/// Appends an opening as [`Reader::opening`] reads it, without the first `unsent` values of a row.
pub fn write_opening(out: &mut Vec<u8>, opening: &Opening, unsent: usize, digest_bytes: usize) {
    out.extend(opening.rows.iter().flat_map(|row| pack(&row[unsent..])));
    out.extend(opening.siblings.iter().flat_map(|sibling| &sibling[..digest_bytes]));
}
