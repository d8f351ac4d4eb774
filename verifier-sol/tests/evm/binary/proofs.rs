//! Honest proofs, a cheating prover for each check, and damaged calls, in every arm.

use std::collections::HashSet;

use extfield_binary::air::Stark;
use extfield_binary::cheats::{self, Check, Equivocation, Forgery};
use extfield_binary::whir::Schedule;
use extfield_prover::{Workload, prove, regions, verify};
use extfield_systems::calldata;

use super::arms::{arms, workloads};
use crate::chain::Contract;
use crate::proofs::{accepted, ends, flipped, refused};

fn each_build(test: impl Fn(&str, &Workload, &Contract)) {
    for arm in arms() {
        for workload in workloads(arm.basis) {
            let label = format!("{}.{}", workload.name(), arm.name);
            test(&label, &workload, &arm.deploy(&arm.sources(&workload)));
        }
    }
}

#[test]
fn honest_proofs_pass_and_a_change_to_any_part_fails() {
    each_build(|label, workload, verifier| {
        let proof = prove(workload, 1).unwrap();
        assert_eq!(verify(workload, &proof), Ok(()), "{label}");
        assert_eq!(verifier.call(&calldata(&proof)), accepted(), "{label}");
        let bytes = proof.bytes();
        for (name, range) in regions(workload, &proof).unwrap() {
            for at in ends(range) {
                let changed = proof.with_bytes(flipped(bytes.to_vec(), at));
                assert!(verifier.call(&calldata(&changed)).is_err(), "{label}, {name}, byte {at}");
            }
        }
        for length in [0, 1, bytes.len() / 2, bytes.len() - 1] {
            let cut = proof.with_bytes(bytes[..length].to_vec());
            assert!(verifier.call(&calldata(&cut)).is_err(), "{label}, {length} bytes");
        }
    });
}

fn error(check: Check) -> &'static str {
    match check {
        Check::Version => "UnknownVersion",
        Check::Length => "WrongProofLength",
        Check::Padding => "NonCanonical",
        Check::Commitment => "WrongCommitment",
        Check::Work => "InsufficientWork",
        Check::Tree => "WrongRoot",
        Check::LastQueries => "WrongFinalFold",
        Check::Sum => "WrongClaim",
        Check::Zerocheck => "WrongConstraints",
        Check::RingSwitch => "WrongColumnValues",
    }
}

#[test]
fn each_cheating_prover_meets_its_own_check() {
    for arm in arms() {
        let mut met = HashSet::new();
        for workload in workloads(arm.basis) {
            let forgeries = match workload.system::<Stark>() {
                Some(stark) => cheats::air(stark, &stark.example(0).unwrap()),
                None => cheats::opening(workload.system().unwrap(), 0),
            };
            let verifier = arm.deploy(&arm.sources(&workload));
            for Forgery { name, check, proof } in forgeries.unwrap() {
                let label = format!("{}.{}: {name}", workload.name(), arm.name);
                assert_eq!(verifier.call(&calldata(&proof)), refused(error(check)), "{label}");
                met.insert(check);
            }
        }
        assert_eq!(met.len(), 10, "{}", arm.name);
    }
}

#[test]
fn a_committer_to_two_polynomials_is_held_to_one() {
    for arm in arms() {
        let workload = &workloads(arm.basis)[1];
        let schedule = workload.system::<Schedule>().unwrap();
        let Equivocation { each, forgery } = cheats::equivocate(schedule).unwrap();
        let verifier = arm.deploy(&arm.sources(workload));
        assert_eq!(each.map(|proof| verifier.call(&calldata(&proof))), [accepted(), accepted()]);
        assert_eq!(verifier.call(&calldata(&forgery)), refused("WrongClaim"), "{}", arm.name);
    }
}

#[test]
fn calldata_is_strict_and_the_statement_is_bound() {
    each_build(|label, workload, verifier| {
        let call = calldata(&prove(workload, 0).unwrap());
        let with = |at: usize, byte: u8| {
            let mut call = call.clone();
            call[at] ^= byte;
            verifier.call(&call)
        };
        assert_eq!(verifier.call(&[&call[..], &[0]].concat()), refused("MalformedCalldata"));
        assert_eq!(with(call.len() - 1, 1).map(drop).ok(), None, "{label}");
        if workload.system::<Stark>().is_some() {
            // After two offsets: the length of the public values, and their one byte of six bits.
            let (length, bits) = (4 + 3 * 32 - 1, 4 + 3 * 32);
            assert_eq!(with(length, 3), refused("WrongPublicValueCount"), "{label}");
            assert_eq!(with(bits, 1 << 6), refused("NonCanonical"), "{label}");
            assert_eq!(with(bits + 1, 1), refused("MalformedCalldata"), "{label}");
            (0..6).for_each(|bit| assert!(with(bits, 1 << bit).is_err(), "{label}, bit {bit}"));
        } else {
            // An odd number of coordinates leaves padding, so one more byte is still well encoded.
            let (value, length, point) = (4 + 2 * 32, 4 + 5 * 32 - 1, 4 + 5 * 32);
            assert_eq!(with(length, 1), refused("WrongPointLength"), "{label}");
            assert_eq!(with(value + 16, 0x80), refused("NonCanonical"), "{label}");
            assert!(with(value, 1).is_err() && with(point, 1).is_err(), "{label}");
        }
    });
}
