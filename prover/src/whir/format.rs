//! What differs between the proof formats of WHIR, for the prover and the decoder alike.

use super::{Schedule, Soundness};
use crate::field::Element;
use crate::hash::keccak;
use crate::polynomial::Polynomial;
use crate::transcript::Transcript;
use crate::wire::{pack, pack_elements};
use crate::{Field, ProofVersion};

/// A row with more variables is sent whole: one entry less would save under 4% of it, and the
/// Solidity verifier folds it in several tiles that share their weights.
const MAX_DERIVED_FOLD: usize = 4;

/// The constants that are observed where Plonky3 has a separator.
///
/// Format 2 starts with a digest of all parameters. They fix every later step and its length, so
/// its other markers are empty.
#[derive(Default)]
pub(super) struct Markers {
    pub commitment: Vec<u8>,
    pub ood: Vec<u8>,
    pub value: Vec<u8>,
    pub protocol: Vec<u8>,
    pub batching: Vec<u8>,
    pub sumchecks: Vec<Vec<u8>>,
}

impl Schedule {
    /// The hash by which format 2 binds the field and the schedule.
    pub fn parameter_digest(&self) -> [u8; 32] {
        let (field, p) = (self.field(), &self.parameters);
        let head =
            [field.id().into(), p.variables, self.oracles.len(), self.final_sumcheck_pow_bits];
        let oracles = self.oracles.iter().flat_map(|o| {
            [
                o.fold,
                o.log_inv_rate,
                o.ood_samples,
                o.sumcheck_pow_bits,
                o.query_pow_bits,
                o.queries,
            ]
        });
        let level = [p.security_level, p.pow_bits, (p.soundness == Soundness::Capacity).into()];
        let numbers: Vec<_> =
            head.into_iter().chain(level).chain(oracles).map(|n| n as u32).collect();
        keccak(&[b"extfield/whir", &pack(&numbers)[..]].concat())
    }

    /// Whether the last oracle's rows are committed as [`differences`], and sent without their
    /// first entry.
    #[doc(hidden)]
    pub fn derives_first_entry(&self) -> bool {
        self.version != ProofVersion::V1
            && matches!(&self.oracles[..], [_, .., last] if last.fold <= MAX_DERIVED_FOLD)
    }

    /// Whether that holds for oracle `t`.
    pub(super) fn has_differences(&self, t: usize) -> bool {
        t + 1 == self.oracles.len() && self.derives_first_entry()
    }

    /// The base values at the start of each row of oracle `t` that a proof leaves out.
    pub(super) fn unsent_values(&self, t: usize) -> usize {
        if self.has_differences(t) { self.field().degree() } else { 0 }
    }

    pub(super) fn transcript(&self) -> Transcript {
        Transcript::new(self.version, self.field().prime(), self.digest_bytes())
    }

    pub(super) fn markers(&self) -> Markers {
        match self.version {
            ProofVersion::V1 => {
                let separators = self.separators();
                Markers {
                    commitment: separators.commitment.into(),
                    ood: separators.ood.into(),
                    value: separators.value.into(),
                    protocol: separators.protocol.into(),
                    batching: separators.batching.into(),
                    sumchecks: separators.sumchecks.into_iter().map(Vec::from).collect(),
                }
            }
            ProofVersion::V2 => Markers {
                commitment: self.parameter_digest().into(),
                sumchecks: vec![Vec::new(); self.oracles.len() + 1],
                ..Markers::default()
            },
        }
    }

    /// The bytes that bind the attempt and the points: those observed before the commitment's
    /// out-of-domain samples, and those observed after. Anything before lets each opening choose
    /// its own polynomial, which is the fault of format 1.
    pub(super) fn statement(&self, attempt: u8, points: &[Element]) -> [Vec<u8>; 2] {
        let coordinates = pack_elements(points, self.field().degree());
        let count = (points.len() / self.variables()) as u32;
        match self.version {
            ProofVersion::V1 => [[coordinates, pack(&[attempt.into()])].concat(), Vec::new()],
            ProofVersion::V2 => {
                [Vec::new(), [pack(&[attempt.into(), count]), coordinates].concat()]
            }
        }
    }

    /// The commitment, once the transcript has observed the root and its out-of-domain answers.
    pub(super) fn seal(&self, transcript: &mut Transcript, root: [u8; 32]) -> [u8; 32] {
        match self.version {
            ProofVersion::V1 => root,
            ProofVersion::V2 => transcript.flush(),
        }
    }
}

/// Takes a row's first entry away from each of the others.
///
/// The weights of a fold add up to one, so the row then folds to its first entry plus the weighted
/// differences. A verifier that knows the fold gets that entry by a subtraction.
pub(super) fn differences(field: Field, row: &mut [u32]) {
    shift(field, row, field.degree(), |first| field.prime() - first);
}

/// The inverse of [`differences`].
pub(super) fn entries(field: Field, row: &mut [u32]) {
    shift(field, row, field.degree(), |first| first);
}

/// The polynomial whose rows, at this fold, are the [`differences`] of those of `polynomial`.
pub(super) fn differenced(polynomial: &Polynomial, fold: usize) -> Polynomial {
    let (field, variables) = (polynomial.field(), polynomial.variables());
    let mut values = polynomial.values().to_vec();
    for plane in values.chunks_mut(1 << variables) {
        shift(field, plane, 1 << (variables - fold), |first| field.prime() - first);
    }
    Polynomial::new(field, variables, values)
}

/// Adds `by` of the first run of `len` values to each later run.
fn shift(field: Field, values: &mut [u32], len: usize, by: impl Fn(u32) -> u32) {
    let (first, others) = values.split_at_mut(len);
    for (value, &first) in others.iter_mut().zip(first.iter().cycle()) {
        *value = (*value + by(first)) % field.prime();
    }
}
