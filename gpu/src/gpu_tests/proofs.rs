use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use extfield_circuits::hash_chain;
use extfield_prover::engine::{Channel, Cpu, Engine, Polynomial, Puzzle, Tick, Tree, Weight};
use extfield_prover::whir::{Oracle, Parameters, Schedule};
use extfield_prover::{Proof, ProveError, Prover, Workload, circle, prove};

use super::{devices, field};
use crate::plan::Router;
use crate::{Accelerator, Gpu};

pub fn whir(name: &str) -> Workload {
    let mut parameters = Parameters::new(field(name), 10, &[3, 3], &[5, 7]);
    (parameters.security_level, parameters.pow_bits) = (40, 8);
    Workload::new("test", Schedule::new(parameters).unwrap()).unwrap()
}

pub fn circle() -> Workload {
    let mut parameters = circle::Parameters::new(6, 8, 2, 5);
    (parameters.digest_bytes, parameters.query_pow_bits) = (20, 8);
    Workload::new("test", circle::Stark::new(parameters).unwrap()).unwrap()
}

#[test]
fn proofs_are_the_cpus_byte_for_byte() {
    for gpu in devices() {
        for workload in [whir("koalabear-ext4"), whir("babybear-ext5"), circle()] {
            let proof = gpu.prover().prove(&workload, 5).unwrap();
            assert_eq!(proof.encode(), prove(&workload, 5).unwrap().encode());
        }
    }
}

#[test]
fn an_air_commits_sums_and_grinds_on_the_device() {
    struct Counter(Arc<dyn Engine>, [AtomicUsize; 3]);
    impl Engine for Counter {
        fn grind(&self, p: &Puzzle, n: Range<u64>, t: Tick) -> Result<Option<u64>, ProveError> {
            self.1[0].fetch_add(1, Relaxed);
            self.0.grind(p, n, t)
        }
        fn commit(
            &self,
            p: &Polynomial,
            o: &Oracle,
            d: usize,
            t: Tick,
        ) -> Result<Box<dyn Tree>, ProveError> {
            self.1[1].fetch_add(1, Relaxed);
            self.0.commit(p, o, d, t)
        }
        fn sumcheck(
            &self,
            p: &Polynomial,
            w: &[Weight],
            r: usize,
            c: &mut dyn Channel,
        ) -> Result<Polynomial, ProveError> {
            self.1[2].fetch_add(1, Relaxed);
            self.0.sumcheck(p, w, r, c)
        }
    }
    let Some(gpu) = devices().first() else { return };
    let text = "version = 1\nname = 'test'\nprotocol = 'air'\nconstraints = 'c'\nheights = [8]\nsecurity_level = 24";
    let files = |_: &str, _| Ok(hash_chain::constraints().encode());
    let workload = Workload::from_toml_with(text, &files).unwrap();
    let (stark, instance) = (workload.air().unwrap(), hash_chain::example(8, 0));
    let counter = Arc::new(Counter(gpu.engine(), Default::default()));
    let proof = Prover::new().engine(counter.clone()).prove_air(stark, &instance).unwrap();
    assert_eq!(proof, Prover::new().prove_air(stark, &instance).unwrap());
    let (schedule, counts) = (stark.schedule(), counter.1.each_ref().map(|n| n.load(Relaxed)));
    let sumchecks = schedule.oracles().len() + usize::from(schedule.final_variables() > 0);
    assert_eq!(counts, [schedule.grinds().len(), schedule.oracles().len(), sumchecks]);
}

/// The outcome under `gpu`, then under `auto` with its notes.
fn outcomes(
    gpu: Option<&Gpu>,
    engine: &Arc<dyn Engine>,
    workload: &Workload,
) -> (ProveError, Proof, String) {
    let folder = tempfile::tempdir().unwrap();
    let router = Router::new(None, Some(&folder.path().join("plan")), &|_| {});
    let notes = RefCell::new(String::new());
    let [strict, auto] = [None, Some(Arc::new(router))].map(|router| {
        let accelerator = Accelerator { gpu: gpu.cloned(), engine: engine.clone(), router };
        let make = |prover: &Prover| prover.prove(workload, 1);
        accelerator.prove(workload, &Prover::new(), make, |note| notes.borrow_mut().push_str(&note))
    });
    (strict.unwrap_err(), auto.unwrap(), notes.take())
}

#[test]
fn a_wrong_result_yields_no_bad_proof() {
    struct Faulty;
    impl Engine for Faulty {
        fn sumcheck(
            &self,
            polynomial: &Polynomial,
            weights: &[Weight],
            rounds: usize,
            channel: &mut dyn Channel,
        ) -> Result<Polynomial, ProveError> {
            Cpu::default().sumcheck(polynomial, &weights[1..], rounds, channel)
        }
    }
    let workload = whir("koalabear-ext4");
    let (fault, proof, notes) = outcomes(None, &(Arc::new(Faulty) as _), &workload);
    assert!(fault.to_string().contains("does not verify"), "{fault}");
    assert_eq!(proof.encode(), prove(&workload, 1).unwrap().encode());
    assert!(notes.contains("the CPU proves instead"));
}

#[test]
fn a_lost_device_yields_no_bad_proof() {
    if devices().is_empty() {
        return;
    }
    for workload in [whir("koalabear-ext4"), circle()] {
        let gpu = Gpu::open().unwrap();
        gpu.0.device.destroy();
        let (fault, proof, notes) = outcomes(Some(&gpu), &gpu.engine(), &workload);
        assert!(fault.to_string().contains("the GPU failed"), "{fault}");
        assert_eq!(proof.encode(), prove(&workload, 1).unwrap().encode());
        assert!(notes.contains("the CPU proves instead"));
    }
}
