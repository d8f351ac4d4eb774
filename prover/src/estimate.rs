//! The time and the memory that a proof will take on this machine.

use std::hint::black_box;
use std::time::Instant;

use serde::Serialize;

use crate::cpu::commit::coset_buffers;
use crate::kernels::{Aligned, Isa, MAX_PASS_LEVELS, TILE_DEPTH, Twiddles};
use crate::whir::{Oracle, Schedule};
use crate::{Backend, Field, ProveError};

/// The program itself, its stacks and its small tables.
const BASE_BYTES: u64 = 8 << 20;

// What whole stages cost against the bare kernels, from `cargo bench --bench prover`.
const HASHING_OVERHEAD: f64 = 1.1;
const ENCODING_OVERHEAD: f64 = 1.7;

/// What a proof is expected to need.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean time. A proof of work is a lottery, so one run may take several times this.
    pub seconds: f64,
    /// The peak of resident memory, the witness included.
    pub memory_bytes: u64,
    /// Whether the time is only a lower bound, as it is where Plonky3 does the proving.
    pub at_least: bool,
}

/// The speed of the CPU back end's kernels on all threads of the current rayon pool.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The vector instructions in use: `avx512`, `avx2`, `neon-sha3`, `neon` or `portable`.
    pub instructions: &'static str,
    /// The threads that were measured together.
    pub threads: usize,
    /// Bare Keccak permutations a second.
    pub permutations_per_second: f64,
    /// Butterflies a second, on data in the first cache.
    pub butterflies_per_second: f64,
}

impl Calibration {
    /// Runs the kernels for a few hundredths of a second.
    pub fn measure() -> Self {
        const PERMUTATIONS: usize = 1 << 16;
        const VALUES: usize = 1 << 12;
        const PASSES: usize = 1 << 12;

        let isa = Isa::best();
        let twiddles = Twiddles::new(Field::all().next().expect("the table has rows"));
        let heap = twiddles.heap(1, MAX_PASS_LEVELS);
        let transform = || {
            let mut block = Aligned::new(VALUES);
            for _ in 0..PASSES {
                let block = black_box(block.as_mut_slice());
                isa.split(twiddles.modulus, None, block, (&heap, 1), MAX_PASS_LEVELS);
            }
        };
        Self {
            instructions: isa.name(),
            threads: rayon::current_num_threads(),
            permutations_per_second: rate(PERMUTATIONS, || {
                _ = black_box(isa.permutations(PERMUTATIONS))
            }),
            butterflies_per_second: rate(PASSES * MAX_PASS_LEVELS * VALUES / 2, transform),
        }
    }

    /// What the CPU back end needs for `schedule`. This is arithmetic only.
    pub fn estimate(&self, schedule: &Schedule) -> Estimate {
        let field = schedule.field();
        let commit = |oracle: &Oracle| {
            HASHING_OVERHEAD * oracle.permutations() as f64 / self.permutations_per_second
                + ENCODING_OVERHEAD * oracle.butterflies() as f64 / self.butterflies_per_second
        };
        // Opening, summing and folding are passes over the polynomial at about a butterfly a value.
        let (mut weights, mut passes) = (field.degree(), 0);
        for oracle in schedule.oracles() {
            weights += 2 * field.degree() * oracle.ood_samples;
            passes += (weights + field.degree() + oracle.queries)
                * (oracle.entry_degree << oracle.variables);
            weights += oracle.queries;
        }
        let (first, later) = schedule.oracles().split_first().expect("a schedule has an oracle");
        let rest =
            later.iter().map(commit).sum::<f64>() + passes as f64 / self.butterflies_per_second;

        // An attempt ends at the first proof of work that none of the nonces solves.
        let nonces = if schedule.has_wide_nonces() { f64::INFINITY } else { field.prime().into() };
        let (mut tries, mut survival) = (0.0, 1.0);
        for mean in schedule.grinds().into_iter().map(|bits| (bits as f64).exp2()) {
            survival *= 1.0 - (-nonces / mean).exp();
            tries += survival * mean;
        }
        Estimate {
            seconds: commit(first) + (rest + tries / self.permutations_per_second) / survival,
            memory_bytes: whir_bytes(schedule, Backend::Cpu, self.threads),
            at_least: false,
        }
    }
}

/// The best of a few runs on all threads at once, as other work on the machine only slows a run.
fn rate(units: usize, work: impl Fn() + Sync) -> f64 {
    let run = |_| {
        let start = Instant::now();
        let threads = rayon::broadcast(|_| work()).len();
        (units * threads) as f64 / start.elapsed().as_secs_f64()
    };
    (0..5).map(run).fold(0.0, f64::max)
}

pub(crate) fn whir_bytes(schedule: &Schedule, backend: Backend, threads: usize) -> u64 {
    let degree = schedule.field().degree() as u64;
    let polynomial = |oracle: &Oracle| (4 * oracle.entry_degree as u64) << oracle.variables;
    let folded = |oracle: &Oracle| (4 * degree) << (oracle.variables - oracle.fold);
    let (oracles, witness) = (schedule.oracles(), polynomial(&schedule.oracles()[0]));
    let peak = match backend {
        Backend::Cpu => {
            // The first tree outlives the others, for further attempts.
            let trees: u64 = oracles.iter().map(|o| 64 << o.depth.saturating_sub(TILE_DEPTH)).sum();
            let while_working = |(t, oracle): (usize, &Oracle)| {
                let held: u64 = oracles[1..=t].iter().rev().take(2).map(polynomial).sum();
                let tiles =
                    (2 * 4 * oracle.queries as u64 * oracle.row_width() as u64) << TILE_DEPTH;
                held + (coset_buffers(oracle, threads) as u64 * polynomial(oracle))
                    .max(folded(oracle) + tiles)
            };
            trees + oracles.iter().enumerate().map(while_working).max().unwrap_or(0)
        }
        Backend::Reference => {
            // A tree is dropped once the next one stands.
            let tree = |oracle: &Oracle| (4 * oracle.row_width() as u64 + 64) << oracle.depth;
            let pair = |t: usize| oracles[t..].iter().take(2).map(tree).sum::<u64>();
            let twiddles = oracles.iter().map(|oracle| 8 << oracle.depth).max().unwrap_or(0);
            2 * witness
                + 2 * folded(&oracles[0])
                + twiddles
                + (0..oracles.len()).map(pair).max().unwrap_or(0)
        }
    };
    BASE_BYTES + witness + peak
}

/// Refuses more than the memory of this machine, or of its container. Zero stands for unknown.
pub(crate) fn within_machine(needed: u64) -> Result<u64, ProveError> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    match system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory) {
        present if (1..needed).contains(&present) => Err(ProveError::Memory { needed, present }),
        _ => Ok(needed),
    }
}
