//! The compiled constraints of random AIRs, against Plonky3's evaluation of the same `Air`.

use alloy_primitives::U256;
use alloy_sol_types::{SolCall, sol};
use extfield_precompiles::PrecompileSet;
use extfield_prover::Workload;
use extfield_prover::air::{Constraints, Stark};
use extfield_solc::Sources;
use extfield_systems::verifier_sources;
use extfield_verifier_sol::air_program;
use p3_air::BaseAir;
use p3_baby_bear::BabyBear;
use p3_field::extension::{BinomialExtensionField, QuinticTrinomialExtensionField};
use p3_field::{ExtensionField, PrimeField32};
use p3_koala_bear::KoalaBear;
use p3_multi_stark::folder::MultilinearFolder;
use p3_multi_stark::selectors::BoundaryEvals;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::builds;
use crate::chain::Contract;
use crate::random::Sample;

sol! {
    function run(uint256[] slots, bytes program) returns (uint256[]);
}

const WIDEST: &str = include_str!("../../bounds/workloads/air-widest.json");
const SEEDS: u64 = 60;

fn sets() -> [(&'static str, PrecompileSet); 2] {
    [("software", PrecompileSet::none()), ("minimal", PrecompileSet::minimal())]
}

/// The machine of an AIR with a matrix of the greatest width.
fn sources(field: &str, set: &PrecompileSet) -> Sources {
    let file = WIDEST.replace("babybear", field);
    let stark = Stark::new(Constraints::decode(file.as_bytes()).unwrap(), &[4], 24).unwrap();
    let verifier = verifier_sources(&Workload::new("widest", stark).unwrap(), set).unwrap();
    verifier
        .with_file("Programs.sol", include_str!("../Programs.sol"))
        .with_contract("Programs.sol", "Programs")
}

pub fn wanted() -> Vec<(String, Sources)> {
    let both = |field| {
        sets().map(|(name, set)| (format!("programs-{field}.{name}"), sources(field, &set)))
    };
    ["koalabear", "babybear"].into_iter().flat_map(both).collect()
}

/// The multilinear extension of a column, by its definition.
fn extend<F: PrimeField32, EF: ExtensionField<F>>(column: impl Fn(usize) -> F, point: &[EF]) -> EF {
    let weight = |row: usize| {
        let factor = |(bit, &x): (usize, &EF)| if row >> bit & 1 == 1 { x } else { EF::ONE - x };
        point.iter().rev().enumerate().map(factor).product::<EF>()
    };
    (0..1 << point.len()).map(|row| weight(row) * column(row)).sum()
}

fn compare<F: PrimeField32, EF: ExtensionField<F>>(field: &str) {
    let machines = sets().map(|(name, set)| {
        (name, Contract::deploy(&builds::artifact(&sources(field, &set)), &set))
    });
    let word = |element: &EF| {
        let coefficients = element.as_basis_coefficients_slice().iter().enumerate();
        coefficients
            .map(|(i, c): (_, &F)| U256::from(c.as_canonical_u32()) << (224 - 32 * i))
            .sum::<U256>()
    };
    for seed in 0..SEEDS {
        let (rounds, rng) = (1 + seed as usize % 7, &mut ChaCha8Rng::seed_from_u64(seed));
        let (Sample { stark, instance, .. }, airs) = Sample::new::<F>(seed, &[1 << rounds], false);
        let (air, slab) = (&airs[0], &stark.main().slabs[0]);
        // Every fourth run has only the largest coefficients.
        let mut coefficient =
            |_| if seed % 4 == 0 { F::NEG_ONE } else { F::from_u32(rng.random()) };
        let [batching, tau, r, values] = [2, rounds, rounds, slab.values()].map(|len| {
            Vec::from_iter((0..len).map(|_| EF::from_basis_coefficients_fn(&mut coefficient)))
        });
        let public = Vec::from_iter(instance.public_values().iter().copied().map(F::from_u32));

        let mut next = vec![EF::ZERO; air.width()];
        slab.next
            .iter()
            .zip(&values[slab.width..])
            .for_each(|(&column, &value)| next[column] = value);
        let at_r = |columns: &[Vec<F>], shift: usize| -> Vec<EF> {
            let cell = |column: &Vec<F>, row: usize| {
                column[(row + shift).min(air.height - 1) % column.len()]
            };
            columns.iter().map(|column| extend(|row| cell(column, row), &r)).collect()
        };
        let fixed =
            [at_r(&air.preprocessed, 0), at_r(&air.preprocessed, 1), at_r(&air.periodic, 0)];
        let batch = MultilinearFolder::new(
            &values[..slab.width],
            &next,
            BoundaryEvals::at(&r),
            &public,
            batching[0],
        )
        .with_preprocessed(&fixed[0], &fixed[1])
        .with_periodic(&fixed[2])
        .eval_air(air);
        let rows: EF =
            tau.iter().zip(&r).map(|(&a, &b)| a * b + (EF::ONE - a) * (EF::ONE - b)).product();

        let (program, slots) = air_program(&stark).unwrap();
        let known = [F::ONE].into_iter().chain(public).map(EF::from).collect();
        let mut words: Vec<_> =
            [known, batching, tau, r, values].concat().iter().map(word).collect();
        words.resize(slots, word(&EF::TWO));
        let call = runCall { slots: words, program: program.into() }.abi_encode();
        for (name, machine) in &machines {
            let ends = runCall::abi_decode_returns(&machine.call(&call).unwrap()).unwrap();
            assert_eq!(ends[0], word(&(rows * batch)), "{field}, {name}, seed {seed}");
        }
    }
}

#[test]
fn koalabear_programs_give_plonky3s_value() {
    compare::<KoalaBear, QuinticTrinomialExtensionField<KoalaBear>>("koalabear");
}

#[test]
fn babybear_programs_give_plonky3s_value() {
    compare::<BabyBear, BinomialExtensionField<BabyBear, 5>>("babybear");
}

/// One call of `POLY_EVAL` takes 1,024 coefficients.
#[test]
fn more_constraints_than_one_call_takes_are_batched_in_pieces() {
    let mut file: serde_json::Value = serde_json::from_str(WIDEST).unwrap();
    let count = 2500_u64;
    file["tables"][0]["constraints"] = (0..count).map(|i| 2 + 3 * (i % 7)).collect();
    let stark = Stark::new(Constraints::decode(file.to_string().as_bytes()).unwrap(), &[4], 24);
    let (program, slots) = air_program(&stark.unwrap()).unwrap();

    // α is 3, β, τ and r are 1, and column i has i + 1.
    let inputs = [1, 3, 1, 1, 1, 1, 1].into_iter().chain(1..).take(slots);
    let slots = inputs.map(|value: u32| U256::from(value) << 224).collect();
    let call = runCall { slots, program: program.into() }.abi_encode();
    let expected =
        (0..count).fold(0, |sum, i| (3 * sum + i % 7 + 1) % u64::from(BabyBear::ORDER_U32));
    for (_, set) in sets() {
        let machine = Contract::deploy(&builds::artifact(&sources("babybear", &set)), &set);
        let ends = runCall::abi_decode_returns(&machine.call(&call).unwrap()).unwrap();
        assert_eq!(ends[0], U256::from(expected) << 224);
    }
}
