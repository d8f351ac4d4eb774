//! What an engine hands to the round loop, and is handed by it.

use extfield_protocol::ProveError;
use extfield_protocol::digest::Digest;
use extfield_protocol::field::Element;
use extfield_protocol::transcript::Transcript;

/// Reports Keccak permutations done since the last call, for a progress bar.
pub type Tick<'a> = &'a (dyn Fn(u64) + Sync);

/// A committed codeword.
pub trait Tree {
    /// The root.
    fn root(&self) -> Digest;

    /// One opening for each of the distinct ascending `indices`.
    fn open(&self, indices: &[usize]) -> Result<Vec<OpenedRow>, ProveError>;
}

/// One row with its whole path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenedRow {
    /// Canonical values.
    pub row: Vec<u32>,
    /// The siblings, from the leaf's upward.
    pub path: Vec<Digest>,
}

/// The verifier's side of a sumcheck.
///
/// An engine that runs rounds on a device starts from [`Self::transcript`], and afterwards passes
/// each message through [`Self::round`], which also lets it check the challenges that it drew.
pub trait Channel {
    /// The transcript as it stands.
    fn transcript(&self) -> &Transcript;

    /// The bits of the proof of work after each message.
    fn pow_bits(&self) -> usize;

    /// Sends the round polynomial's values at zero and infinity, grinds, and draws the challenge.
    fn round(&mut self, values: [Element; 2]) -> Result<Element, ProveError>;
}
