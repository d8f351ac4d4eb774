//! Nonces of 8 bytes, which need not look like field values.

use std::sync::{Arc, LazyLock};

use extfield_precompiles::{Field, Operation};
use extfield_prover::engine::{Journal, Puzzle};
use extfield_prover::{Proof, Prover, Workload, regions, verify};
use extfield_systems::calldata;

use crate::builds;
use crate::proofs::{accepted, refused};

/// Both halves of the nonces from here on are above the prime.
const HIGH: u64 = 0x7fff_ffff_ff00_0000;

struct StartHigh;

impl Journal for StartHigh {
    fn resume(&self, _: &Puzzle) -> u64 {
        HIGH
    }

    fn record(&self, _: &Puzzle, _: u64) {}
}

/// They grind too long for the tests that make many proofs.
pub fn workloads() -> [Workload; 2] {
    [include_str!("../workloads/headless.toml"), include_str!("../workloads/headless-one.toml")]
        .map(|text| Workload::from_toml(text).unwrap())
}

static PROOFS: LazyLock<[(Workload, Proof); 2]> = LazyLock::new(|| {
    workloads().map(|workload| {
        let schedule = workload.whir().unwrap();
        let last = &schedule.oracles()[1];
        assert!(schedule.derives_first_entry() && last.query_pow_bits > 0);
        assert_eq!(last.queries == 1, workload.name() == "headless-one");
        let proof = Prover::new().journal(Arc::new(StartHigh)).prove(&workload, 0).unwrap();
        (workload, proof)
    })
});

#[test]
fn a_nonce_above_the_prime_is_accepted() {
    for (workload, proof) in &*PROOFS {
        let high = proof.bytes().windows(5).filter(|&bytes| bytes == &HIGH.to_be_bytes()[..5]);
        assert_eq!(high.count(), workload.whir().unwrap().grinds().len());
        verify(workload, proof).unwrap();
        for (build, verifier) in builds::verifiers(workload) {
            assert_eq!(verifier.call(&calldata(proof)), accepted(), "{build}");
        }
    }
}

/// The row beside the nonce has a path of its own. A value that it let through would be `WrongRoot`.
#[test]
fn each_value_of_the_rows_after_a_nonce_must_be_canonical() {
    for (workload, proof) in &*PROOFS {
        let regions = regions(workload, proof).unwrap();
        let (_, rows) = regions.iter().rfind(|(name, _)| name.contains("rows")).unwrap();
        let field = workload.whir().unwrap().field();
        for ((build, verifier), (_, set)) in builds::verifiers(workload).iter().zip(builds::sets())
        {
            let calls = set.serves(Operation::Mac, 0, Field::from_id(field.id()).unwrap());
            for at in rows.clone().step_by(4) {
                let mut bytes = proof.bytes().to_vec();
                bytes[at..at + 4].copy_from_slice(&field.prime().to_be_bytes());
                let outcome = verifier.call(&calldata(&proof.with_bytes(bytes)));
                assert!(
                    outcome == refused("NonCanonical")
                        || calls && outcome == refused("PrecompileFailed"),
                    "{build}, byte {at}: {outcome:?}"
                );
            }
        }
    }
}
