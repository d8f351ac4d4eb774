//! Plonky3's Circle STARK under our transcript and hash: its prover and its verifier.

use std::sync::Arc;

use p3_circle::CirclePcs;
use p3_commit::ExtensionMmcs;
use p3_field::PrimeCharacteristicRing;
use p3_fri::FriParameters;
use p3_matrix::dense::RowMajorMatrix;
use p3_uni_stark::StarkConfig;

use super::challenger::Binding;
use super::stages::Trace;
use super::trees::{Trees, permutations};
use super::{DEGREE, EF, F, Messages, PRIME, Parameters, QUOTIENT_COLUMNS, Stark, translate};
use crate::field::lift;
use crate::progress::Meter;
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

/// Proves a trace.
///
/// Plonky3 reveals λ only in a finished proof, so it proves twice: once to find λ, and once with
/// λ in the transcript. Both runs are the same up to that place.
pub(super) fn prove(prover: &Prover, stark: &Stark, trace: &Trace) -> Result<Proof, ProveError> {
    let p = stark.parameters();
    let rehearsed = [p.ood_pow_bits, p.batch_pow_bits].into_iter().filter(|&bits| bits > 0);
    let tries: u64 = rehearsed.chain(stark.grinds()).map(|bits| 1 << bits).sum();
    let meter = prover.meter(2 * stark.tree_permutations() + tries);
    for attempt in 0..=u8::MAX {
        meter.rewind(0);
        let run = |lambda| run((prover, &meter), stark, trace, attempt, lambda);
        if let (messages, false) = run(Some(lift::<F, EF>(&run(None)?.0.lambda)))? {
            return Ok(messages.encode(stark));
        }
    }
    Err(ProveError::NoNonce)
}

/// One run of Plonky3's prover, and whether some proof of work had no nonce.
fn run(
    (prover, meter): (&Prover, &Arc<Meter>),
    stark: &Stark,
    trace: &Trace,
    attempt: u8,
    lambda: Option<EF>,
) -> Result<(Messages, bool), ProveError> {
    let p = stark.parameters();
    let values = |values: &[u32]| values.iter().copied().map(F::new).collect::<Vec<_>>();
    let challenger = stark.challenger().grinding(prover.grinder(PRIME, meter.clone()));
    let challenger = Binding::new(challenger, attempt, lambda);
    let trees = Trees { digest_bytes: p.digest_bytes, meter: meter.clone() };
    let (config, rows) = (
        config(p, trees, challenger.clone()),
        RowMajorMatrix::new(values(&trace.values), p.columns),
    );
    let proof = p3_uni_stark::prove(&config, &stark.air(), rows, &values(&trace.public))
        .map_err(|error| ProveError::Backend(error.to_string()))?;
    Ok(challenger.with(|inner| {
        let messages = translate::to_messages(stark, proof, inner.indices());
        (Messages { attempt, public: trace.public.clone(), ..messages }, inner.exhausted())
    }))
}

impl Stark {
    /// Plonky3's proof in a single run, for timing. It takes λ and the attempt from `ours`.
    #[doc(hidden)]
    pub fn prove_again(&self, trace: &Trace, ours: &Proof) -> Result<Proof, ProveError> {
        let decoded = Messages::decode(self, ours);
        let (ours, _) = decoded.map_err(|fault| ProveError::Input(fault.to_string()))?;
        let (prover, lambda) = (Prover::new(), Some(lift::<F, EF>(&ours.lambda)));
        Ok(run((&prover, &prover.meter(0)), self, trace, ours.attempt, lambda)?.0.encode(self))
    }

    /// The Keccak permutations in all trees. The layers have as many rows as the trace.
    pub(super) fn tree_permutations(&self) -> u64 {
        let widths = [self.parameters().columns, QUOTIENT_COLUMNS, 2 * DEGREE];
        widths.into_iter().map(|width| permutations(1 << self.depth(), width)).sum()
    }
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
