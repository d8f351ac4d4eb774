//! Our transcript behind Plonky3's challenger traits, for any 31-bit prime.

use std::marker::PhantomData;
use std::sync::Arc;

use p3_challenger::{
    CanObserve, CanSample, CanSampleBits, CanSampleUniformBits, FieldChallenger,
    GrindingChallenger, ResamplingError,
};
use p3_field::PrimeField32;
use p3_symmetric::MerkleCap;

use crate::hash::{Digest, keccak};
use crate::transcript::Transcript;

/// Data never arrives in longer slices than an element of the largest extension.
const LONGEST_DATA: usize = 8;

/// Given a state and a number of bits, the least nonce below the prime, if there is one.
pub type Grinder = Arc<dyn Fn(&[u8; 32], usize) -> Option<u32> + Send + Sync>;

/// The hash that stands for `values` in the transcript, if they are a separator.
pub fn separator<F: PrimeField32>(values: &[F]) -> Option<[u8; 32]> {
    let bytes = values.iter().flat_map(|value| value.as_canonical_u32().to_be_bytes());
    (values.len() > LONGEST_DATA).then(|| keccak(&bytes.collect::<Vec<_>>()))
}

/// A [`Transcript`] that Plonky3's provers and verifiers can drive.
#[derive(Clone)]
pub struct Challenger<F> {
    transcript: Transcript,
    digest_bytes: usize,
    grinder: Option<Grinder>,
    exhausted: bool,
    indices: Vec<usize>,
    field: PhantomData<F>,
}

impl<F: PrimeField32> Challenger<F> {
    /// A verifier's challenger, which checks nonces and never looks for one.
    pub fn new(digest_bytes: usize) -> Self {
        let transcript = Transcript::new(F::ORDER_U32, digest_bytes);
        Self {
            transcript,
            digest_bytes,
            grinder: None,
            exhausted: false,
            indices: Vec::new(),
            field: PhantomData,
        }
    }

    /// A prover's challenger.
    pub fn grinding(digest_bytes: usize, grinder: Grinder) -> Self {
        Self { grinder: Some(grinder), ..Self::new(digest_bytes) }
    }

    /// Every query index drawn so far. Plonky3's proofs omit them, and our byte order needs them.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// Whether some proof of work had no nonce. Plonky3's `grind` cannot fail, so its prover
    /// runs on without grinding, and the caller discards the result and tries the next attempt.
    pub fn exhausted(&self) -> bool {
        self.exhausted
    }
}

impl<F: PrimeField32> CanObserve<F> for Challenger<F> {
    fn observe(&mut self, value: F) {
        self.transcript.observe(&value.as_canonical_u32().to_be_bytes());
    }

    fn observe_slice(&mut self, values: &[F]) {
        match separator(values) {
            Some(hash) => self.transcript.observe(&hash),
            None => values.iter().for_each(|&value| self.observe(value)),
        }
    }
}

impl<F: PrimeField32> CanObserve<MerkleCap<F, Digest>> for Challenger<F> {
    fn observe(&mut self, cap: MerkleCap<F, Digest>) {
        for root in cap {
            self.transcript.observe(&root[..self.digest_bytes]);
        }
    }
}

impl<F: PrimeField32> CanSample<F> for Challenger<F> {
    fn sample(&mut self) -> F {
        F::from_u32(self.transcript.coefficient())
    }
}

impl<F> CanSampleBits<usize> for Challenger<F> {
    fn sample_bits(&mut self, bits: usize) -> usize {
        let index = self.transcript.bits(bits);
        self.indices.push(index);
        index
    }
}

impl<F> CanSampleUniformBits<F> for Challenger<F> {
    fn sample_uniform_bits<const RESAMPLE: bool>(
        &mut self,
        bits: usize,
    ) -> Result<usize, ResamplingError> {
        Ok(self.sample_bits(bits))
    }
}

impl<F: PrimeField32> FieldChallenger<F> for Challenger<F> {}

impl<F: PrimeField32> GrindingChallenger for Challenger<F> {
    type Witness = F;

    fn grind(&mut self, bits: usize) -> F {
        if bits == 0 || self.exhausted {
            return F::ZERO;
        }
        let grinder = self.grinder.as_ref().expect("only a prover's challenger grinds");
        let nonce = grinder(&self.transcript.flush(), bits);
        self.exhausted = !nonce.is_some_and(|nonce| self.transcript.accept_nonce(bits, nonce));
        F::from_u32(nonce.unwrap_or(0))
    }

    fn check_witness(&mut self, bits: usize, nonce: F) -> bool {
        if bits == 0 {
            return true;
        }
        self.transcript.flush();
        self.transcript.accept_nonce(bits, nonce.as_canonical_u32())
    }
}
