//! Committing once, and opening many times.

use extfield_prover::whir::{Schedule, Witness};
use extfield_prover::{Backend, ProofVersion, Prover, Rejection, prove, verify, verify_exact};

use crate::{format_1, small, tight, workload};

fn entries(schedule: &Schedule, data: &[u32], indices: &[usize]) -> Witness {
    let points = indices.iter().flat_map(|&index| Witness::index_point(schedule, index).unwrap());
    Witness::with_points(schedule, data.to_vec(), &points.collect::<Vec<_>>()).unwrap()
}

#[test]
fn every_later_proof_has_the_commitment() {
    for workload in [small(), tight(), format_1(&small())] {
        let schedule = workload.whir().unwrap();
        let data = Witness::random_evaluations(schedule, 4);
        let commitment = Prover::new().commit(schedule, data.clone()).unwrap();
        for index in [0, 77] {
            let proof = Prover::new().open(schedule, &entries(schedule, &data, &[index])).unwrap();
            assert_eq!(proof.commitment(), commitment);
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
        let opened: Vec<_> = proof.values().iter().map(|value| value[..4].to_vec()).collect();
        assert_eq!(opened, indices.map(|index| data[index].to_be_bytes()));
        let reference = Prover::new().backend(Backend::Reference).open(schedule, &witness);
        assert_eq!(reference.unwrap(), proof);
    }
}

#[test]
fn the_points_of_one_proof_are_limited() {
    for (workload, most) in [(small(), 256), (format_1(&small()), 1)] {
        let schedule = workload.whir().unwrap();
        let witness =
            |points: usize| Witness::with_points(schedule, vec![0; 4096], &vec![0; 60 * points]);
        assert!(witness(most).is_ok() && witness(0).is_err());
        assert!(witness(most + 1).unwrap_err().to_string().contains(&format!("at most {most}")));
    }
    let fault = Witness::index_point(small().whir().unwrap(), 4096).unwrap_err();
    assert!(fault.to_string().contains("the last is 4095"));
}

#[test]
fn format_1_is_checked_unless_the_caller_is_exact() {
    let proof = prove(&format_1(&small()), 0).unwrap();
    assert_eq!(proof.version(), Some(ProofVersion::V1));
    assert_eq!(verify(&small(), &proof), Ok(()));
    assert_eq!(verify_exact(&small(), &proof), Err(Rejection::Version(1)));
    let pinned = small().with_proof_version(ProofVersion::V2).unwrap();
    assert_eq!(verify(&pinned, &proof), Err(Rejection::Version(1)));
    assert!(small().caution().is_none() && small().in_version_of(&proof).caution().is_some());
}
