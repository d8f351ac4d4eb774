//! The Circle STARK verifier against Plonky3's, on fresh proofs of small traces.

use extfield_precompiles::{Operation, PrecompileSet};
use extfield_prover::circle::Statement;
use extfield_prover::circle::cheats::{self, Cheat, Place};
use extfield_prover::{Proof, Workload, prove, regions, verify};
use extfield_solc::Sources;
use extfield_systems::{calldata, verifier_sources};

use crate::builds;
use crate::chain::Contract;
use crate::proofs::{accepted, assert_both_refuse, ends, flipped};

pub fn workloads() -> Vec<Workload> {
    [include_str!("../workloads/circle-ground.toml"), include_str!("../workloads/circle-tiny.toml")]
        .map(|text| Workload::from_toml(text).unwrap())
        .into()
}

/// Sets that take the kernels which neither all operations nor none do.
fn partial_sets() -> [(&'static str, PrecompileSet); 2] {
    let all = PrecompileSet::all();
    [
        ("no-mat-vec", all.clone().without(Operation::MatVec)),
        ("mat-vec", PrecompileSet::none().with(Operation::MatVec, &all)),
    ]
}

pub fn partial_builds() -> Vec<(String, Sources)> {
    let workload = &workloads()[0];
    let build = |(name, set)| {
        (format!("{}.{name}", workload.name()), verifier_sources(workload, &set).unwrap())
    };
    partial_sets().map(build).into()
}

#[test]
fn accepts_what_plonky3_proves_and_accepts() {
    for workload in workloads() {
        let (verifiers, p) =
            (builds::verifiers(&workload), workload.circle().unwrap().parameters());
        let mut repeats = 0;
        for seed in 0..24 {
            let proof = prove(&workload, seed).unwrap();
            verify(&workload, &proof).unwrap();
            for (build, verifier) in &verifiers {
                assert_eq!(
                    verifier.call(&calldata(&proof)),
                    accepted(),
                    "{}, {build}, seed {seed}",
                    workload.name()
                );
            }
            let regions = regions(&workload, &proof).unwrap();
            let (_, rows) = regions.iter().find(|(name, _)| name == "trace rows").unwrap();
            repeats += usize::from(rows.len() < 4 * p.columns * p.queries);
        }
        assert!(repeats > 0 || p.log_rows > 2, "no proof has a repeated query");
    }
}

#[test]
fn both_refuse_a_change_in_each_region_and_public_value() {
    for workload in workloads() {
        let proof = prove(&workload, 1).unwrap();
        let Statement { trace_root: commitment, inputs, outputs } =
            proof.statement_as::<Statement>().unwrap().clone();
        let parts = |commitment, inputs, outputs| {
            Proof::new(
                Statement { trace_root: commitment, inputs, outputs },
                proof.bytes().to_vec(),
            )
        };

        let mut changed = Vec::new();
        for (name, range) in regions(&workload, &proof).unwrap() {
            for at in ends(range) {
                changed.push((name.clone(), proof.with_bytes(flipped(proof.bytes().to_vec(), at))));
            }
        }
        for at in 0..32 {
            changed.push((
                "commitment".into(),
                parts(flipped(commitment, at), inputs.clone(), outputs),
            ));
            changed.push((
                "inputs".into(),
                parts(commitment, flipped(inputs.clone(), at % 8), outputs),
            ));
            changed
                .push(("outputs".into(), parts(commitment, inputs.clone(), flipped(outputs, at))));
        }
        assert_both_refuse(&workload, changed);
    }
}

/// So a cheating proof differs from a valid one by its lie alone.
#[test]
fn the_cheating_prover_is_plonky3s_when_it_tells_no_lie() {
    for workload in workloads() {
        assert_eq!(
            cheats::prove(workload.circle().unwrap(), 2, None).unwrap(),
            prove(&workload, 2).unwrap()
        );
    }
}

/// A cheating proof passes every check but one, so it is accepted if that check is removed.
#[test]
fn each_cheat_meets_its_own_check() {
    for workload in workloads() {
        let (stark, verifiers) = (workload.circle().unwrap(), builds::verifiers(&workload));
        for cheat in Cheat::all(stark) {
            let proof = cheats::prove(stark, 2, Some(cheat)).unwrap();
            assert!(verify(&workload, &proof).is_err(), "{}, {cheat:?}", workload.name());
            for ((build, verifier), (_, set)) in verifiers.iter().zip(builds::sets()) {
                let delegated =
                    set.operations().into_iter().any(|operation| operation == Operation::MatVec);
                let errors: &[&str] = match cheat {
                    Cheat::WrongTerm(_) | Cheat::WrongOutput => &["WrongQuotient"],
                    // Queries that are each other's partners disagree before a root is reached.
                    Cheat::WrongClaim(_) | Cheat::WrongLayer(_) => {
                        &["WrongRoot", "ConflictingPairs"]
                    }
                    Cheat::WrongRoot(_) => &["WrongRoot"],
                    Cheat::HighDegree(_) | Cheat::WrongConstant => &["WrongFinalFold"],
                    Cheat::ForgedPair => &["ConflictingPairs"],
                    Cheat::MissedWork(_) => &["InsufficientWork"],
                    Cheat::NonCanonical(Place::Row(_) | Place::Partner) if delegated => {
                        &["PrecompileFailed"]
                    }
                    Cheat::NonCanonical(_) => &["NonCanonical"],
                };
                let error = verifier.call(&calldata(&proof)).err().unwrap_or_default();
                assert!(
                    errors.contains(&&*error),
                    "{}, {cheat:?}, {build}: {error:?}",
                    workload.name()
                );
            }
        }
    }
}

#[test]
fn lengths_versions_and_padding_are_strict() {
    let workload = &workloads()[0];
    let proof = prove(workload, 3).unwrap();
    let own: &Statement = proof.statement_as().unwrap();
    let (commitment, inputs, outputs, bytes) =
        (own.trace_root, &own.inputs[..], own.outputs, proof.bytes());
    let parts = |commitment, inputs: &[u8], outputs| {
        Proof::new(
            Statement { trace_root: commitment, inputs: inputs.to_vec(), outputs },
            bytes.to_vec(),
        )
    };
    let cases = [
        (proof.with_bytes([bytes, &[0]].concat()), "WrongProofLength"),
        (proof.with_bytes([&[2], &bytes[1..]].concat()), "UnknownVersion"),
        (proof.with_bytes(Vec::new()), "UnknownVersion"),
        (parts(commitment, &[inputs, &[0; 4]].concat(), outputs), "WrongInputsLength"),
        (parts(commitment, &inputs[4..], outputs), "WrongInputsLength"),
        (parts(flipped(commitment, 31), inputs, outputs), "NonCanonical"),
        (parts(commitment, inputs, flipped(outputs, 4)), "NonCanonical"),
    ];
    for (build, verifier) in builds::verifiers(workload) {
        for (proof, error) in &cases {
            assert!(verify(workload, proof).is_err(), "{error}");
            assert_eq!(verifier.call(&calldata(proof)), Err((*error).into()), "{build}");
        }
        let trailing = [calldata(&proof), vec![0]].concat();
        assert_eq!(verifier.call(&trailing), Err("MalformedCalldata".into()), "{build}");
    }
}

#[test]
fn a_build_for_some_operations_needs_no_others() {
    let workload = &workloads()[0];
    let stark = workload.circle().unwrap();
    for ((name, sources), (_, set)) in partial_builds().into_iter().zip(partial_sets()) {
        let verifier = Contract::deploy(&builds::artifact(&sources), &set);
        for seed in 0..4 {
            assert_eq!(
                verifier.call(&calldata(&prove(workload, seed).unwrap())),
                accepted(),
                "{name}"
            );
        }
        for place in [Place::Row(0), Place::Row(1), Place::Partner] {
            let proof = cheats::prove(stark, 0, Some(Cheat::NonCanonical(place))).unwrap();
            assert!(verifier.call(&calldata(&proof)).is_err(), "{name}, {place:?}");
        }
    }
}
