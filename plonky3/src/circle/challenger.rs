//! The shared challenger, with what Plonky3's Circle STARK leaves out of its transcript.

use std::sync::{Arc, Mutex};

use p3_challenger::{CanObserve, CanSample, CanSampleBits, FieldChallenger, GrindingChallenger};
use p3_field::PrimeCharacteristicRing;
use p3_symmetric::MerkleCap;

use extfield_protocol::circle::fixed::{EF, F, VERSION};
use extfield_protocol::circle::{Stark, air};
use extfield_protocol::digest::{Digest, keccak};

use crate::challenger::{Challenger, Cue};

/// The roots up to that of the first layer: the trace's, the quotient's and its own.
const ROOTS_BEFORE_LAMBDA: usize = 3;

/// A verifier's challenger, which observes each separator as its hash.
pub(super) fn challenger(stark: &Stark) -> Challenger<F> {
    let cues = stark.separators().map(|separator| {
        let hash = separator.hash();
        Cue::new(separator, &hash)
    });
    Challenger::new(VERSION, stark.parameters().digest_bytes, cues.into())
}

/// Binds the AIR's name, the attempt and λ.
///
/// λ is the multiple of the vanishing polynomial that the first layer lacks. Plonky3 never
/// observes it, so a prover could choose it after the queries, and pass one of them for free.
///
/// Clones share their state, since Plonky3 works on a clone and the caller needs its indices.
#[derive(Clone)]
pub struct Binding {
    inner: Arc<Mutex<Challenger<F>>>,
    lambda: Option<EF>,
    roots: usize,
}

impl Binding {
    /// Without `lambda`, a run is a rehearsal that finds it, and skips the grinding after it.
    pub(super) fn new(mut inner: Challenger<F>, attempt: u8, lambda: Option<EF>) -> Self {
        inner.observe(MerkleCap::<F, Digest>::new(vec![keccak(air::NAME.as_bytes())]));
        inner.observe(F::from_u8(attempt));
        Self { inner: Arc::new(Mutex::new(inner)), lambda, roots: 0 }
    }

    pub(super) fn with<T>(&self, step: impl FnOnce(&mut Challenger<F>) -> T) -> T {
        step(&mut self.inner.lock().expect("no step panics"))
    }
}

impl CanObserve<MerkleCap<F, Digest>> for Binding {
    fn observe(&mut self, root: MerkleCap<F, Digest>) {
        self.with(|inner| inner.observe(root));
        self.roots += 1;
        if let Some(lambda) = self.lambda.filter(|_| self.roots == ROOTS_BEFORE_LAMBDA) {
            self.observe_algebra_element(lambda);
        }
    }
}

impl CanObserve<F> for Binding {
    fn observe(&mut self, value: F) {
        self.with(|inner| inner.observe(value));
    }

    fn observe_slice(&mut self, values: &[F]) {
        self.with(|inner| inner.observe_slice(values));
    }
}

impl CanSample<F> for Binding {
    fn sample(&mut self) -> F {
        self.with(Challenger::sample)
    }
}

impl CanSample<EF> for Binding {
    fn sample(&mut self) -> EF {
        self.sample_algebra_element()
    }
}

impl CanSampleBits<usize> for Binding {
    fn sample_bits(&mut self, bits: usize) -> usize {
        self.with(|inner| inner.sample_bits(bits))
    }
}

impl FieldChallenger<F> for Binding {}

impl GrindingChallenger for Binding {
    type Witness = F;

    fn grind(&mut self, bits: usize) -> F {
        let discarded = self.lambda.is_none() && self.roots >= ROOTS_BEFORE_LAMBDA;
        if discarded { F::ZERO } else { self.with(|inner| inner.grind(bits)) }
    }

    fn check_witness(&mut self, bits: usize, nonce: F) -> bool {
        self.with(|inner| inner.check_witness(bits, nonce))
    }
}
