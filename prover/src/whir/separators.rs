//! The constants with which Plonky3 binds a schedule into the transcript.

use p3_field::{ExtensionField, PrimeField32};
use p3_multilinear_util::point::Point;
use p3_sumcheck::layout::{Layout, PrefixProver, Verifier, observe_commitment};
use p3_sumcheck::strategy::Basis;
use p3_sumcheck::{OpeningBatch, SumcheckData, TableShape};
use p3_whir::WhirShape;

use super::Schedule;
use super::format::Markers;
use crate::ProofVersion;
use crate::challenger::{Cue, Separator, overhear};

/// Each separator as the 32 bytes that format 1 observes, in transcript order.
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

/// The separators themselves, for some number of claims. The names are those of [`Separators`].
pub(crate) struct Recording {
    commitment: Separator,
    ood: Vec<Separator>,
    values: Vec<Separator>,
    protocol: Separator,
    batching: Separator,
    sumchecks: Vec<Separator>,
}

impl Recording {
    pub(super) fn hashes(&self) -> Separators {
        Separators {
            commitment: self.commitment.hash(),
            ood: self.ood.last().map_or([0; 32], Separator::hash),
            value: self.values[0].hash(),
            protocol: self.protocol.hash(),
            batching: self.batching.hash(),
            sumchecks: self.sumchecks.iter().map(Separator::hash).collect(),
        }
    }

    /// Puts the format's markers in their places.
    ///
    /// Plonky3 draws the commitment's samples inside the opening, and leaves its caller no turn
    /// after them. So the first value's separator is the cue to seal the commitment, and to
    /// observe `late`.
    pub(super) fn cues(self, schedule: &Schedule, late: &[u8]) -> Vec<Cue> {
        let Markers { commitment, ood, value, protocol, batching, sumchecks } = schedule.markers();
        let mut cues = vec![self.commitment.replaced_by(&commitment)];
        cues.extend(self.ood.into_iter().map(|separator| separator.replaced_by(&ood)));
        let first_value = cues.len();
        cues.extend(self.values.into_iter().map(|separator| separator.replaced_by(&value)));
        cues[first_value].flush = schedule.proof_version() != ProofVersion::V1;
        cues[first_value].bytes.splice(..0, late.iter().copied());
        cues.extend([self.protocol.replaced_by(&protocol), self.batching.replaced_by(&batching)]);
        let sumchecks = self.sumchecks.into_iter().zip(sumchecks);
        cues.extend(sumchecks.map(|(separator, marker)| separator.replaced_by(&marker)));
        cues
    }
}

/// Some separators are private to Plonky3, so each step of its verifier is run and overheard.
pub(super) fn record<F: PrimeField32, EF: ExtensionField<F>>(
    schedule: &Schedule,
    shape: &WhirShape,
    claims: usize,
) -> Recording {
    let (variables, oracles) = (schedule.variables(), schedule.oracles());
    let table = TableShape::new(variables, 1);
    let mut layout = Verifier::<F, EF>::new(&[table], PrefixProver::<F, EF>::strategy());

    let commitment = overhear::<F>(|ear| observe_commitment::<F, _, _>(ear, F::ZERO));
    let sample = |_| overhear::<F>(|ear| layout.add_virtual_eval(EF::ZERO, ear));
    let ood = (0..oracles[0].ood_samples).map(sample).collect();
    let value = |_| {
        overhear::<F>(|ear| {
            let request = OpeningBatch::new(vec![0], vec![]);
            let values = OpeningBatch::new(vec![EF::ZERO], vec![]);
            let point = Point::new(vec![EF::ZERO; variables]);
            layout.add_claim_at(0, &request, &point, &values, ear).expect("the shapes agree");
        })
    };
    let values = (0..claims).map(value).collect();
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
    Recording { commitment, ood, values, protocol, batching, sumchecks }
}
