//! The built-in AIRs compute Plonky3's Poseidon1, and leave no cell free.

use extfield_circuits::{hash_chain, payroll};
use extfield_prover::ProveError;
use extfield_prover::air::{Instance, Stark, check};
use p3_field::{PrimeCharacteristicRing, PrimeField32};
use p3_koala_bear::{KoalaBear as F, default_koalabear_poseidon1_16};
use p3_symmetric::Permutation;

fn hash(left: &[u32], right: &[u32]) -> Vec<u32> {
    let input: [F; 16] = std::array::from_fn(|i| F::from_u32([left, right][i / 8][i % 8]));
    let output = default_koalabear_poseidon1_16().permute(input);
    (0..8).map(|i| (output[i] + input[i]).as_canonical_u32()).collect()
}

fn chain() -> (Stark, Instance) {
    (Stark::new(hash_chain::constraints(), &[4], 40).unwrap(), hash_chain::example(4, 1))
}

fn payments() -> (Stark, Instance) {
    (
        Stark::new(payroll::constraints(), &[payroll::PAYMENTS, 256], 40).unwrap(),
        payroll::example(1),
    )
}

#[test]
fn the_public_values_are_those_of_plonky3s_permutation() {
    let (_, instance) = chain();
    let (start, end) = instance.public_values().split_at(8);
    assert_eq!((0..4).fold(start.to_vec(), |digest, _| hash(&digest, &[0; 8])), end);

    let (_, instance) = payments();
    let rows = || instance.traces()[0].chunks(instance.traces()[0].len() / payroll::PAYMENTS);
    let mut expected = rows().fold(vec![0; 8], |digest, row| hash(&digest, &row[8..16]));
    expected.push(rows().map(|row| row[14] + 256 * row[15]).sum());
    assert_eq!(instance.public_values(), expected);
}

#[test]
fn no_cell_and_no_public_value_can_change_alone() {
    for (stark, instance) in [chain(), payments()] {
        check(&stark, &instance).unwrap();
        let (public, traces) = (instance.public_values(), instance.traces());
        let tables = stark.constraints().widths().zip(stark.heights()).enumerate();
        for (table, ((_, width), height)) in tables {
            for cell in [0, height - 1].into_iter().flat_map(|row| row * width..(row + 1) * width) {
                let mut traces = traces.to_vec();
                traces[table][cell] ^= 1;
                assert!(
                    check(&stark, &Instance::new(public.to_vec(), traces)).is_err(),
                    "cell {cell}"
                );
            }
        }
        for index in 0..public.len() {
            let mut public = public.to_vec();
            public[index] ^= 1;
            assert!(
                check(&stark, &Instance::new(public, traces.to_vec())).is_err(),
                "public value {index}"
            );
        }
    }
}

#[test]
fn two_true_halves_do_not_make_a_chain() {
    let (stark, first) = chain();
    let second = hash_chain::example(4, 2);
    let half = first.traces()[0].len() / 2;
    let trace = [&first.traces()[0][..half], &second.traces()[0][half..]].concat();
    let public = [&first.public_values()[..8], &second.public_values()[8..]].concat();
    let verdict = check(&stark, &Instance::new(public, vec![trace]));
    assert!(matches!(verdict, Err(ProveError::Constraint { row: 1, .. })));
}
