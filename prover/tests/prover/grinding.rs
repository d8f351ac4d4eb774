//! Wide nonces, and searches that resume.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use extfield_prover::engine::{Cpu, Engine, Isa, Journal, Puzzle, Tick, Transcript, keccak};
use extfield_prover::{
    Backend, ProofVersion, ProveError, Prover, Rejection, Workload, prove, regions, verify,
};

use crate::workload;

/// One query at a low rate leaves much less work than the budget.
fn wide() -> Workload {
    workload("koalabear-ext5", 2, &[2], &[18], |p| (p.security_level, p.pow_bits) = (32, 31))
}

fn hash(state: [u8; 32], nonce: u64) -> [u8; 32] {
    keccak(&[&state[..], &nonce.to_be_bytes()].concat())
}

#[test]
fn every_engine_finds_the_least_wide_nonce_and_two_lanes_are_spent() {
    let mut transcript = Transcript::new(ProofVersion::V2, 0x7f00_0001, 20);
    let puzzle = Puzzle::pose(&mut transcript, 13, true);
    let solves = |nonce| u64::from_be_bytes(hash(puzzle.state, nonce).as_chunks().0[0]) % 8192 == 0;
    for start in [0, (1 << 32) - 5, 0x1234_5678_9abc_def1] {
        let least = (start..).find(|&nonce| solves(nonce)).unwrap();
        for cpu in Isa::available().map(Cpu) {
            assert_eq!(cpu.grind(&puzzle, start..1 << 63, &|_| {}).unwrap(), Some(least));
            assert_eq!(cpu.grind(&puzzle, start..least, &|_| {}).unwrap(), None);
        }
        let mut transcript = transcript.clone();
        assert!(puzzle.accept(&mut transcript, least) && !puzzle.is_solved_by(least + 1));
        let third = u32::from_be_bytes(hash(puzzle.state, least).as_chunks().0[2]);
        assert_eq!(transcript.bits(30) as u32, third % (1 << 30));
    }
}

/// Starts each search further on, and counts the nonces that it passes.
struct Counting(u64, AtomicU64);

impl Engine for Counting {
    fn grind(&self, puzzle: &Puzzle, all: Range<u64>, _: Tick) -> Result<Option<u64>, ProveError> {
        let start = self.0.max(all.start);
        let found = Cpu::default().grind(puzzle, start..all.end, &|_| {})?;
        self.1.fetch_add(found.unwrap_or(all.end) - start, Relaxed);
        Ok(found)
    }
}

#[test]
fn a_wide_nonce_passes_through_plonky3_whole() {
    let workload = wide();
    let prover = Prover::new().engine(Arc::new(Counting(0x7654_3210 << 32, AtomicU64::new(0))));
    let proof = prover.prove(&workload, 0).unwrap();
    assert_eq!(prover.backend(Backend::Reference).prove(&workload, 0).unwrap(), proof);
    verify(&workload, &proof).unwrap();

    let mut regions = regions(&workload, &proof).unwrap().into_iter();
    let (_, nonce) = regions.find(|(name, _)| name.ends_with("nonce")).unwrap();
    assert_eq!((nonce.len(), proof.bytes()[nonce.start]), (8, 0x76));
    for at in nonce {
        let mut bytes = proof.bytes().to_vec();
        bytes[at] ^= 0x80;
        let changed = proof.with_bytes(bytes);
        assert!(matches!(verify(&workload, &changed), Err(Rejection::ProofOfWork(_))));
    }
}

#[derive(Default)]
struct Memory(Mutex<HashMap<[u8; 32], u64>>);

impl Journal for Memory {
    fn resume(&self, puzzle: &Puzzle) -> u64 {
        self.0.lock().unwrap().get(&puzzle.state).copied().unwrap_or(0)
    }

    fn record(&self, puzzle: &Puzzle, next: u64) {
        self.0.lock().unwrap().insert(puzzle.state, next);
    }
}

#[test]
fn a_resumed_search_repeats_no_try_and_gives_the_same_proof() {
    let workload = workload("koalabear-ext5", 10, &[4], &[4], |p| p.pow_bits = 16);
    let (journal, expected) = (Arc::new(Memory::default()), prove(&workload, 0).unwrap());
    let tries = || {
        let engine = Arc::new(Counting(0, AtomicU64::new(0)));
        let prover = Prover::new().engine(engine.clone()).journal(journal.clone());
        assert_eq!(prover.prove(&workload, 0).unwrap(), expected);
        engine.1.load(Relaxed)
    };
    let all = tries();
    assert!(all > 100);
    assert_eq!(tries(), 0);
    journal.0.lock().unwrap().values_mut().for_each(|next| *next -= 100);
    assert_eq!(tries(), 100);
}
