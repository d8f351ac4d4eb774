//! Committing once, and opening many times.

use extfield_prover::whir::{Schedule, Witness};
use extfield_prover::{Backend, Prover, verify};

use crate::{small, statement, tight, workload};

fn entries(schedule: &Schedule, data: &[u32], indices: &[usize]) -> Witness {
    let points = indices.iter().flat_map(|&index| Witness::index_point(schedule, index).unwrap());
    Witness::with_points(schedule, data.to_vec(), &points.collect::<Vec<_>>()).unwrap()
}

#[test]
fn every_later_proof_has_the_commitment() {
    for workload in [small(), tight()] {
        let schedule = workload.whir().unwrap();
        let data = Witness::random_evaluations(schedule, 4);
        let commitment = Prover::new().commit(schedule, data.clone()).unwrap();
        for index in [0, 77] {
            let proof = Prover::new().open(schedule, &entries(schedule, &data, &[index])).unwrap();
            assert_eq!(statement(&proof).commitment, commitment);
        }
    }
}

#[test]
fn the_commitment_depends_on_parameters_that_leave_the_tree_alone() {
    let commitments = [(100, 8), (99, 7)].map(|level| {
        let workload =
            workload("koalabear-ext5", 10, &[4], &[4], |p| (p.security_level, p.pow_bits) = level);
        Prover::new().commit(workload.whir().unwrap(), vec![0; 1 << 10]).unwrap()
    });
    assert_ne!(commitments[0], commitments[1]);
}

#[test]
fn many_entries_open_in_one_proof_that_is_plonky3s() {
    for workload in [small(), tight()] {
        let schedule = workload.whir().unwrap();
        let (data, indices) = (Witness::random_evaluations(schedule, 1), [1023, 0, 600, 0, 5]);
        let witness = entries(schedule, &data, &indices);
        let proof = Prover::new().open(schedule, &witness).unwrap();
        verify(&workload, &proof).unwrap();
        let opened: Vec<_> =
            statement(&proof).values.iter().map(|value| value[..4].to_vec()).collect();
        assert_eq!(opened, indices.map(|index| data[index].to_be_bytes()));
        let reference = Prover::new().backend(Backend::Reference).open(schedule, &witness);
        assert_eq!(reference.unwrap(), proof);
    }
}

#[test]
fn the_points_of_one_proof_are_limited() {
    let workload = small();
    let schedule = workload.whir().unwrap();
    let witness =
        |points: usize| Witness::with_points(schedule, vec![0; 4096], &vec![0; 60 * points]);
    assert!(witness(256).is_ok() && witness(0).is_err());
    assert!(witness(257).unwrap_err().to_string().contains("at most 256"));
    let fault = Witness::index_point(small().whir().unwrap(), 4096).unwrap_err();
    assert!(fault.to_string().contains("the last is 4095"));
}
