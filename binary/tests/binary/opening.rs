//! Openings.

use extfield_binary::whir::{Parameters, Schedule, Statement, Witness, prove};
use extfield_binary::{Basis, Element, verify_opening};
use extfield_prover::{Backend, Proof, ProofSystem, Prover};

use crate::small::{BASES, grinding, parameters};

#[test]
fn plonky3_accepts_every_kind_of_schedule_in_both_bases() {
    for basis in BASES {
        let plain = |variables, folds, rates| parameters(basis, variables, folds, rates);
        let all = [
            plain(2, &[2], &[5]),
            plain(8, &[8], &[7]),
            plain(9, &[3], &[1]),
            plain(14, &[2, 5, 7], &[1, 3, 8]),
            Parameters { pow_bits: 0, digest_bytes: 32, ..plain(12, &[4, 4], &[3, 2]) },
            grinding(basis).parameters().clone(),
            Parameters { security_level: 110, pow_bits: 16, ..plain(11, &[5], &[4]) },
        ];
        let schedules = all.map(|parameters| Schedule::new(parameters).unwrap());
        assert_eq!(schedules[6].oracles()[0].ood_samples, 2);
        for schedule in schedules {
            let proof = schedule.prove(&Prover::new(), 1).unwrap();
            assert_eq!(verify_opening(&schedule, &proof), Ok(()), "{schedule:?}");
        }
    }
}

#[test]
fn a_point_of_bits_opens_that_entry() {
    let schedule = Schedule::new(parameters(Basis::Ghash, 4, &[2], &[5])).unwrap();
    let evaluations = Vec::from_iter((100..116).map(Element::new));
    let witness = Witness { evaluations, point: [1, 0, 1, 1].map(Element::new).to_vec() };
    let proof = prove(&Prover::new(), &schedule, witness.clone()).unwrap();
    assert_eq!(verify_opening(&schedule, &proof), Ok(()));
    let value = proof.statement_as::<Statement>().unwrap().values[0];
    assert_eq!(value[..16], (100 + 0b1011_u128).to_be_bytes());

    let short = Witness { point: Vec::new(), ..witness.clone() };
    let refusal = prove(&Prover::new(), &schedule, short).unwrap_err().to_string();
    assert!(refusal.contains("4 coordinates"), "{refusal}");
    let reference = Prover::new().backend(Backend::Reference);
    assert!(
        prove(&reference, &schedule, witness).unwrap_err().to_string().contains("no reference")
    );
}

#[test]
fn no_other_bytes_or_statement_pass() {
    let schedule = Schedule::new(parameters(Basis::Ghash, 9, &[2, 2], &[5, 7])).unwrap();
    let proof = schedule.prove(&Prover::new(), 0).unwrap();
    let regions = schedule.regions(&proof).unwrap();
    assert_eq!(regions.last().unwrap().1.end, proof.bytes().len());
    for (name, range) in regions {
        for at in [range.start, range.end - 1] {
            let mut bytes = proof.bytes().to_vec();
            bytes[at] ^= 0x80;
            assert!(verify_opening(&schedule, &proof.with_bytes(bytes)).is_err(), "{name}");
            let cut = proof.with_bytes(proof.bytes()[..at].to_vec());
            assert!(verify_opening(&schedule, &cut).is_err(), "{name}");
        }
    }
    let changes: [fn(&mut Statement); 6] = [
        |s| s.points[0] ^= 1,
        |s| s.points.push(0),
        |s| s.points.clear(),
        |s| s.values[0][0] ^= 1,
        |s| s.values.push([0; 32]),
        |s| s.values.clear(),
    ];
    for change in changes {
        let mut statement = proof.statement_as::<Statement>().unwrap().clone();
        change(&mut statement);
        assert!(verify_opening(&schedule, &Proof::new(statement, proof.bytes().to_vec())).is_err());
    }
    let twin = Schedule::new(parameters(Basis::Mulfield, 9, &[2, 2], &[5, 7])).unwrap();
    assert!(verify_opening(&twin, &proof).is_err());
}

#[test]
fn a_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let schedule = grinding(Basis::Ghash);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| schedule.prove(&Prover::new(), 5).unwrap())
    });
    assert_eq!(one, three);
}

/// The terms are worked out here from the papers' formulas, for one oracle of rate 1/16.
#[test]
fn the_figures_are_those_of_the_error_terms() {
    let plain = parameters(Basis::Ghash, 10, &[4], &[4]);
    let schedule =
        Schedule::new(Parameters { security_level: 104, pow_bits: 16, ..plain }).unwrap();
    let oracle = &schedule.oracles()[0];
    assert_eq!((oracle.queries, oracle.ood_samples), (46, 1));
    let (field, list) = (128_f64.exp2(), 1.0 / (2.0 * (0.25 / 20.0) * 0.25));
    let [fold_work, query_work] =
        [oracle.sumcheck_pow_bits, oracle.query_pow_bits].map(|b| f64::from(1 << b));
    let gap =
        2.0 * (8.0 / 3.0 * 10.5_f64.powi(3) * 16_384.0 / (1023.0 / 16_384.0)) / field / fold_work;
    let queries = (1.05 * 0.25_f64).powi(46) / query_work;
    let rest = list + list * list / 2.0 * 1024.0 + 4.0 * 2.0 * list / fold_work + 6.0 * 2.0;

    let security = schedule.security();
    assert!((security.per_term + gap.max(queries).log2()).abs() < 1e-6, "{security}");
    assert!((security.overall + (4.0 * gap + queries + rest / field).log2()).abs() < 1e-6);
    assert_eq!((security.collision, security.binding), (80.0, 80.0));
}
