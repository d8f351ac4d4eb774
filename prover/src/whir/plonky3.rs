//! Plonky3's WHIR under our transcript, hash and domain: parameters, prover and verifier.

use std::marker::PhantomData;
use std::time::Duration;

use p3_challenger::{CanObserve, FieldChallenger};
use p3_commit::MultilinearPcs;
use p3_field::{ExtensionField, PrimeField32, TwoAdicField};
use p3_matrix::dense::RowMajorMatrix;
use p3_multilinear_util::point::Point;
use p3_sumcheck::layout::{Layout, PrefixProver, Table};
use p3_sumcheck::{OpeningBatch, OpeningProtocol, PrescribedPointPcs, TableShape, TableSpec};
use p3_symmetric::MerkleCap;
use p3_whir::{
    FoldingFactor, ProtocolParameters, SecurityAssumption, WhirConfig, WhirConfigError, WhirDomain,
    WhirProver, WhirShape,
};

use super::domain::BitReversed;
use super::messages::Messages;
use super::{Oracle, Parameters, Schedule, Separators, Soundness, Witness, separators, translate};
use crate::challenger::{Challenger, Grinder};
use crate::field::{Element, lift};
use crate::hash::{Hasher, Mmcs};
use crate::{ProveError, Rejection, WorkloadError};

type Pcs<F, EF> = WhirProver<EF, F, BitReversed<F>, Mmcs<F>, Challenger<F>, PrefixProver<F, EF>>;

/// All that needs Plonky3's field types.
pub(crate) trait Whir: Sync {
    fn derive(&self, parameters: Parameters) -> Result<Schedule, WorkloadError>;
    fn separators(&self, schedule: &Schedule) -> Separators;
    /// Also returns the time spent on reordering rows.
    fn prove(
        &self,
        schedule: &Schedule,
        witness: &Witness,
        grinder: Grinder,
    ) -> Result<(Messages, Duration), ProveError>;
    fn verify(&self, schedule: &Schedule, messages: &Messages) -> Result<(), Rejection>;
}

pub(crate) struct Plonky3<F, EF>(pub PhantomData<(F, EF)>);

impl<F: PrimeField32 + TwoAdicField, EF: ExtensionField<F>> Plonky3<F, EF>
where
    BitReversed<F>: WhirDomain<F, EF>,
{
    fn pcs(parameters: &Parameters, domain: BitReversed<F>) -> Result<Pcs<F, EF>, WorkloadError> {
        let protocol = ProtocolParameters {
            starting_log_inv_rate: parameters.log_inv_rates[0],
            round_log_inv_rates: parameters.log_inv_rates[1..].to_vec(),
            folding_factor: FoldingFactor::PerRound(parameters.folds.clone()),
            soundness_type: match parameters.soundness {
                Soundness::Johnson => SecurityAssumption::JohnsonBound,
                Soundness::Capacity => SecurityAssumption::CapacityBound,
            },
            security_level: parameters.security_level,
            pow_bits: parameters.pow_bits,
        };
        let config = WhirConfig::new_with_domain(parameters.variables, protocol, &domain)
            .and_then(|config| {
                config.validate_initial_claims(1 + config.commitment_ood_samples())?;
                Ok(config)
            })
            .map_err(|error| WorkloadError::Schedule(error.to_string()))?;
        Ok(WhirProver::new(config, domain, Hasher::new(parameters.digest_bytes).mmcs()))
    }

    fn pcs_of(schedule: &Schedule, domain: BitReversed<F>) -> Pcs<F, EF> {
        Self::pcs(schedule.parameters(), domain).expect("the schedule came from these parameters")
    }
}

/// Plonky3 leaves the point out of the transcript, where a prover could choose it last.
fn bind_point<F: PrimeField32, EF: ExtensionField<F>>(
    challenger: &mut Challenger<F>,
    point: &[Element],
    attempt: u8,
) -> Point<EF> {
    let point: Vec<EF> = point.iter().map(|coordinate| lift(coordinate)).collect();
    challenger.observe_algebra_slice(&point);
    challenger.observe(F::from_u8(attempt));
    Point::new(point)
}

/// One polynomial, opened at one point.
fn opening(variables: usize) -> OpeningProtocol {
    let request = OpeningBatch::new(vec![0], vec![]);
    OpeningProtocol::new(vec![TableSpec::new(TableShape::new(variables, 1), vec![request])])
}

