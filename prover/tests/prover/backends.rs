//! Our prover against Plonky3's, and the schedules against published ones.

use std::sync::{Arc, Mutex};

use extfield_prover::engine::{Cpu, Isa};
use extfield_prover::whir::{Soundness, Witness};
use extfield_prover::{Backend, Calibration, Field, ProveError, Prover, Workload, prove, verify};

use crate::{small, statement, tight, workload};

/// Every instruction set and thread count must give the bytes of Plonky3's prover.
fn assert_identical(workload: &Workload) {
    let reference = Prover::new().backend(Backend::Reference).prove(workload, 3).unwrap();
    verify(workload, &reference).unwrap();
    for (isa, threads) in Isa::available().flat_map(|isa| [(isa, 1), (isa, 5)]) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let ours = pool.install(|| Prover::new().engine(Arc::new(Cpu(isa))).prove(workload, 3));
        assert!(
            ours.unwrap() == reference,
            "{isa:?} on {threads} threads:\n{}",
            workload.to_toml()
        );
    }
}

#[test]
fn every_field() {
    for field in Field::all() {
        assert_identical(&workload(field.name(), 13, &[4, 3], &[3, 5], |p| p.security_level = 80));
    }
}

#[test]
fn every_digest_length() {
    for bytes in 16..=32 {
        assert_identical(&workload("koalabear-ext5", 8, &[2], &[3], |p| p.digest_bytes = bytes));
    }
}

#[test]
fn every_number_of_passes() {
    // The first oracle's columns take one to three passes, of each radix.
    for variables in 11..=17 {
        let folds = [2, variables - 9, 2];
        assert_identical(&workload("koalabear-ext5", variables, &folds, &[1, 3, 4], |p| {
            p.security_level = 60
        }));
    }
}

#[test]
fn unusual_schedules() {
    let tight = tight();
    let first = &tight.whir().unwrap().oracles()[0];
    assert!(first.sumcheck_pow_bits > 0);
    for workload in [
        tight.clone(),
        small(),
        // Two oracles of one shape, of which only the last is committed as differences.
        workload("koalabear-ext5", 12, &[2, 2, 2], &[2, 3, 5], |_| {}),
        // No proof of work at all.
        workload("koalabear-ext5", 10, &[4], &[4], |p| p.pow_bits = 0),
        // No last sumcheck, and columns of one coefficient.
        workload("koalabear-ext5", 5, &[5], &[6], |_| {}),
        workload("babybear-ext5", 9, &[1, 8], &[7, 8], |_| {}),
        // Trees smaller than a tile and than a lane's subtree.
        workload("koalabear-ext8", 1, &[1], &[3], |p| p.security_level = 12),
        workload("koalabear-ext4", 8, &[1, 1], &[4, 5], |p| p.soundness = Soundness::Capacity),
    ] {
        assert_identical(&workload);
    }
}

#[test]
fn several_out_of_domain_samples() {
    let workload = workload("koalabear-ext4", 10, &[2, 2], &[3, 4], |p| {
        (p.soundness, p.security_level) = (Soundness::Capacity, 92);
    });
    assert!(workload.whir().unwrap().oracles().iter().all(|oracle| oracle.ood_samples > 1));
    assert_identical(&workload);
}

#[test]
fn the_published_schedule_is_derived() {
    let workload = workload("koalabear-ext5", 22, &[4; 4], &[4, 5, 8, 11], |p| p.pow_bits = 27);
    let oracles = workload.whir().unwrap().oracles();
    let derived: Vec<_> = oracles.iter().map(|o| (o.depth, o.queries, o.query_pow_bits)).collect();
    assert_eq!(derived, [(22, 38, 27), (19, 31, 25), (18, 19, 26), (17, 14, 24)]);
    let security = workload.security();
    assert_eq!((security.collision, security.binding), (80.0, 80.0));
    // The first oracle has 27 bits of work and 38 queries at the rate 1/16.
    let queries = |agreement: f64| 27.0 - 38.0 * agreement.log2();
    assert!((100.0..=queries(1.05 / 4.0)).contains(&security.per_term), "{security}");
    assert_eq!(format!("{:.1}", security.overall), "98.3");
    let bare_root = workload.whir().unwrap().security_of_format_1().binding;
    assert!((bare_root - queries(17.0 / 32.0)).abs() < 1e-6, "{bare_root}");
}

