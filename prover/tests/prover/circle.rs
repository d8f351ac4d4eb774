//! The Circle STARK: its workload file, its security figures, and Plonky3's verdicts.

use extfield_prover::circle::{Parameters, Stark};
use extfield_prover::{Backend, Prover, Rejection, Workload, prove, regions, verify};

fn workload(parameters: Parameters) -> Workload {
    Workload::new("test", Stark::new(parameters).unwrap()).unwrap()
}

fn ground() -> Parameters {
    let mut parameters = Parameters::new(5, 16, 2, 9);
    (parameters.ood_pow_bits, parameters.batch_pow_bits) = (3, 4);
    (parameters.commit_pow_bits, parameters.query_pow_bits) = (2, 12);
    parameters
}

#[test]
fn proofs_verify_and_are_plonky3s() {
    for parameters in [ground(), Parameters::new(2, 8, 1, 20), Parameters::new(9, 64, 3, 1)] {
        let workload = workload(parameters);
        let proof = prove(&workload, 1).unwrap();
        verify(&workload, &proof).unwrap();
        assert_eq!(Prover::new().backend(Backend::Reference).prove(&workload, 1).unwrap(), proof);
        let stark = workload.circle().unwrap();
        assert_eq!(Prover::new().prove_trace_again(stark, &stark.trace(1), &proof).unwrap(), proof);
        assert_ne!(
            prove(&workload, 2).unwrap().statement().public_values(),
            proof.statement().public_values()
        );
        assert_eq!(regions(&workload, &proof).unwrap().last().unwrap().1.end, proof.bytes().len());
    }
}

#[test]
fn the_statement_is_the_fibonacci_sequence() {
    let proof = prove(&workload(ground()), 3).unwrap();
    let public = proof.statement().public_values().unwrap();
    let start = (u64::from(public[0]), u64::from(public[1]));
    let (_, last) = (2..16 << 5).fold(start, |(a, b), _| (b, (a * a + b * b) % 0x7fff_ffff));
    assert_eq!(public[2..], [last as u32]);
}

#[test]
fn every_parameter_is_in_the_transcript() {
    // With the same trace and rate, only the transcript can change the quotient's root or the claims.
    let claims = |parameters| {
        let workload = workload(parameters);
        let proof = prove(&workload, 0).unwrap();
        let (_, range) = regions(&workload, &proof)
            .unwrap()
            .into_iter()
            .find(|(name, _)| name == "lambda")
            .unwrap();
        proof.bytes()[range].to_vec()
    };
    let changes: [fn(&mut Parameters); 6] = [
        |p| p.queries += 1,
        |p| p.digest_bytes += 1,
        |p| p.ood_pow_bits -= 1,
        |p| p.batch_pow_bits -= 1,
        |p| p.commit_pow_bits -= 1,
        |p| p.query_pow_bits -= 1,
    ];
    for (i, change) in changes.into_iter().enumerate() {
        let mut parameters = ground();
        change(&mut parameters);
        assert_ne!(claims(parameters), claims(ground()), "change {i}");
    }
}

#[test]
fn lambda_is_fixed_before_the_queries() {
    let workload = workload(ground());
    let proof = prove(&workload, 0).unwrap();
    let (_, range) =
        regions(&workload, &proof).unwrap().into_iter().find(|(name, _)| name == "lambda").unwrap();
    let mut bytes = proof.bytes().to_vec();
    bytes[range.end - 1] ^= 1;
    assert!(matches!(verify(&workload, &proof.with_bytes(bytes)), Err(Rejection::ProofOfWork(_))));
}

#[test]
fn every_truncation_is_refused() {
    let workload = workload(Parameters::new(2, 8, 1, 2));
    let proof = prove(&workload, 0).unwrap();
    for len in 0..proof.bytes().len() {
        let cut = proof.with_bytes(proof.bytes()[..len].to_vec());
        assert!(matches!(verify(&workload, &cut), Err(Rejection::Truncated(_))), "{len}");
    }
}

#[test]
fn the_file_round_trips_and_names_its_faults() {
    let text = workload(ground()).to_toml();
    assert_eq!(Workload::from_toml(&text).unwrap(), workload(ground()));
    for (from, to, message) in [
        ("columns = 16", "columns = 20", "`columns` has 20; it must be a multiple of 8"),
        ("log_rows = 5", "log_rows = 1", "`log_rows` has 1"),
        ("log_rows = 5", "log_rows = 23", "2^25 rows"),
        ("queries = 9", "queries = 0", "`queries` has 0"),
        ("log_inv_rate = 2", "log_inv_rate = 0", "`log_inv_rate` has 0"),
        ("queries = 9", "query = 9", "unknown field `query`"),
    ] {
        let error = Workload::from_toml(&text.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn the_first_fold_gets_no_credit_for_grinding() {
    let mut parameters = Parameters::new(16, 64, 8, 20);
    (parameters.digest_bytes, parameters.batch_pow_bits, parameters.commit_pow_bits) = (32, 20, 10);
    let stark = Stark::new(parameters).unwrap();
    let security = stark.security();
    // The first fold has 2^24 bad challenges among 2^124, whatever is ground before later folds.
    assert!((security.conjectured.unwrap() - 100.0).abs() < 0.01, "{security}");
    assert!(conjectured_bits(&stark) <= 100 && proven_bits(&stark) < conjectured_bits(&stark));
}

#[test]
fn work_before_the_folds_raises_the_sum_and_never_the_weakest_proven_term() {
    let [idle, ground] = [0, 20].map(|bits| {
        let mut parameters = Parameters::new(12, 8, 3, 200);
        (parameters.digest_bytes, parameters.commit_pow_bits) = (32, bits);
        (parameters.ood_pow_bits, parameters.batch_pow_bits) = (20, 20);
        Stark::new(parameters).unwrap().security()
    });
    assert!((idle.per_term - 109.0).abs() < 0.01 && ground.per_term == idle.per_term, "{ground}");
    assert!(idle.overall < 106.0 && ground.overall > 108.0, "{idle}\n{ground}");
}

fn proven_bits(stark: &Stark) -> usize {
    stark.security().proven.unwrap()
}

fn conjectured_bits(stark: &Stark) -> usize {
    stark.security().conjectured.unwrap().min(stark.security().collision) as usize
}

/// The built-in STARK, and the same with one query less.
fn with_and_without_a_query(file: &str) -> [Stark; 2] {
    let stark = Workload::from_toml(file).unwrap().circle().unwrap().clone();
    let mut fewer = stark.parameters().clone();
    fewer.queries -= 1;
    [stark, Stark::new(fewer).unwrap()]
}

#[test]
fn the_built_in_workloads_reach_100_bits_with_no_query_to_spare() {
    let file = include_str!("../../../experiments/workloads/circle-stark.toml");
    let [stark, fewer] = with_and_without_a_query(file);
    assert!(conjectured_bits(&stark) >= 100 && conjectured_bits(&fewer) < 100);
    assert_eq!((proven_bits(&stark), stark.security().overall as usize), (65, 65));

    let file = include_str!("../../../experiments/workloads/circle-stark-100.toml");
    let [stark, fewer] = with_and_without_a_query(file);
    assert!(proven_bits(&stark) >= 100 && stark.security().binding >= 100.0);
    assert!(proven_bits(&fewer) < 100);
}
