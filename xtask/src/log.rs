//! Progress on standard error.

use extfield_experiments::{Error, Progress};
use extfield_prover::{Proof, Workload};

pub struct Log;

impl Progress for Log {
    fn step(&self, task: &str, done: usize, total: usize) {
        if done.is_multiple_of(10) {
            eprintln!("{task}: {done} of {total}");
        }
    }

    fn prove(&self, workload: &Workload, seed: u64) -> Result<Proof, Error> {
        eprintln!("proving {} with seed {seed}", workload.name());
        ().prove(workload, seed)
    }
}
