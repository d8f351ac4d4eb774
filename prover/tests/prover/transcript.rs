//! The rules that Plonky3 cannot check, since it runs our transcript and our byte layout.
//! Expected values are worked out here from plain Keccak, as the manual states them.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use extfield_prover::ProofVersion::V1;
use extfield_prover::engine::{Cpu, Engine, Isa, Puzzle, Tick, Transcript, keccak};
use extfield_prover::whir::Witness;
use extfield_prover::{Backend, Proof, ProveError, Prover, Workload, prove, regions, verify};

use crate::{small, statement, workload};

const BABY_BEAR: u32 = 0x7800_0001;

fn lanes(state: [u8; 32]) -> [u32; 8] {
    std::array::from_fn(|i| u32::from_be_bytes(state.as_chunks().0[i]))
}

fn then(state: [u8; 32], bytes: &[u8]) -> [u8; 32] {
    keccak(&[&state, bytes].concat())
}

fn start(digest_bytes: u8) -> [u8; 32] {
    keccak(&[0, 0, 0, 1, 0, 0, 0, digest_bytes])
}

/// The lanes that follow `state` while nothing is observed.
fn stream(state: [u8; 32]) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(state), |state| Some(keccak(state))).flat_map(lanes)
}

fn region<'a>(workload: &Workload, proof: &'a Proof, name: &str) -> &'a [u8] {
    let (_, range) =
        regions(workload, proof).unwrap().into_iter().find(|(n, _)| n == name).unwrap();
    &proof.bytes()[range]
}

#[test]
fn the_state_is_a_full_digest_that_starts_from_the_version_and_the_digest_length() {
    assert_eq!(keccak(b"")[..4], [0xc5, 0xd2, 0x46, 0x01]);
    for bytes in [16, 20, 32] {
        assert_eq!(Transcript::new(V1, BABY_BEAR, bytes.into()).flush(), then(start(bytes), b""));
    }
}

#[test]
fn coefficients_are_drawn_by_rejection() {
    let candidates: Vec<_> =
        stream(keccak(&start(20))).take(200).map(|lane| lane & 0x7fff_ffff).collect();
    let accepted: Vec<_> = candidates.iter().copied().filter(|&c| c < BABY_BEAR).collect();
    assert!(accepted.len() < candidates.len());
    let mut transcript = Transcript::new(V1, BABY_BEAR, 20);
    for element in accepted.as_chunks::<5>().0 {
        assert_eq!(transcript.element(5)[..5], *element);
    }
}

#[test]
fn bits_are_raw_output_and_take_a_lane_each() {
    let mut transcript = Transcript::new(V1, BABY_BEAR, 20);
    for (i, lane) in stream(keccak(&start(20))).take(200).enumerate() {
        let bits = i % 31;
        assert_eq!(transcript.bits(bits), lane as usize % (1 << bits));
    }
}

#[test]
fn observing_discards_unread_output() {
    let mut transcript = Transcript::new(V1, BABY_BEAR, 20);
    transcript.bits(8);
    transcript.observe(b"ab");
    transcript.observe(b"c");
    assert_eq!(transcript.bits(30) as u32, lanes(then(keccak(&start(20)), b"abc"))[0] % (1 << 30));
}

#[test]
fn every_engine_finds_the_least_nonce_and_its_lane_is_not_used_again() {
    let mut transcript = Transcript::new(V1, BABY_BEAR, 20);
    let state = transcript.flush();
    let output = |nonce: u32| lanes(then(state, &nonce.to_be_bytes()));
    let mut valid = (0..).filter(|&nonce| output(nonce)[0] % (1 << 15) == 0);
    let (least, second) = (valid.next().unwrap(), valid.next().unwrap());
    for isa in Isa::available() {
        let grind = |nonces: Range<u32>| {
            let puzzle = Puzzle { state, bits: 15, wide: false };
            let found = Cpu(isa).grind(&puzzle, nonces.start.into()..nonces.end.into(), &|_| {});
            found.unwrap().map(|nonce| nonce as u32)
        };
        assert_eq!(grind(0..BABY_BEAR), Some(least));
        assert_eq!(grind(least + 1..BABY_BEAR), Some(second));
        assert_eq!(grind(0..least), None);
    }
    assert!(!transcript.clone().accept_nonce(15, least + 1));
    assert!(transcript.accept_nonce(15, least));
    assert_eq!(transcript.bits(30) as u32, output(least)[1] % (1 << 30));
}

/// Finds nonces by a rule of its own.
struct Grinder<F>(F);

impl<F: Fn(Range<u64>) -> Range<u64> + Send + Sync> Engine for Grinder<F> {
    fn grind(
        &self,
        puzzle: &Puzzle,
        nonces: Range<u64>,
        tick: Tick,
    ) -> Result<Option<u64>, ProveError> {
        Cpu::default().grind(puzzle, self.0(nonces), tick)
    }
}

#[test]
fn any_valid_nonce_is_accepted() {
    let engine = Arc::new(Grinder(|nonces: Range<u64>| 1 << 30..nonces.end));
    let proof = Prover::new().engine(engine).prove(&small(), 0).unwrap();
    assert_ne!(proof, prove(&small(), 0).unwrap());
    verify(&small(), &proof).unwrap();
}

