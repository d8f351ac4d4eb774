//! The constants by which Plonky3 marks the steps of its protocols, and how they are found.

use p3_challenger::{CanObserve, CanSample, CanSampleBits, FieldChallenger, GrindingChallenger};
use p3_field::PrimeField32;

use crate::digest::keccak;
use crate::wire::pack;

/// The constant values by which Plonky3 marks a step of a protocol.
#[derive(Clone, Debug)]
pub struct Separator(Vec<u32>);

impl Separator {
    /// From the values that Plonky3 observes.
    pub fn new<F: PrimeField32>(values: &[F]) -> Self {
        Self(values.iter().map(F::as_canonical_u32).collect())
    }

    /// The Keccak-256 of those values.
    pub fn hash(&self) -> [u8; 32] {
        keccak(&pack(&self.0))
    }

    /// Whether these are its values.
    pub fn is<F: PrimeField32>(&self, values: &[F]) -> bool {
        values.iter().map(F::as_canonical_u32).eq(self.0.iter().copied())
    }
}

/// A step opens with its separator.
pub fn overhear<F: PrimeField32>(step: impl FnOnce(&mut Recorder<F>)) -> Separator {
    let mut recorder = Recorder(None);
    step(&mut recorder);
    Separator::new(&recorder.0.expect("each step has a separator"))
}

/// A challenger that keeps the first slice that it observes, and answers zero to everything.
pub struct Recorder<F>(Option<Vec<F>>);

impl<F: PrimeField32> CanObserve<F> for Recorder<F> {
    fn observe(&mut self, _: F) {}

    fn observe_slice(&mut self, values: &[F]) {
        self.0.get_or_insert_with(|| values.to_vec());
    }
}

impl<F: PrimeField32> CanSample<F> for Recorder<F> {
    fn sample(&mut self) -> F {
        F::ZERO
    }
}

impl<F> CanSampleBits<usize> for Recorder<F> {
    fn sample_bits(&mut self, _: usize) -> usize {
        0
    }
}

impl<F: PrimeField32> FieldChallenger<F> for Recorder<F> {}

impl<F: PrimeField32> GrindingChallenger for Recorder<F> {
    type Witness = F;

    fn grind(&mut self, _: usize) -> F {
        F::ZERO
    }
}
