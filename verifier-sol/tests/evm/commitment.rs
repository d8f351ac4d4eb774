//! One commitment, opened more than once: by a forger, and at many points.

use alloy_primitives::U256;
use alloy_sol_types::{SolCall, sol};
use extfield_prover::cheats::{self, Cheat, Place};
use extfield_prover::whir::{Statement, Witness};
use extfield_prover::{Proof, Prover, Rejection, Workload, verify};
use extfield_systems::calldata;

use crate::builds;
use crate::proofs::{accepted, assert_both_refuse, flipped, opened, refused};

sol! {
    function verifyMany(bytes32 commitment, bytes points, bytes32[] values, bytes proof);
}

pub fn forgeable() -> Workload {
    Workload::from_toml(include_str!("../workloads/forgeable.toml")).unwrap()
}

fn forge(workload: &Workload) -> cheats::Forgery {
    let forgery = cheats::equivocate(workload.whir().unwrap(), 0).unwrap();
    for rival in [&forgery.with_own_answers, &forgery.with_same_answers] {
        assert_eq!(opened(rival).commitment, opened(&forgery.first).commitment);
        assert_eq!(opened(rival).points, opened(&forgery.first).points);
        assert_ne!(opened(rival).values, opened(&forgery.first).values);
    }
    forgery
}

#[test]
fn a_forger_gets_one_value_from_a_commitment() {
    let workload = forgeable();
    assert!(workload.security().binding > 98.0);
    let forgery = forge(&workload);
    verify(&workload, &forgery.first).unwrap();
    assert_eq!(verify(&workload, &forgery.with_own_answers), Err(Rejection::Commitment));
    let rejection = verify(&workload, &forgery.with_same_answers).unwrap_err();
    assert!(matches!(&rejection, Rejection::Check(why) if why.contains("umcheck")), "{rejection}");
    for (build, verifier) in builds::verifiers(&workload) {
        let call = |proof| verifier.call(&calldata(proof));
        assert_eq!(call(&forgery.first), accepted(), "{build}");
        assert_eq!(call(&forgery.with_own_answers), refused("WrongCommitment"), "{build}");
        assert_eq!(call(&forgery.with_same_answers), refused("WrongClaim"), "{build}");
    }
}

fn witness(workload: &Workload, points: usize) -> Witness {
    let schedule = workload.whir().unwrap();
    let points = (0..points as u64).flat_map(|seed| Witness::random_point(schedule, seed));
    let evaluations = Witness::random_evaluations(schedule, 0);
    Witness::with_points(schedule, evaluations, &points.collect::<Vec<_>>()).unwrap()
}

fn open(workload: &Workload, points: usize) -> Proof {
    Prover::new().open(workload.whir().unwrap(), &witness(workload, points)).unwrap()
}

/// The call of `verifyMany`, whatever the number of values.
fn many(proof: &Proof, points: &[u8], values: &[[u8; 32]]) -> Vec<u8> {
    verifyManyCall {
        commitment: opened(proof).commitment.into(),
        points: points.to_vec().into(),
        values: values.iter().map(Into::into).collect(),
        proof: proof.bytes().to_vec().into(),
    }
    .abi_encode()
}

#[test]
fn one_proof_opens_from_one_point_up_to_the_limit() {
    for workload in builds::workloads() {
        let (verifiers, most) =
            (builds::verifiers(&workload), workload.whir().unwrap().max_claims());
        for points in [1, 2, most] {
            let proof = open(&workload, points);
            verify(&workload, &proof).unwrap();
            for (build, verifier) in &verifiers {
                let outcome = verifier.call(&many(
                    &proof,
                    &opened(&proof).points[..],
                    &opened(&proof).values[..],
                ));
                assert_eq!(outcome, accepted(), "{}, {points} points, {build}", workload.name());
            }
        }
    }
}

#[test]
fn every_point_and_value_matters_and_so_does_their_order() {
    let workload = &builds::workloads()[0];
    let proof = open(workload, 3);
    let (points, values, len) =
        (&opened(&proof).points[..], &opened(&proof).values[..], opened(&proof).points.len() / 3);
    let with = |name: &str, points: Vec<u8>, values: Vec<[u8; 32]>| {
        let statement = Statement { points, values, ..opened(&proof).clone() };
        (name.to_owned(), Proof::new(statement, proof.bytes().to_vec()))
    };
    let mut changed = vec![
        with("one less", points[..2 * len].into(), values[..2].into()),
        with("one more", [points, &points[..len]].concat(), [values, &values[..1]].concat()),
        with(
            "turned",
            [&points[len..], &points[..len]].concat(),
            [&values[1..], &values[..1]].concat(),
        ),
    ];
    for i in 0..3 {
        changed.push(with("point", flipped(points.to_vec(), i * len + 3), values.into()));
        for at in [3, 31] {
            let mut wrong = values.to_vec();
            wrong[i][at] ^= 1;
            changed.push(with("value", points.into(), wrong));
        }
    }
    assert_both_refuse(workload, changed);
}

#[test]
fn a_lie_in_the_last_of_many_claims_meets_its_own_check() {
    let workload = &builds::workloads()[0];
    let lies = [
        (Cheat::WrongValue, "WrongClaim"),
        (Cheat::NonCanonical(Place::Value), "NonCanonical"),
        (Cheat::NonCanonical(Place::Point), "NonCanonical"),
    ];
    for (cheat, error) in lies {
        let proof = cheats::open(workload.whir().unwrap(), &witness(workload, 4), cheat).unwrap();
        assert!(verify(workload, &proof).is_err(), "{cheat:?}");
        for (build, verifier) in builds::verifiers(workload) {
            assert_eq!(verifier.call(&calldata(&proof)), refused(error), "{cheat:?}, {build}");
        }
    }
}

#[test]
fn the_counts_and_the_encoding_of_many_points_are_strict() {
    let workload = &builds::workloads()[0];
    let proof = open(workload, 2);
    let (points, values) = (&opened(&proof).points[..], &opened(&proof).values[..]);
    let over = workload.whir().unwrap().max_claims() / 2 + 1;
    // The same arguments, with a word of zeros before the values.
    let clean = calldata(&proof);
    let at = 4 + 5 * 32 + points.len().next_multiple_of(32);
    let mut gap = [&clean[..at], &[0; 32], &clean[at..]].concat();
    for offset in [68..100, 100..132] {
        let moved = U256::from_be_slice(&gap[offset.clone()]) + U256::from(32);
        gap[offset].copy_from_slice(&moved.to_be_bytes_vec());
    }
    let cases = [
        (many(&proof, &[], &[]), "WrongValueCount"),
        (many(&proof, &points.repeat(over), &values.repeat(over)), "WrongValueCount"),
        (many(&proof, points, &values[..1]), "WrongPointLength"),
        (many(&proof, &points[..points.len() / 2], values), "WrongPointLength"),
        ([&clean[..], &[0]].concat(), "MalformedCalldata"),
        (gap, "MalformedCalldata"),
    ];
    for (build, verifier) in builds::verifiers(workload) {
        for (call, error) in &cases {
            assert_eq!(verifier.call(call), refused(error), "{build}");
        }
    }
}
