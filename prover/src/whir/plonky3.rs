//! Plonky3's WHIR under our transcript, hash and domain: parameters, prover and verifier.

use std::marker::PhantomData;

use p3_field::{ExtensionField, PrimeField32, TwoAdicField};
use p3_sumcheck::layout::PrefixProver;
use p3_sumcheck::{OpeningBatch, OpeningProtocol, PrescribedPointPcs, TableShape, TableSpec};
use p3_whir::{
    FoldingFactor, ProtocolParameters, SecurityAssumption, WhirConfig, WhirDomain, WhirProver,
    WhirShape,
};

use super::domain::BitReversed;
use super::{Oracle, Parameters, Schedule, Separators, Soundness, separators};
use crate::WorkloadError;
use crate::challenger::Challenger;
use crate::hash::{Hasher, Mmcs};

type Pcs<F, EF> = WhirProver<EF, F, BitReversed<F>, Mmcs<F>, Challenger<F>, PrefixProver<F, EF>>;

/// All that needs Plonky3's field types.
pub(crate) trait Whir: Sync {
    fn derive(&self, parameters: Parameters) -> Result<Schedule, WorkloadError>;
    fn separators(&self, schedule: &Schedule) -> Separators;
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
}
