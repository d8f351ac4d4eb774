//! Between our messages and Plonky3's proof type.

use p3_field::{ExtensionField, PrimeField32};
use p3_merkle_tree::{MerkleCap, PrunedMerklePaths};
use p3_multilinear_util::poly::Poly;
use p3_sumcheck::{OpeningBatch, SumcheckData};
use p3_whir::{PcsProof, QueryOpenings, SharedProofOpening, WhirProof, WhirRoundProof};

use extfield_protocol::digest::Digest;
use extfield_protocol::field::{Element, lift, lower};
use extfield_protocol::opening::Opening;
use extfield_protocol::whir::differences::{differences, entries};
use extfield_protocol::whir::{Format, Messages, OracleMessages, Schedule, SumcheckMessage};

use super::trees::Trees;

/// Plonky3's round `t` commits to oracle `t + 1` and opens oracle `t`.
pub(super) fn to_plonky3<F: PrimeField32, EF: ExtensionField<F>>(
    format: &Format,
    messages: &Messages,
) -> PcsProof<F, EF, Trees<F>> {
    let schedule = format.schedule;
    let elements = |elements: &[Element]| elements.iter().map(|e| lift::<F, EF>(e)).collect();
    let sumcheck = |messages: &[SumcheckMessage]| SumcheckData {
        polynomial_evaluations: messages.iter().map(|m| m.values.map(|v| lift(&v))).collect(),
        pow_witnesses: messages.iter().filter_map(|m| m.nonce).map(F::from_u64).collect(),
    };
    let oracles = &messages.oracles;
    let nonce = |t: usize| F::from_u64(oracles[t].query_nonce.unwrap_or(0));
    let openings = |t: usize| {
        let opening = &oracles[t].opening;
        let sibling_hashes = opening.siblings_by_level(schedule.oracles()[t].depth);
        let proof = PrunedMerklePaths { sibling_hashes };
        if t == 0 {
            let row = |row: &[u32]| row.iter().copied().map(F::from_u32).collect();
            QueryOpenings::Base(SharedProofOpening {
                rows: opening.drawn_rows().map(row).collect(),
                proof,
            })
        } else {
            let row = |row: &[u32]| {
                let mut row = row.to_vec();
                if format.has_differences(t) {
                    entries(schedule.field(), &mut row);
                }
                row.chunks(EF::DIMENSION).map(lift).collect()
            };
            QueryOpenings::Extension(SharedProofOpening {
                rows: opening.drawn_rows().map(row).collect(),
                proof,
            })
        }
    };
    let round = |(t, next): (usize, &OracleMessages)| WhirRoundProof {
        commitment: Some(MerkleCap::new(vec![next.root])),
        ood_answers: elements(&next.ood_answers),
        pow_witness: nonce(t),
        openings: openings(t),
        sumcheck: sumcheck(&next.sumcheck),
    };
    let whir = WhirProof {
        initial_ood_answers: elements(&oracles[0].ood_answers),
        initial_sumcheck: sumcheck(&oracles[0].sumcheck),
        rounds: oracles[1..].iter().enumerate().map(round).collect(),
        final_poly: Some(Poly::new(elements(&messages.final_polynomial))),
        final_pow_witness: nonce(oracles.len() - 1),
        final_openings: openings(oracles.len() - 1),
        final_sumcheck: (schedule.final_variables() > 0)
            .then(|| sumcheck(&messages.final_sumcheck)),
    };
    let evals = messages.values.iter().map(|value| OpeningBatch::new(vec![lift(value)], vec![]));
    PcsProof { whir, evals: evals.collect() }
}

/// Everything but the commitment, the points and the attempt. `draws` are the indices of all rounds, in order.
pub(super) fn to_messages<F: PrimeField32, EF: ExtensionField<F>>(
    schedule: &Schedule,
    root: Digest,
    PcsProof { whir, evals }: PcsProof<F, EF, Trees<F>>,
    mut draws: &[usize],
) -> Messages {
    let elements = |elements: &[EF]| elements.iter().copied().map(lower::<F, EF>).collect();
    let sumcheck = |data: &SumcheckData<F, EF>| {
        let message = |(round, values): (usize, &[EF; 2])| SumcheckMessage {
            values: values.map(lower::<F, EF>),
            nonce: data.pow_witnesses.get(round).map(F::as_canonical_u64),
        };
        data.polynomial_evaluations.iter().enumerate().map(message).collect()
    };
    let canonical = |row: &[F]| row.iter().map(F::as_canonical_u32).collect::<Vec<_>>();

    let mut oracles = Vec::new();
    for (t, oracle) in schedule.oracles().iter().enumerate() {
        let (root, ood_answers, folding) = match t.checked_sub(1).map(|t| &whir.rounds[t]) {
            None => (root, &whir.initial_ood_answers, &whir.initial_sumcheck),
            Some(round) => {
                let cap = round.commitment.as_ref().expect("the prover commits in every round");
                (cap[0], &round.ood_answers, &round.sumcheck)
            }
        };
        let (nonce, openings) = match whir.rounds.get(t) {
            Some(round) => (round.pow_witness, &round.openings),
            None => (whir.final_pow_witness, &whir.final_openings),
        };
        let (mut rows, paths): (Vec<_>, _) = match openings {
            QueryOpenings::Base(base) => {
                (base.rows.iter().map(|row| canonical(row)).collect(), &base.proof)
            }
            QueryOpenings::Extension(extension) => {
                let flat = |row: &Vec<EF>| canonical(&EF::flatten_to_base(row.clone()));
                (extension.rows.iter().map(flat).collect(), &extension.proof)
            }
        };
        if schedule.has_differences(t) {
            rows.iter_mut().for_each(|row| differences(schedule.field(), row));
        }
        let drawn = draws.split_off(..oracle.queries).expect("the prover draws every query");
        oracles.push(OracleMessages {
            root,
            ood_answers: elements(ood_answers),
            sumcheck: sumcheck(folding),
            query_nonce: (oracle.query_pow_bits > 0).then(|| nonce.as_canonical_u64()),
            opening: Opening::from_levels(drawn, oracle.depth, &rows, &paths.sibling_hashes),
        });
    }
    Messages {
        values: evals.iter().map(|batch| lower::<F, EF>(batch.current()[0])).collect(),
        oracles,
        final_polynomial: elements(whir.final_poly.as_ref().map_or(&[], |poly| poly.as_slice())),
        final_sumcheck: whir.final_sumcheck.as_ref().map(sumcheck).unwrap_or_default(),
        ..Messages::default()
    }
}
