//! The constants with which Plonky3 binds a schedule into the transcript.

use std::marker::PhantomData;

use p3_challenger::{CanObserve, CanSample, CanSampleBits, FieldChallenger, GrindingChallenger};
use p3_field::{ExtensionField, PrimeField32};
use p3_multilinear_util::point::Point;
use p3_sumcheck::layout::{Layout, PrefixProver, Verifier, observe_commitment};
use p3_sumcheck::strategy::Basis;
use p3_sumcheck::{OpeningBatch, SumcheckData, TableShape};
use p3_whir::WhirShape;

use super::Schedule;
use crate::challenger::separator;

/// Each separator as the 32 bytes that the transcript observes, in transcript order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Separators {
    /// Before the first root.
    pub commitment: [u8; 32],
    /// Before each out-of-domain point of the first oracle is drawn.
    pub ood: [u8; 32],
    /// Before the value.
    pub value: [u8; 32],
    /// After the value. It binds the whole schedule.
    pub protocol: [u8; 32],
    /// After `protocol`, before the first claims are combined.
    pub batching: [u8; 32],
    /// Before the sumcheck of each oracle, then before the last sumcheck unless that is empty.
    pub sumchecks: Vec<[u8; 32]>,
}

/// Some separators are private to Plonky3, so each step of its verifier is run and overheard.
pub(super) fn record<F: PrimeField32, EF: ExtensionField<F>>(
    schedule: &Schedule,
    shape: &WhirShape,
) -> Separators {
    let (variables, oracles) = (schedule.variables(), schedule.oracles());
    let table = TableShape::new(variables, 1);
    let mut layout = Verifier::<F, EF>::new(&[table], PrefixProver::<F, EF>::strategy());

    let commitment = overhear::<F>(|ear| observe_commitment::<F, _, _>(ear, F::ZERO));
    let mut ood = [0; 32];
    for _ in 0..oracles[0].ood_samples {
        ood = overhear::<F>(|ear| layout.add_virtual_eval(EF::ZERO, ear));
    }
    let value = overhear::<F>(|ear| {
        let request = OpeningBatch::new(vec![0], vec![]);
        let values = OpeningBatch::new(vec![EF::ZERO], vec![]);
        let point = Point::new(vec![EF::ZERO; variables]);
        layout.add_claim_at(0, &request, &point, &values, ear).expect("the shapes agree");
    });
    let protocol = overhear::<F>(|ear| shape.domain_separator::<F, EF>().seed(ear));
    let batching = overhear::<F>(|ear| _ = layout.batching_challenge(ear));

    let sumcheck = |(rounds, pow_bits): (usize, usize)| {
        let messages = SumcheckData {
            polynomial_evaluations: vec![[EF::ZERO; 2]; rounds],
            pow_witnesses: vec![F::ZERO; if pow_bits > 0 { rounds } else { 0 }],
        };
        let mut claim = EF::ZERO;
        overhear::<F>(|ear| {
            let point =
                messages.verify_rounds(ear, &mut claim, rounds, pow_bits, Basis::Evaluation);
            let _ = point.expect("the recorder accepts every nonce");
        })
    };
    let sumchecks = (oracles.iter().map(|oracle| (oracle.fold, oracle.sumcheck_pow_bits)))
        .chain([(schedule.final_variables(), schedule.final_sumcheck_pow_bits())])
        .filter(|&(rounds, _)| rounds > 0)
        .map(sumcheck)
        .collect();
    Separators { commitment, ood, value, protocol, batching, sumchecks }
}

fn overhear<F>(step: impl FnOnce(&mut Recorder<F>)) -> [u8; 32] {
    let mut recorder = Recorder(Vec::new(), PhantomData);
    step(&mut recorder);
    let [separator] = recorder.0[..] else { panic!("each step has exactly one separator") };
    separator
}

/// A challenger that keeps the separators and answers zero to everything.
struct Recorder<F>(Vec<[u8; 32]>, PhantomData<F>);

impl<F: PrimeField32> CanObserve<F> for Recorder<F> {
    fn observe(&mut self, _: F) {}

    fn observe_slice(&mut self, values: &[F]) {
        self.0.extend(separator(values));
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
