//! WHIR's figures against those of Plonky3, which sums the error terms without showing them.

use extfield_plonky3::Keccak;
use extfield_prover::Field;
use extfield_prover::whir::{Parameters, ProximityGap, Schedule, Soundness};
use p3_challenger::{HashChallenger, SerializingChallenger32};
use p3_dft::Radix2Dit;
use p3_field::extension::BinomialExtensionField;
use p3_keccak::Keccak256Hash;
use p3_koala_bear::KoalaBear as F;
use p3_sumcheck::layout::PrefixProver;
use p3_sumcheck::{OpeningBatch, OpeningProtocol, PrescribedPointPcs, TableShape, TableSpec};
use p3_whir::{FoldingFactor, ProtocolParameters, SecurityAssumption, WhirConfig, WhirProver};

type EF = BinomialExtensionField<F, 4>;
type Challenger = SerializingChallenger32<F, HashChallenger<u8, Keccak256Hash, 32>>;

/// Plonky3's overall figure, if it takes that many claims.
fn plonky3s(p: &Parameters, soundness_type: SecurityAssumption, claims: usize) -> Option<f64> {
    let protocol = ProtocolParameters {
        starting_log_inv_rate: p.log_inv_rates[0],
        round_log_inv_rates: p.log_inv_rates[1..].to_vec(),
        folding_factor: FoldingFactor::PerRound(p.folds.clone()),
        soundness_type,
        security_level: p.security_level,
        pow_bits: p.pow_bits,
    };
    let config = WhirConfig::<EF, F, Challenger>::new(p.variables, protocol).unwrap();
    let pcs = WhirProver::<_, _, _, _, _, PrefixProver<F, EF>>::new(
        config,
        Radix2Dit::<F>::default(),
        Keccak::new(20).mmcs::<F>(),
    );
    let requests = vec![OpeningBatch::new(vec![0], vec![]); claims];
    let table = TableSpec::new(TableShape::new(p.variables, 1), requests);
    Some(pcs.prescribed_security(&OpeningProtocol::new(vec![table]))?.error().bits())
}

#[test]
fn the_overall_figure_is_plonky3s_for_the_most_points_that_a_proof_opens() {
    let johnson = (Soundness::Johnson, SecurityAssumption::JohnsonBound);
    let capacity = (Soundness::Capacity, SecurityAssumption::CapacityBound);
    let mut limits = Vec::new();
    for ((soundness, assumption), level) in [(johnson, 112), (johnson, 70), (capacity, 96)] {
        let field = Field::from_name("koalabear-ext4").unwrap();
        let mut parameters = Parameters::new(field, 14, &[4, 3, 2], &[2, 4, 6]);
        (parameters.soundness, parameters.security_level) = (soundness, level);
        parameters.pow_bits = 24;
        let schedule = Schedule::new(parameters.clone()).unwrap();
        let (security, most) = (schedule.security(), schedule.max_claims());
        let bits = plonky3s(&parameters, assumption, most).unwrap();
        assert!((security.overall - bits).abs() < 1e-6, "{security}, not {bits}");
        assert!(security.overall < security.per_term, "{security}");
        assert!(most == 256 || plonky3s(&parameters, assumption, most + 1).is_none(), "{most}");
        limits.push(most);
    }
    assert!(limits.contains(&256) && limits.iter().any(|&most| most < 256), "{limits:?}");
}

#[test]
fn the_older_bounds_cost_what_their_formulas_say() {
    // One fold of 2^20 values at the rate 2^-13, with no work. Every other term is far stronger.
    let workload = crate::workload("koalabear-ext5", 7, &[1], &[13], |p| p.security_level = 108);
    let under = |gap| workload.whir().unwrap().overall_under(gap);
    let bad_2020 = (10.5_f64.powi(7) / 3.0).log2() + 2.0 * 20.0 + 1.5 * 13.0;
    assert!((under(ProximityGap::Of2020) - (154.0 - 1.0 - bad_2020)).abs() < 0.01);
    let bad_2025 = (2.0 * 10.5_f64.powi(5) / 3.0).log2() + 20.0 + 1.5 * 13.0;
    assert!((under(ProximityGap::Of2025) - (154.0 - 1.0 - bad_2025)).abs() < 0.01);
}