#[test]
fn a_missing_nonce_starts_the_next_attempt() {
    let proofs = [Backend::Cpu, Backend::Reference].map(|backend| {
        let calls = AtomicUsize::new(0);
        let engine = Grinder(move |all| if calls.fetch_add(1, Relaxed) == 1 { 0..0 } else { all });
        Prover::new().backend(backend).engine(Arc::new(engine)).prove(&small(), 0).unwrap()
    });
    assert_eq!(proofs[0], proofs[1]);
    assert_eq!(region(&small(), &proofs[0], "attempt"), [1]);
    assert_eq!(statement(&proofs[0]), statement(&prove(&small(), 0).unwrap()));
    verify(&small(), &proofs[0]).unwrap();

    let hopeless = Prover::new().engine(Arc::new(Grinder(|_| 0..0))).prove(&small(), 0);
    assert!(matches!(hopeless, Err(ProveError::NoNonce)));
}

/// The polynomial equal to its last variable answers an out-of-domain sample with the sample.
#[test]
fn the_commitment_hashes_the_parameters_the_root_and_the_answers() {
    let workload = small();
    let schedule = workload.whir().unwrap();
    let evaluations = (0..1 << 12).map(|i| i & 1).collect();
    let witness = Witness::new(schedule, evaluations, &Witness::random_point(schedule, 0)).unwrap();
    let proof = Prover::new().backend(Backend::Reference).open(schedule, &witness).unwrap();

    let mut numbers = vec![0x0005, 12, 3, 0, 100, 8, 0];
    for o in schedule.oracles() {
        numbers.extend([o.fold, o.log_inv_rate, o.ood_samples, 0, o.query_pow_bits, o.queries]);
    }
    let numbers: Vec<_> = numbers.into_iter().flat_map(|n| (n as u32).to_be_bytes()).collect();
    let parameters = keccak(&[b"extfield/whir", &numbers[..]].concat());
    let root = region(&workload, &proof, "oracle 0 root");
    let mut state = then(keccak(&[0, 0, 0, 2, 0, 0, 0, 20]), &[&parameters, root].concat());
    let below_prime = |lane: &u32| *lane < schedule.field().prime();
    let drawn = lanes(state).map(|lane| lane & 0x7fff_ffff).into_iter().filter(below_prime);
    let z: Vec<_> = drawn.take(5).flat_map(u32::to_be_bytes).collect();
    assert_eq!(region(&workload, &proof, "oracle 0 ood answer 0"), z);
    state = then(state, &z);
    assert_eq!(statement(&proof).commitment, state);
}

#[test]
fn one_entry_of_four_is_left_out_of_each_last_row() {
    let (workload, proof) = (small(), prove(&small(), 0).unwrap());
    let rows = region(&workload, &proof, "oracle 2 rows").len();
    let queries = workload.whir().unwrap().oracles()[2].queries;
    assert!(rows.is_multiple_of(60) && rows > 60 * queries * 7 / 8 && rows <= 60 * queries);
}

/// With columns 1 and X, each row names its own point, and so its index.
#[test]
fn rows_come_once_in_ascending_order_and_siblings_depth_first() {
    let workload = workload("koalabear-ext5", 4, &[1], &[4], |p| p.digest_bytes = 21);
    let schedule = workload.whir().unwrap();
    let (field, oracle) = (schedule.field(), &schedule.oracles()[0]);
    let evaluations = (0..16).map(|i| u32::from(i == 0 || i == 9)).collect();
    let witness = Witness::new(schedule, evaluations, &[0; 20]).unwrap();
    let proof = Prover::new().open(schedule, &witness).unwrap();

    let (g, p) = (u64::from(field.generator(7)), u64::from(field.prime()));
    let point = |row: u8| (0..row.reverse_bits() >> 1).fold(1, |x, _| x * g % p) as u32;
    let rows: Vec<_> = (0..128).map(|row| [1, point(row)].map(u32::to_be_bytes).concat()).collect();
    let sent = region(&workload, &proof, "oracle 0 rows").chunks(8);
    let opened: Vec<_> =
        sent.map(|sent| rows.iter().position(|row| row == sent).unwrap()).collect();
    assert!(opened.is_sorted_by(|a, b| a < b));
    assert!(opened.len() < oracle.queries, "some queries should repeat");

    /// Hashes a subtree, and lists each unopened child when its parent is hashed.
    fn climb(rows: &[Vec<u8>], span: Range<usize>, opened: &[usize], out: &mut Vec<u8>) -> Vec<u8> {
        if span.len() == 1 {
            return keccak(&rows[span.start])[..21].to_vec();
        }
        let halves =
            [span.start..span.start + span.len() / 2, span.start + span.len() / 2..span.end];
        let children = halves.clone().map(|half| climb(rows, half, opened, out));
        let touched = halves.map(|half| opened.iter().any(|row| half.contains(row)));
        if touched[0] != touched[1] {
            out.extend(&children[usize::from(touched[0])]);
        }
        keccak(&children.concat())[..21].to_vec()
    }
    let mut siblings = Vec::new();
    assert_eq!(
        climb(&rows, 0..128, &opened, &mut siblings),
        region(&workload, &proof, "oracle 0 root")
    );
    assert_eq!(region(&workload, &proof, "oracle 0 siblings"), siblings);
}

#[test]
fn the_format_stays_as_it_is() {
    let digest = keccak(&prove(&small(), 0).unwrap().encode());
    assert_eq!(const_hex::encode(&digest[..8]), "b8a33e2a70f26272");
}
