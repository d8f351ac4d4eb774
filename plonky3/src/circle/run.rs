//! Plonky3's Circle STARK under our transcript and hash: its prover and its verifier.

use extfield_protocol::circle::fixed::{EF, F};
use extfield_protocol::circle::messages::Messages;
use extfield_protocol::circle::{Stark, Trace};
use extfield_protocol::field::lift;
use extfield_protocol::{Proof, ProveError, Rejection};
use p3_field::PrimeCharacteristicRing;
use p3_matrix::dense::RowMajorMatrix;

use super::challenger::{Binding, challenger};
use super::config::config;
use super::translate;
use super::trees::{Progress, Trees};
use crate::challenger::Grinder;

/// The reference proof of a trace.
///
/// Plonky3 reveals λ only in a finished proof, so it proves twice: once to find λ, and once with
/// λ in the transcript. Both runs are the same up to that place.
pub fn prove(
    stark: &Stark,
    trace: &Trace,
    grinder: Grinder,
    progress: Progress,
) -> Result<Proof, ProveError> {
    let trees = Trees { digest_bytes: stark.parameters().digest_bytes, progress };
    for attempt in 0..=u8::MAX {
        let run = |lambda| run(stark, trace, (&grinder, &trees), attempt, lambda);
        if let (messages, false) = run(Some(lift::<F, EF>(&run(None)?.0.lambda)))? {
            return Ok(messages.encode(stark));
        }
    }
    Err(ProveError::NoNonce)
}

/// Plonky3's proof in a single run, for timing. It takes λ and the attempt from `ours`.
pub fn prove_again(
    stark: &Stark,
    trace: &Trace,
    grinder: Grinder,
    ours: &Proof,
) -> Result<Proof, ProveError> {
    let (ours, _) =
        Messages::decode(stark, ours).map_err(|fault| ProveError::Input(fault.to_string()))?;
    let (trees, lambda) =
        (Trees::new(stark.parameters().digest_bytes), lift::<F, EF>(&ours.lambda));
    Ok(run(stark, trace, (&grinder, &trees), ours.attempt, Some(lambda))?.0.encode(stark))
}

/// One run of Plonky3's prover, and whether some proof of work had no nonce.
fn run(
    stark: &Stark,
    trace: &Trace,
    (grinder, trees): (&Grinder, &Trees),
    attempt: u8,
    lambda: Option<EF>,
) -> Result<(Messages, bool), ProveError> {
    let p = stark.parameters();
    let values = |values: &[u32]| values.iter().copied().map(F::new).collect::<Vec<_>>();
    let challenger = Binding::new(challenger(stark).grinding(grinder.clone()), attempt, lambda);
    let config = config(p, trees.clone(), challenger.clone());
    let rows = RowMajorMatrix::new(values(&trace.values), p.columns);
    let proof = p3_uni_stark::prove(&config, &stark.air(), rows, &values(&trace.public))
        .map_err(|error| ProveError::Backend(error.to_string()))?;
    Ok(challenger.with(|inner| {
        let messages = translate::to_messages(stark, proof, inner.indices());
        (Messages { attempt, public: trace.public.clone(), ..messages }, inner.exhausted())
    }))
}

/// Decodes a proof strictly, and lets Plonky3's verifier decide.
pub fn verify(stark: &Stark, proof: &Proof) -> Result<(), Rejection> {
    let (p, (messages, _)) = (stark.parameters(), Messages::decode(stark, proof)?);
    let lambda = Some(lift::<F, EF>(&messages.lambda));
    let challenger = Binding::new(challenger(stark), messages.attempt, lambda);
    let config = config(p, Trees::new(p.digest_bytes), challenger);
    let public: Vec<F> = messages.public.iter().copied().map(F::from_u32).collect();
    p3_uni_stark::verify(&config, &stark.air(), &translate::to_plonky3(stark, &messages), &public)
        .map_err(|error| Rejection::Check(error.to_string()))
}
