//! Between our messages and Plonky3's proof type.

use p3_circle::{CircleCommitPhaseMultiStep, CircleFriProof};
use p3_field::{PrimeCharacteristicRing, PrimeField32};
use p3_fri::BatchMultiOpening;
use p3_merkle_tree::{MerkleCap, PrunedMerklePaths};
use p3_uni_stark::{Commitments, OpenedValues, Proof};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use extfield_protocol::circle::Stark;
use extfield_protocol::circle::fixed::{DEGREE, EF, F};
use extfield_protocol::circle::messages::{Layer, Messages, pairs};
use extfield_protocol::digest::Digest;
use extfield_protocol::field::{Element, lift, lower};
use extfield_protocol::opening::{self, Opening};

use super::config::{Config, LayerMmcs};
use super::trees::Trees;

/// The fields of `p3_circle::CirclePcsProof`, which are private but for serde.
#[derive(Deserialize, Serialize)]
struct PcsProof {
    batch_pow_witness: F,
    first_layer_commitment: MerkleCap<F, Digest>,
    lambdas: Vec<EF>,
    fri_proof: CircleFriProof<EF, LayerMmcs, F, InputProof>,
}

/// Likewise, of `p3_circle::CircleInputProof`.
#[derive(Deserialize, Serialize)]
struct InputProof {
    input_openings: Vec<BatchMultiOpening<F, Trees>>,
    first_layer_siblings: Vec<Vec<EF>>,
    first_layer_proof: PrunedMerklePaths<u8, 32>,
}

fn transcode<T: DeserializeOwned>(from: impl Serialize) -> T {
    serde_json::to_value(from).and_then(serde_json::from_value).expect("the fields are the same")
}

pub fn to_plonky3(stark: &Stark, messages: &Messages) -> Proof<Config> {
    let cap = |root: Digest| MerkleCap::new(vec![root]);
    let nonce = |nonce: Option<u32>| F::from_u32(nonce.unwrap_or(0));
    let elements = |elements: &[Element]| elements.iter().map(|e| lift::<F, EF>(e)).collect();
    let paths = |opening: &Opening, depth| PrunedMerklePaths {
        sibling_hashes: opening.siblings_by_level(depth),
    };
    let rows = |opening: &Opening, width: usize| {
        let values = |row: &[u32]| row.iter().copied().map(F::from_u32).collect();
        BatchMultiOpening {
            opened_values: opening
                .drawn_rows()
                .map(|row| row.chunks(width).map(values).collect())
                .collect(),
            opening_proof: paths(opening, stark.depth()),
        }
    };
    let (draws, distinct) = (&messages.trace.draws, opening::distinct(&messages.trace.draws));
    let mut layers = messages.layers.iter().enumerate().map(|(k, layer)| {
        let partner =
            |draw| vec![lift::<F, EF>(&layer.partners[distinct.partition_point(|i| i < draw)])];
        CircleCommitPhaseMultiStep {
            sibling_values: draws.iter().map(partner).collect(),
            opening_proof: paths(&layer.paths, stark.depth() - k - 1),
        }
    });
    let first = layers.next().expect("a trace has several rows");
    let fri_proof = CircleFriProof {
        commit_phase_commits: messages.layers[1..].iter().map(|layer| cap(layer.root)).collect(),
        commit_pow_witnesses: messages.layers[1..].iter().map(|layer| nonce(layer.nonce)).collect(),
        input_openings: InputProof {
            input_openings: vec![
                rows(&messages.trace, stark.parameters().columns),
                rows(&messages.quotient, DEGREE),
            ],
            first_layer_siblings: first.sibling_values,
            first_layer_proof: first.opening_proof,
        },
        commit_phase_openings: layers.collect(),
        final_poly: lift::<F, EF>(&messages.constant),
        pow_witness: nonce(messages.query_nonce),
    };
    let [row, next, chunks] = &messages.ood_values;
    Proof {
        commitments: Commitments {
            trace: cap(messages.trace_root),
            quotient_chunks: cap(messages.quotient_root),
            random: None,
        },
        opened_values: OpenedValues {
            trace_local: elements(row),
            trace_next: Some(elements(next)),
            preprocessed: None,
            quotient_chunks: chunks.chunks(DEGREE).map(elements).collect(),
            random: None,
        },
        opening_proof: transcode(PcsProof {
            batch_pow_witness: nonce(messages.batch_nonce),
            first_layer_commitment: cap(messages.layers[0].root),
            lambdas: vec![lift::<F, EF>(&messages.lambda)],
            fri_proof,
        }),
        degree_bits: stark.parameters().log_rows,
        ood_pow_witness: nonce(messages.ood_nonce),
    }
}

/// Everything but the public values and the attempt.
pub fn to_messages(stark: &Stark, proof: Proof<Config>, draws: &[usize]) -> Messages {
    let (p, pcs) = (stark.parameters(), transcode::<PcsProof>(&proof.opening_proof));
    let (fri, opened) = (pcs.fri_proof, proof.opened_values);
    let nonce = |bits: usize, nonce: F| (bits > 0).then(|| nonce.as_canonical_u32());
    let rows = |batch: &BatchMultiOpening<F, Trees>| {
        let joined = |row: &Vec<Vec<F>>| row.iter().flatten().map(F::as_canonical_u32).collect();
        let rows: Vec<_> = batch.opened_values.iter().map(joined).collect();
        Opening::from_levels(draws, stark.depth(), &rows, &batch.opening_proof.sibling_hashes)
    };
    let layer = |k: usize, root: Digest, nonce, partners: &[Vec<EF>], digests: &[Digest]| {
        let mut partners: Vec<_> = draws.iter().zip(partners).collect();
        partners.sort_by_key(|(draw, _)| **draw);
        partners.dedup();
        let empty = vec![Vec::new(); draws.len()];
        Layer {
            root,
            nonce,
            partners: partners.iter().map(|(_, partner)| lower::<F, EF>(partner[0])).collect(),
            paths: Opening::from_levels(&pairs(draws, k), stark.depth() - k - 1, &empty, digests),
        }
    };
    let input = &fri.input_openings;
    let (partners, digests) =
        (&input.first_layer_siblings, &input.first_layer_proof.sibling_hashes);
    let mut layers = vec![layer(0, pcs.first_layer_commitment[0], None, partners, digests)];
    for (i, step) in fri.commit_phase_openings.iter().enumerate() {
        let (root, nonce) =
            (fri.commit_phase_commits[i][0], nonce(p.commit_pow_bits, fri.commit_pow_witnesses[i]));
        layers.push(layer(
            i + 1,
            root,
            nonce,
            &step.sibling_values,
            &step.opening_proof.sibling_hashes,
        ));
    }
    let ood_values = [
        opened.trace_local,
        opened.trace_next.unwrap_or_default(),
        opened.quotient_chunks.concat(),
    ];
    Messages {
        trace_root: proof.commitments.trace[0],
        quotient_root: proof.commitments.quotient_chunks[0],
        ood_nonce: nonce(p.ood_pow_bits, proof.ood_pow_witness),
        ood_values: ood_values.map(|values| values.into_iter().map(lower::<F, EF>).collect()),
        batch_nonce: nonce(p.batch_pow_bits, pcs.batch_pow_witness),
        lambda: lower::<F, EF>(pcs.lambdas[0]),
        layers,
        constant: lower::<F, EF>(fri.final_poly),
        query_nonce: nonce(p.query_pow_bits, fri.pow_witness),
        trace: rows(&input.input_openings[0]),
        quotient: rows(&input.input_openings[1]),
        ..Messages::default()
    }
}
