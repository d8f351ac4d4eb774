//! Plonky3's WHIR under our transcript, hash and domain: parameters, prover and verifier.

use std::marker::PhantomData;
use std::time::Duration;

use p3_commit::MultilinearPcs;
use p3_field::{ExtensionField, PrimeField32, TwoAdicField};
use p3_matrix::dense::RowMajorMatrix;
use p3_multilinear_util::point::Point;
use p3_sumcheck::layout::{Layout, PrefixProver, Table};
use p3_sumcheck::{OpeningBatch, OpeningProtocol, PrescribedPointPcs, TableShape, TableSpec};
use p3_symmetric::MerkleCap;
use p3_whir::{
    FoldingFactor, ProtocolParameters, WhirConfig, WhirConfigError, WhirDomain, WhirProver,
    WhirShape,
};

use super::domain::BitReversed;
use super::messages::Messages;
use super::separators::{self, Recording};
use super::trees::Trees;
use super::{Oracle, Parameters, Schedule, Witness, translate};
use crate::challenger::{Challenger, Grinder};
use crate::field::{Element, lift};
use crate::{ProofVersion, ProveError, Rejection, WorkloadError};

type Config<F, EF> = WhirConfig<EF, F, Challenger<F>>;
type Pcs<F, EF> = WhirProver<EF, F, BitReversed<F>, Trees<F>, Challenger<F>, PrefixProver<F, EF>>;

/// All that needs Plonky3's field types.
pub(crate) trait Whir: Sync {
    fn derive(&self, parameters: Parameters) -> Result<Schedule, WorkloadError>;
    fn separators(&self, schedule: &Schedule, claims: usize) -> Recording;
    /// Also returns the time spent on reordering rows.
    fn prove(
        &self,
        schedule: &Schedule,
        witness: &Witness,
        grinder: Grinder,
    ) -> Result<(Messages, Duration), ProveError>;
    fn verify(&self, schedule: &Schedule, messages: Messages) -> Result<(), Rejection>;
}

pub(crate) struct Plonky3<F, EF>(pub PhantomData<(F, EF)>);

impl<F: PrimeField32 + TwoAdicField, EF: ExtensionField<F>> Plonky3<F, EF>
where
    BitReversed<F>: WhirDomain<F, EF>,
{
    fn config(parameters: &Parameters) -> Result<Config<F, EF>, WorkloadError> {
        let protocol = ProtocolParameters {
            starting_log_inv_rate: parameters.log_inv_rates[0],
            round_log_inv_rates: parameters.log_inv_rates[1..].to_vec(),
            folding_factor: FoldingFactor::PerRound(parameters.folds.clone()),
            soundness_type: parameters.soundness.assumption(),
            security_level: parameters.security_level,
            pow_bits: parameters.pow_bits,
        };
        WhirConfig::new_with_domain(parameters.variables, protocol, &BitReversed::default())
            .and_then(|config| {
                config.validate_initial_claims(1 + config.commitment_ood_samples())?;
                Ok(config)
            })
            .map_err(|error| WorkloadError::Schedule(error.to_string()))
    }

    /// For one run: its trees count their turns.
    fn pcs(schedule: &Schedule, domain: BitReversed<F>) -> Pcs<F, EF> {
        let config = Self::config(schedule.parameters()).expect("the schedule came from these");
        WhirProver::new(config, domain, Trees::new(schedule))
    }

    /// A verifier's challenger, and the bytes that its caller observes after the root.
    /// Plonky3 leaves the points out of the transcript, where a prover could choose them last.
    fn challenger(
        &self,
        schedule: &Schedule,
        attempt: u8,
        points: &[Element],
        nonces: Vec<u64>,
    ) -> (Challenger<F>, Vec<u8>) {
        let [early, late] = schedule.statement(attempt, points);
        let cues =
            self.separators(schedule, points.len() / schedule.variables()).cues(schedule, &late);
        let challenger = Challenger::new(schedule.proof_version(), schedule.digest_bytes(), cues);
        match schedule.has_wide_nonces() {
            true => (challenger.with_wide_nonces(nonces), early),
            false => (challenger, early),
        }
    }

    fn points(schedule: &Schedule, coordinates: &[Element]) -> Vec<Point<EF>> {
        let point = |point: &[Element]| Point::new(point.iter().map(|c| lift(c)).collect());
        coordinates.chunks(schedule.variables()).map(point).collect()
    }
}

/// One polynomial, opened at some points.
fn opening(variables: usize, claims: usize) -> OpeningProtocol {
    let requests = vec![OpeningBatch::new(vec![0], vec![]); claims];
    OpeningProtocol::new(vec![TableSpec::new(TableShape::new(variables, 1), requests)])
}

