//! The prover.

use extfield_protocol::whir::{Oracle, Statement};
use extfield_protocol::wire::left_aligned;
use extfield_protocol::{Proof, ProveError};
use extfield_prover::Prover;
use p3_field::PrimeCharacteristicRing;

use super::schedule::Schedule;
use super::witness::Witness;
use crate::channel::{Channel, Draft};
use crate::codeword::Codeword;
use crate::element::Element;
use crate::sumcheck;
use crate::weight::{self, Weight};

/// Commits to the witness's polynomial, and proves its value at the witness's point.
pub fn prove(prover: &Prover, schedule: &Schedule, witness: Witness) -> Result<Proof, ProveError> {
    let (variables, given) =
        (schedule.variables(), (witness.evaluations.len(), witness.point.len()));
    if given != (1 << variables, variables) {
        return Err(ProveError::Input(format!(
            "the workload needs 2^{variables} evaluations and {variables} coordinates, and there are {} and {}",
            given.0, given.1
        )));
    }
    converse(schedule, witness, &mut draft(prover, schedule, &schedule.parameter_digest())?)
}

/// An empty proof that will end with an opening of this schedule.
pub(crate) fn draft(
    prover: &Prover,
    schedule: &Schedule,
    parameter_digest: &[u8; 32],
) -> Result<Draft, ProveError> {
    let format = (schedule.basis(), schedule.digest_bytes());
    Draft::new(prover, format, parameter_digest, schedule.expected_permutations())
}

/// The whole of an opening.
pub(crate) fn converse(
    schedule: &Schedule,
    Witness { evaluations, point }: Witness,
    channel: &mut dyn Channel,
) -> Result<Proof, ProveError> {
    let (commitment, committed) = commit(schedule, evaluations, channel);
    let value = Weight::eq(&point).sum(&committed.polynomial);
    prove_value(schedule, (commitment, committed), (&point, value), channel)
}

/// All that follows the commitment.
pub(crate) fn prove_value(
    schedule: &Schedule,
    (commitment, committed): ([u8; 32], Committed),
    (point, value): (&[Element], Element),
    channel: &mut dyn Channel,
) -> Result<Proof, ProveError> {
    let [points, value] = [point, &[value]].map(|elements| schedule.basis().encode(elements));
    channel.draft().transcript.observe(&[&points[..], &value].concat());
    open(schedule, committed, vec![Weight::eq(point)], channel)?;
    let statement = Statement { commitment, points, values: vec![left_aligned(&value)] };
    Ok(Proof::new(statement, channel.draft().bytes.clone()))
}

/// A polynomial whose root and out-of-domain answers have been sent.
pub(crate) struct Committed {
    pub polynomial: Vec<Element>,
    pub codeword: Codeword,
    pub samples: Vec<Weight>,
}

/// The commitment. The answers are part of it, so that it fixes one polynomial before any other
/// challenge is drawn.
pub(crate) fn commit(
    schedule: &Schedule,
    polynomial: Vec<Element>,
    channel: &mut dyn Channel,
) -> ([u8; 32], Committed) {
    let (codeword, samples) = send_oracle(&polynomial, &schedule.oracles()[0], channel);
    (channel.draft().transcript.flush(), Committed { polynomial, codeword, samples })
}

fn send_oracle(
    polynomial: &[Element],
    oracle: &Oracle,
    channel: &mut dyn Channel,
) -> (Codeword, Vec<Weight>) {
    let codeword = channel.encode(polynomial, oracle);
    channel.send_bytes(codeword.root());
    let answer = |_| {
        let sample = Weight::sample(channel.draw(), oracle.variables);
        channel.send(&[sample.sum(polynomial)]);
        sample
    };
    (codeword, (0..oracle.ood_samples).map(answer).collect())
}

/// Proves the polynomial's sums under `claims`, whose values the transcript has observed.
pub(crate) fn open(
    schedule: &Schedule,
    Committed { mut polynomial, mut codeword, samples }: Committed,
    claims: Vec<Weight>,
    channel: &mut dyn Channel,
) -> Result<(), ProveError> {
    // 1. Combine the claims and the answers into one sum.
    let mut weights = vec![Element::ZERO; polynomial.len()];
    weight::add(&mut weights, &[claims, samples].concat(), channel.draw().powers());

    for (t, oracle) in schedule.oracles().iter().enumerate() {
        // 2. Fold the polynomial.
        let tables = [&mut polynomial, &mut weights];
        sumcheck::run(tables, oracle.fold, oracle.sumcheck_pow_bits, channel)?;

        // 3. Commit to the folded polynomial, or send it whole.
        let next =
            schedule.oracles().get(t + 1).map(|next| send_oracle(&polynomial, next, channel));
        if next.is_none() {
            channel.send(&polynomial);
        }

        // 4. Open the rows that show it to be the fold of this oracle.
        channel.work(oracle.query_pow_bits)?;
        let draft = channel.draft();
        let draws =
            Vec::from_iter((0..oracle.queries).map(|_| draft.transcript.bits(oracle.depth)));
        draft.bytes.extend(codeword.open(&draws));

        // 5. Add the new answers and the folded rows to the sum.
        if let Some((next, mut added)) = next {
            added.extend(
                draws.iter().map(|&row| Weight::query(row, oracle.variables - oracle.fold)),
            );
            weight::add(&mut weights, &added, channel.draw().powers().skip(1));
            codeword = next;
        }
    }

    // 6. Reduce the sum to one product.
    sumcheck::run([&mut polynomial, &mut weights], schedule.final_variables(), 0, channel).map(drop)
}
