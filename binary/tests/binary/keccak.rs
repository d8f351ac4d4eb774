//! The chain of Keccak-256 hashes.

use extfield_air::BitTrace;
use extfield_binary::air::{Stark, check, prove};
use extfield_binary::{Basis, verify_air};
use extfield_circuits::keccak_chain::KeccakChain;
use extfield_prover::Prover;
use rayon::prelude::*;
use sha3::{Digest, Keccak256};

use crate::small::stark;

fn chain(height: usize) -> (Stark, BitTrace) {
    let chain = KeccakChain::new(height);
    (stark(chain.constraints(), height, Basis::Ghash), chain.trace([7; 32]))
}

#[test]
fn the_public_values_are_a_librarys_digests() {
    let (stark, trace) = chain(512);
    let proof = prove(&Prover::new(), &stark, &trace).unwrap();
    assert_eq!(verify_air(&stark, &proof), Ok(()));
    let end = (0..20).fold([7; 32], |digest, _| Keccak256::digest(digest).into());
    assert_eq!(
        Stark::public_bytes(&proof.statement().public_values().unwrap()),
        [[7; 32], end].concat()
    );
}

/// The rows are the first, the rest of the lead-in, a first and a last round, an output, and the last.
#[test]
fn every_cell_is_constrained_but_those_after_the_first_digest() {
    let (stark, trace) = chain(128);
    for row in [0, 1, 2, 3, 26, 27, 127] {
        let is_free =
            |&column: &usize| check(&stark, &trace.with_cell_flipped(row, column)).is_ok();
        let free: Vec<_> = (0..trace.width()).into_par_iter().filter(is_free).collect();
        assert_eq!(free, Vec::from_iter(if row == 0 { 256..1600 } else { 0..0 }), "row {row}");
    }
    assert!((0..512).all(|at| check(&stark, &trace.with_public_value_flipped(at)).is_err()));
}

#[test]
fn two_chains_cannot_be_spliced_nor_a_hash_left_out() {
    let (stark, trace) = chain(128);
    let other = KeccakChain::new(128).trace([8; 32]);
    let from = |cell: &dyn Fn(usize, usize) -> bool| {
        let public = [0, 127].into_iter().flat_map(|row| (0..256).map(move |bit| cell(row, bit)));
        check(&stark, &BitTrace::from_fn(public, (128, trace.width()), cell))
    };
    assert!(from(&|row, column| other.cell(row, column)).is_ok());
    for seam in 1..128 {
        let spliced =
            from(&|row, column| if row < seam { &trace } else { &other }.cell(row, column));
        assert!(spliced.is_err(), "row {seam}");
    }
    // The output of the fourth hash is held to the end, or the lead-in lasts for a hash.
    assert!(from(&|row, column| trace.cell(row.min(102), column)).is_err());
    assert!(
        from(&|row, column| trace.cell(row.saturating_sub(25).max(row.min(2)), column)).is_err()
    );
}
