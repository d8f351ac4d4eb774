//! The steps of a transcript that are this field's own. The rest is as for prime fields.

use extfield_protocol::ProofVersion;
use extfield_protocol::transcript::Transcript;

use crate::basis::Basis;
use crate::element::{BYTES, Element};

/// The transcript and the trees are those of WHIR's format 2.
pub const VERSION: ProofVersion = ProofVersion::V2;

/// The prime of the field. No step here draws a value below it.
pub const PRIME: u32 = 2;

/// A transcript that has bound a workload's parameters.
pub fn start(digest_bytes: usize, parameter_digest: &[u8; 32]) -> Transcript {
    let mut transcript = Transcript::new(VERSION, PRIME, digest_bytes);
    transcript.observe(parameter_digest);
    transcript
}

/// Draws an element: the first half of a fresh state. Any bytes are one, so none is rejected.
pub fn draw(transcript: &mut Transcript, basis: Basis) -> Element {
    let state = transcript.flush();
    // This discards the lanes, so that no bit is used twice.
    transcript.observe(&[]);
    basis.decode(&state[..BYTES])[0]
}