impl<F: PrimeField32 + TwoAdicField, EF: ExtensionField<F>> Whir for Plonky3<F, EF>
where
    BitReversed<F>: WhirDomain<F, EF>,
{
    fn derive(&self, parameters: Parameters) -> Result<Schedule, WorkloadError> {
        let pcs = Self::pcs(&parameters, BitReversed::default())?;
        let security = (pcs.prescribed_security(&opening(parameters.variables)))
            .ok_or_else(|| WorkloadError::Schedule("its soundness error has no bound".into()))?;

        // Plonky3's round t commits to oracle t + 1 and queries oracle t.
        let rounds = pcs.round_parameters();
        let last = pcs.final_round_config();
        let oracles = rounds.iter().chain([&last]).enumerate().map(|(t, queried)| {
            let committed = t.checked_sub(1).map(|before| &rounds[before]);
            Oracle {
                variables: queried.num_variables + queried.folding_factor,
                fold: queried.folding_factor,
                log_inv_rate: parameters.log_inv_rates[t],
                depth: queried.log_folded_domain_size,
                entry_degree: if t == 0 { 1 } else { EF::DIMENSION },
                ood_samples: committed.map_or(pcs.commitment_ood_samples(), |c| c.ood_samples),
                sumcheck_pow_bits: committed
                    .map_or(pcs.starting_folding_pow_bits(), |c| c.folding_pow_bits),
                query_pow_bits: queried.pow_bits,
                queries: queried.num_queries,
            }
        });
        Ok(Schedule {
            oracles: oracles.collect(),
            final_sumcheck_pow_bits: pcs.final_folding_pow_bits(),
            overall_security: security.error().bits(),
            parameters,
        })
    }

    fn separators(&self, schedule: &Schedule) -> Separators {
        let pcs = Self::pcs_of(schedule, BitReversed::default());
        separators::record::<F, EF>(schedule, &WhirShape::new(&pcs, 1))
    }

    fn prove(
        &self,
        schedule: &Schedule,
        witness: &Witness,
        grinder: Grinder,
    ) -> Result<(Messages, Duration), ProveError> {
        let domain = BitReversed::default();
        let pcs = Self::pcs_of(schedule, domain.clone());
        let failed = |error: WhirConfigError| ProveError::Backend(error.to_string());
        for attempt in 0..=u8::MAX {
            let values: Vec<_> =
                witness.polynomial.values().iter().map(|&v| F::from_u32(v)).collect();
            let table = Table::new(RowMajorMatrix::new(values, 1 << schedule.variables()));
            let stacked =
                PrefixProver::<F, EF>::new_witness(vec![table], schedule.oracles()[0].fold);
            let mut challenger = Challenger::grinding(schedule.digest_bytes(), grinder.clone());
            let (root, data) = pcs.commit(stacked, &mut challenger).map_err(failed)?;
            let points = [bind_point(&mut challenger, &witness.point, attempt)];
            let protocol = opening(schedule.variables());
            let proof = pcs.open_at(data, &protocol, &points, &mut challenger).map_err(failed)?;
            if !challenger.exhausted() {
                let mut messages =
                    translate::to_messages(schedule, root[0], proof, challenger.indices());
                (messages.point, messages.attempt) = (witness.point.clone(), attempt);
                return Ok((messages, domain.reordering()));
            }
        }
        Err(ProveError::NoNonce)
    }

    fn verify(&self, schedule: &Schedule, messages: &Messages) -> Result<(), Rejection> {
        let pcs = Self::pcs_of(schedule, BitReversed::default());
        let mut challenger = Challenger::new(schedule.digest_bytes());
        let root = MerkleCap::new(vec![messages.oracles[0].root]);
        pcs.observe_commitment(&root, &mut challenger);
        let points = [bind_point(&mut challenger, &messages.point, messages.attempt)];
        // The value that Plonky3 checks is the caller's: `to_plonky3` puts it into the proof.
        let proof = translate::to_plonky3(schedule, messages);
        pcs.verify_at(&root, &proof, &opening(schedule.variables()), &points, &mut challenger)
            .map(drop)
            .map_err(|error| Rejection::Check(error.to_string()))
    }
}
