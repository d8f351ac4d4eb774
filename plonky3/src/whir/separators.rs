//! The constants with which Plonky3 binds a schedule into the transcript.

use p3_field::{ExtensionField, PrimeField32};
use p3_multilinear_util::point::Point;
use p3_sumcheck::layout::{Layout, PrefixProver, Verifier, observe_commitment};
use p3_sumcheck::strategy::Basis;
use p3_sumcheck::{OpeningBatch, SumcheckData, TableShape};
use p3_whir::WhirShape;

use extfield_protocol::ProofVersion;
use extfield_protocol::separator::{Separator, overhear};
use extfield_protocol::whir::{Format, Markers, Schedule};

use crate::challenger::Cue;

/// The separators for some number of claims. The names are those of [`Markers`].
pub(crate) struct Recording {
    commitment: Separator,
    ood: Vec<Separator>,
    values: Vec<Separator>,
    protocol: Separator,
    batching: Separator,
    sumchecks: Vec<Separator>,
}

impl Recording {
    /// What format 1 observes in their places.
    pub(super) fn hashes(&self) -> Markers {
        let hash = |separator: &Separator| separator.hash().to_vec();
        Markers {
            commitment: hash(&self.commitment),
            ood: self.ood.last().map(hash).unwrap_or_default(),
            value: hash(&self.values[0]),
            protocol: hash(&self.protocol),
            batching: hash(&self.batching),
            sumchecks: self.sumchecks.iter().map(hash).collect(),
        }
    }

    /// Puts the format's markers in their places.
    ///
    /// Plonky3 draws the commitment's samples inside the opening, and leaves its caller no turn
    /// after them. So the first value's separator is the cue to seal the commitment, and to
    /// observe `late`.
    pub(super) fn cues(self, format: &Format, late: &[u8]) -> Vec<Cue> {
        let Markers { commitment, ood, value, protocol, batching, sumchecks } = &format.markers;
        let mut cues = vec![Cue::new(self.commitment, commitment)];
        cues.extend(self.ood.into_iter().map(|separator| Cue::new(separator, ood)));
        let first_value = cues.len();
        cues.extend(self.values.into_iter().map(|separator| Cue::new(separator, value)));
        cues[first_value].flush = format.version != ProofVersion::V1;
        cues[first_value].bytes.splice(..0, late.iter().copied());
        cues.extend([Cue::new(self.protocol, protocol), Cue::new(self.batching, batching)]);
        let sumchecks = self.sumchecks.into_iter().zip(sumchecks);
        cues.extend(sumchecks.map(|(separator, marker)| Cue::new(separator, marker)));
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
