//! Nothing in a statement or a proof can change without the verifier noticing.

use extfield_prover::whir::Statement;
use extfield_prover::{Proof, Rejection, prove, regions, verify};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{small, statement, tight, workload};

#[test]
fn both_ends_of_every_region_matter() {
    for workload in [small(), tight()] {
        let proof = prove(&workload, 0).unwrap();
        let mut end = 0;
        for (name, range) in regions(&workload, &proof).unwrap() {
            assert_eq!(range.start, std::mem::replace(&mut end, range.end), "a gap before {name}");
            for at in [range.start, range.end - 1] {
                let mut bytes = proof.bytes().to_vec();
                bytes[at] ^= 1;
                assert!(verify(&workload, &proof.with_bytes(bytes)).is_err(), "{name}");
            }
            let cut = proof.with_bytes(proof.bytes()[..range.end - 1].to_vec());
            assert_eq!(verify(&workload, &cut), Err(Rejection::Truncated(name)));
        }
        assert_eq!(end, proof.bytes().len());
        let longer = proof.with_bytes([proof.bytes(), &[0]].concat());
        assert_eq!(verify(&workload, &longer), Err(Rejection::TrailingBytes(1)));
    }
}

#[test]
fn every_byte_of_the_statement_matters() {
    let proof = prove(&small(), 0).unwrap();
    let Statement { commitment, points, values } = statement(&proof).clone();
    let verdict = |commitment, points: &[u8], values| {
        let statement = Statement { commitment, points: points.to_vec(), values };
        verify(&small(), &Proof::new(statement, proof.bytes().to_vec()))
    };
    let whole = [&commitment, &values[0], &points[..]].concat();
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 1;
        let [commitment, value] = [0, 1].map(|word| changed.as_chunks().0[word]);
        assert!(verdict(commitment, &changed[64..], vec![value]).is_err(), "byte {at}");
    }
    assert_eq!(verdict(commitment, &points, values.clone()), Ok(()));
    assert_eq!(verdict(commitment, &[], values), Err(Rejection::Statement("point")));
    assert_eq!(verdict(commitment, &[], vec![]), Err(Rejection::Statement("value")));
}

#[test]
fn a_proof_is_bound_to_parameters_that_do_not_change_its_shape() {
    let [loose, strict] = [(100, 8), (99, 7)].map(|level| {
        workload("koalabear-ext5", 10, &[4], &[4], |p| (p.security_level, p.pow_bits) = level)
    });
    let queries = |w: &extfield_prover::Workload| w.whir().unwrap().oracles()[0].queries;
    assert_eq!(queries(&loose), queries(&strict));
    assert!(verify(&strict, &prove(&loose, 0).unwrap()).is_err());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_changed_byte_is_rejected_without_a_panic(at: prop::sample::Index, flip in 1..=255u8) {
        let workload = workload("koalabear-ext5", 9, &[2, 2], &[2, 3], |p| p.pow_bits = 0);
        let proof = prove(&workload, 0).unwrap();
        let mut bytes = proof.bytes().to_vec();
        *at.get_mut(&mut bytes) ^= flip;
        prop_assert!(verify(&workload, &proof.with_bytes(bytes)).is_err());
    }
}
