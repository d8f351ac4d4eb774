//! What every trial is made of: an engine, seeded input and a clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use extfield_prover::ProveError;
use extfield_prover::engine::{Cpu, Engine};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::Gpu;
use crate::engine::{Tuned, Tuning};

/// Seeded values from 1 to below `order`.
pub fn random_values(order: u32, count: usize, seed: u64) -> Vec<u32> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| 1 + rng.next_u32() % (order - 1)).collect()
}

/// The device and its tuning, or nothing for the CPU.
pub(crate) type Runner<'a> = Option<(&'a Gpu, Tuning)>;
/// How long the step took, copies included, and its output or enough of it to show a fault.
pub(crate) type Outcome = Result<(Duration, Vec<u32>), ProveError>;
pub(crate) type Trial = Box<dyn Fn(Runner) -> Outcome>;

pub(crate) fn engine(runner: Runner) -> Arc<dyn Engine> {
    match runner {
        Some((gpu, tuning)) => Arc::new(Tuned(gpu.clone(), tuning)),
        None => Arc::new(Cpu::default()),
    }
}

pub(super) fn timed<T, E>(run: impl FnOnce() -> Result<T, E>) -> Result<(Duration, T), E> {
    let started = Instant::now();
    run().map(|output| (started.elapsed(), output))
}

pub(super) fn words(digests: &[[u8; 32]]) -> impl Iterator<Item = u32> {
    digests.as_flattened().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
}