impl<F: PrimeField32 + TwoAdicField, EF: ExtensionField<F>> Whir for Plonky3<F, EF>
where
    BitReversed<F>: WhirDomain<F, EF>,
{
    fn derive(&self, parameters: Parameters) -> Result<Schedule, WorkloadError> {
        let config = Self::config(&parameters)?;

        // Plonky3's round t commits to oracle t + 1 and queries oracle t.
        let rounds = config.round_parameters();
        let last = config.final_round_config();
        let oracles = rounds.iter().chain([&last]).enumerate().map(|(t, queried)| {
            let committed = t.checked_sub(1).map(|before| &rounds[before]);
            Oracle {
                variables: queried.num_variables + queried.folding_factor,
                fold: queried.folding_factor,
                log_inv_rate: parameters.log_inv_rates[t],
                depth: queried.log_folded_domain_size,
                entry_degree: if t == 0 { 1 } else { EF::DIMENSION },
                ood_samples: committed.map_or(config.commitment_ood_samples(), |c| c.ood_samples),
                sumcheck_pow_bits: committed
                    .map_or(config.starting_folding_pow_bits(), |c| c.folding_pow_bits),
                query_pow_bits: queried.pow_bits,
                queries: queried.num_queries,
            }
        });
        Ok(Schedule {
            oracles: oracles.collect(),
            final_sumcheck_pow_bits: config.final_folding_pow_bits(),
            version: ProofVersion::V2,
            parameters,
        })
    }

    fn separators(&self, schedule: &Schedule, claims: usize) -> Recording {
        let pcs = Self::pcs(schedule, BitReversed::default());
        separators::record::<F, EF>(schedule, &WhirShape::new(&pcs, claims), claims)
    }

    fn prove(
        &self,
        schedule: &Schedule,
        witness: &Witness,
        grinder: Grinder,
    ) -> Result<(Messages, Duration), ProveError> {
        let domain = BitReversed::default();
        let points = Self::points(schedule, &witness.points);
        let protocol = opening(schedule.variables(), points.len());
        let failed = |error: WhirConfigError| ProveError::Backend(error.to_string());
        for attempt in 0..=u8::MAX {
            let values: Vec<_> =
                witness.polynomial.values().iter().map(|&v| F::from_u32(v)).collect();
            let table = Table::new(RowMajorMatrix::new(values, 1 << schedule.variables()));
            let stacked =
                PrefixProver::<F, EF>::new_witness(vec![table], schedule.oracles()[0].fold);
            let (challenger, early) =
                self.challenger(schedule, attempt, &witness.points, Vec::new());
            let mut challenger = challenger.grinding(grinder.clone());
            let pcs = Self::pcs(schedule, domain.clone());
            let (root, data) = pcs.commit(stacked, &mut challenger).map_err(failed)?;
            challenger.observe_bytes(&early);
            let proof = pcs.open_at(data, &protocol, &points, &mut challenger).map_err(failed)?;
            if !challenger.exhausted() {
                let mut messages = Messages {
                    commitment: challenger.flushed().unwrap_or(root[0]),
                    points: witness.points.clone(),
                    attempt,
                    ..translate::to_messages(schedule, root[0], proof, challenger.indices())
                };
                (messages.nonces_mut().zip(challenger.wide_nonces()))
                    .for_each(|(nonce, whole)| *nonce = whole);
                return Ok((messages, domain.reordering()));
            }
        }
        Err(ProveError::NoNonce)
    }

    fn verify(&self, schedule: &Schedule, mut messages: Messages) -> Result<(), Rejection> {
        let pcs = Self::pcs(schedule, BitReversed::default());
        let nonces = messages.nonces_mut().map(|nonce| *nonce).collect();
        let (mut challenger, early) =
            self.challenger(schedule, messages.attempt, &messages.points, nonces);
        let root = MerkleCap::new(vec![messages.oracles[0].root]);
        pcs.observe_commitment(&root, &mut challenger);
        challenger.observe_bytes(&early);
        let points = Self::points(schedule, &messages.points);
        // The values that Plonky3 checks are the caller's: `to_plonky3` puts them into the proof.
        let proof = translate::to_plonky3(schedule, &messages);
        let protocol = opening(schedule.variables(), points.len());
        pcs.verify_at(&root, &proof, &protocol, &points, &mut challenger)
            .map(drop)
            .map_err(|error| Rejection::Check(error.to_string()))
    }
}
