//! Stored proofs of WHIR's format 1 open on request, and never by themselves.

use extfield_prover::whir::{Statement, verify_format_1};
use extfield_prover::{Proof, Rejection, Workload, prove, verify};

use crate::statement;

fn stored() -> (Workload, Proof) {
    let workload = Workload::from_toml(include_str!("../../../tests/stored/v1/whir.toml")).unwrap();
    (workload, Proof::decode(include_bytes!("../../../tests/stored/v1/whir.proof.json")).unwrap())
}

#[test]
fn the_caller_chooses_the_format_and_the_proof_does_not() {
    let (workload, old) = stored();
    let (schedule, new) = (workload.whir().unwrap(), prove(&workload, 0).unwrap());
    assert_eq!(verify_format_1(schedule, &old), Ok(()));
    assert_eq!(verify(&workload, &old), Err(Rejection::Version { found: 1, wanted: 2 }));
    assert_eq!(verify_format_1(schedule, &new), Err(Rejection::Version { found: 2, wanted: 1 }));
}

#[test]
fn no_part_of_a_stored_proof_can_change() {
    let (workload, proof) = stored();
    let accepts = |proof: Proof| verify_format_1(workload.whir().unwrap(), &proof).is_ok();
    // Every message before the first rows, and then bytes all over.
    for at in (0..200).chain((200..proof.bytes().len()).step_by(97)) {
        let mut bytes = proof.bytes().to_vec();
        bytes[at] ^= 1;
        assert!(!accepts(proof.with_bytes(bytes)), "byte {at}");
    }
    let changes: [fn(&mut Statement); 5] = [
        |s| s.commitment[0] ^= 1,
        |s| s.commitment[31] ^= 1,
        |s| s.points[3] ^= 1,
        |s| s.values[0][3] ^= 1,
        |s| (s.points, s.values) = (s.points.repeat(2), s.values.repeat(2)),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut statement = statement(&proof).clone();
        change(&mut statement);
        assert!(!accepts(Proof::new(statement, proof.bytes().to_vec())), "change {index}");
    }
}
