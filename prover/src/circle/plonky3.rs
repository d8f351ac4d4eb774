//! Plonky3's Circle STARK under our transcript and hash: its prover and its verifier.

use p3_circle::CirclePcs;
use p3_commit::ExtensionMmcs;
use p3_field::{PrimeCharacteristicRing, PrimeField32};
use p3_fri::FriParameters;
use p3_uni_stark::StarkConfig;

use super::challenger::Binding;
use super::trees::{Trees, permutations};
use super::{DEGREE, EF, F, Messages, PRIME, Parameters, QUOTIENT_COLUMNS, Stark, translate};
use crate::field::lift;
use crate::{Proof, ProveError, Prover, Rejection};

pub(super) type LayerMmcs = ExtensionMmcs<F, EF, Trees>;
pub(super) type Pcs = CirclePcs<F, Trees, LayerMmcs>;
pub(super) type Config = StarkConfig<Pcs, EF, Binding>;

pub(super) fn fri<M>(parameters: &Parameters, mmcs: M) -> FriParameters<M> {
    FriParameters {
        log_blowup: parameters.log_inv_rate,
        log_final_poly_len: 0,
        max_log_arity: 1,
        num_queries: parameters.queries,
        batch_proof_of_work_bits: parameters.batch_pow_bits,
        commit_proof_of_work_bits: parameters.commit_pow_bits,
        query_proof_of_work_bits: parameters.query_pow_bits,
        mmcs,
    }
}

pub(super) fn pcs(parameters: &Parameters, trees: Trees) -> Pcs {
    CirclePcs::new(trees.clone(), fri(parameters, ExtensionMmcs::new(trees)))
}

fn config(parameters: &Parameters, trees: Trees, challenger: Binding) -> Config {
    StarkConfig::new(pcs(parameters, trees), challenger)
        .with_ood_proof_of_work_bits(parameters.ood_pow_bits)
}

/// The Keccak permutations that [`prove`] is expected to take. The layers have as many rows as the trace.
pub(crate) fn expected_permutations(stark: &Stark) -> u64 {
    let p = stark.parameters();
    let trees = [p.columns, QUOTIENT_COLUMNS, 2 * DEGREE]
        .map(|width| permutations(1 << stark.depth(), width));
    let rehearsed = [p.ood_pow_bits, p.batch_pow_bits].into_iter().filter(|&bits| bits > 0);
    2 * trees.iter().sum::<u64>()
        + rehearsed.chain(stark.grinds()).map(|bits| 1 << bits).sum::<u64>()
}

/// Proves the sequence that `seed` selects.
///
/// Plonky3 reveals λ only in a finished proof, so it proves twice: once to find λ, and once with
/// λ in the transcript. Both runs are the same up to that place.
pub(crate) fn prove(prover: &Prover, stark: &Stark, seed: u64) -> Result<Proof, ProveError> {
    let (p, air) = (stark.parameters(), stark.air());
    let (trace, public) = air.trace(p.log_rows, seed);
    let meter = prover.meter(expected_permutations(stark));
    let trees =
        Trees { digest_bytes: p.digest_bytes, engine: prover.engine.clone(), meter: meter.clone() };
    let grinder = prover.grinder(PRIME, meter.clone());
    for attempt in 0..=u8::MAX {
        meter.rewind(0);
        let run = |lambda| {
            let challenger =
                Binding::new(stark.challenger().grinding(grinder.clone()), attempt, lambda);
            p3_uni_stark::prove(
                &config(p, trees.clone(), challenger.clone()),
                &air,
                trace.clone(),
                &public,
            )
            .map(|proof| (proof, challenger.with(|inner| inner.clone())))
            .map_err(|error| ProveError::Backend(error.to_string()))
        };
        let (proof, challenger) = run(Some(translate::lambda(&run(None)?.0)))?;
        if !challenger.exhausted() {
            let public = public.iter().map(F::as_canonical_u32).collect();
            let messages = translate::to_messages(stark, proof, challenger.indices());
            return Ok(Messages { attempt, public, ..messages }.encode(stark));
        }
    }
    Err(ProveError::NoNonce)
}

/// Decodes the proof strictly and lets Plonky3's verifier decide.
pub(crate) fn verify(stark: &Stark, proof: &Proof) -> Result<(), Rejection> {
    let (p, (messages, _)) = (stark.parameters(), Messages::decode(stark, proof)?);
    let lambda = Some(lift::<F, EF>(&messages.lambda));
    let config = config(
        p,
        Trees::new(p.digest_bytes),
        Binding::new(stark.challenger(), messages.attempt, lambda),
    );
    let public: Vec<F> = messages.public.iter().copied().map(F::from_u32).collect();
    p3_uni_stark::verify(&config, &stark.air(), &translate::to_plonky3(stark, &messages), &public)
        .map_err(|error| Rejection::Check(error.to_string()))
}