#[test]
fn the_weakest_term_is_derived_and_not_the_level_that_was_asked_for() {
    let (folds, rates) = ([6, 4, 3, 3], [8, 12, 15, 17]);
    let security = workload("koalabear-ext5", 22, &folds, &rates, |p| p.pow_bits = 29).security();
    assert!((98.0..99.0).contains(&security.per_term), "{security}");
}

#[test]
fn a_corner_of_the_hypercube_opens_to_its_evaluation() {
    let workload = small();
    let schedule = workload.whir().unwrap();
    let corner = 0b1011_0000_0110;
    let point: Vec<u32> = (0..12).rev().flat_map(|bit| [corner >> bit & 1, 0, 0, 0, 0]).collect();
    let witness = Witness::new(schedule, (0..1 << 12).map(|i| 3 * i).collect(), &point).unwrap();
    let proof = Prover::new().open(schedule, &witness).unwrap();
    verify(&workload, &proof).unwrap();
    assert_eq!(statement(&proof).values[0][..4], (3 * corner).to_be_bytes());
    assert_eq!(statement(&proof).values[0][4..], [0; 28]);
}

#[test]
fn a_witness_must_fit() {
    let workload = small();
    let schedule = workload.whir().unwrap();
    let fault = |evaluations, point: &[u32]| {
        Witness::new(schedule, evaluations, point).unwrap_err().to_string()
    };
    assert!(fault(vec![0; 4095], &[0; 60]).contains("need 4096"));
    assert!(fault(vec![0; 4096], &[0; 59]).contains("need 60"));
    assert!(fault(vec![schedule.field().prime(); 4096], &[0; 60]).contains("not below the prime"));
    let other = Witness::random(tight().whir().unwrap(), 0);
    assert!(matches!(Prover::new().open(schedule, &other), Err(ProveError::Input(_))));
}

#[test]
fn seeds_select_proofs() {
    assert_eq!(prove(&small(), 1).unwrap(), prove(&small(), 1).unwrap());
    assert_ne!(
        statement(&prove(&small(), 1).unwrap()).commitment,
        statement(&prove(&small(), 2).unwrap()).commitment
    );
}

#[test]
fn progress_reaches_the_end() {
    let last = Arc::new(Mutex::new(0.0));
    let seen = last.clone();
    Prover::new().progress(move |_, done| *seen.lock().unwrap() = done).prove(&small(), 0).unwrap();
    assert_eq!(*last.lock().unwrap(), 1.0);
}

#[test]
fn memory_follows_the_witness_and_time_the_codeword() {
    let calibration = Calibration::measure();
    let [high, low] = [2, 6].map(|rate| {
        let workload = workload("koalabear-ext5", 22, &[4; 4], &[rate, 5, 8, 11], |_| {});
        calibration.estimate(workload.whir().unwrap())
    });
    assert!(low.seconds > 3.0 * high.seconds);
    assert!(low.memory_bytes < high.memory_bytes * 5 / 4);
}

#[test]
fn a_workload_beyond_the_machine_is_refused_before_any_work() {
    // The reference would hold 2^37 values.
    let workload =
        workload("babybear-ext5", 30, &[10, 10, 10], &[7, 17, 27], |p| p.security_level = 60);
    let refusal = Prover::new().backend(Backend::Reference).prove(&workload, 0);
    assert!(matches!(refusal, Err(ProveError::Memory { .. })), "{refusal:?}");
}
