//! The GPU against our CPU prover on all cores, in turns in one run, copies included. The last
//! rows are against Plonky3, so build with `RUSTFLAGS="-C target-cpu=native"`.
//!
//! `cargo bench --bench gpu [-- WORD...]` runs the rows whose names have one of the words, or all.

use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use extfield_experiments::workloads;
use extfield_gpu::Gpu;
use extfield_gpu::plan::{Machine, random_values};
use extfield_prover::circle::{Parameters, Stark};
use extfield_prover::engine::{Cpu, Engine, Polynomial, Puzzle, keccak};
use extfield_prover::whir::Oracle;
use extfield_prover::{Field, Prover, verify};

const DIGEST_BYTES: usize = 20;
const CIRCLE_COLUMNS: usize = 64;
/// The timed turns of a step, and of a whole proof. Each has its own input.
const STEP_TURNS: u64 = 9;
const PROOF_TURNS: u64 = 3;

fn main() -> Result<()> {
    let gpu = Gpu::open()?;
    let adapter = gpu.adapter();
    ensure!(!adapter.software, "{adapter}: its times would not be a GPU's");
    println!("GPU {adapter}\nCPU {}\n", Machine::new(Some(&gpu)).processor);
    println!("{:44} {:>9} {:>9} {:>6}  least to most", "", "CPU ms", "GPU ms", "ratio");
    let engines = [&Cpu::default() as &dyn Engine, &*gpu.engine()];

    let puzzle = |seed: u64| Puzzle { state: keccak(&seed.to_be_bytes()), bits: 28, wide: false };
    compare("grind, 28 bits", STEP_TURNS, puzzle, |side, puzzle| {
        Ok(engines[side].grind(puzzle, 0..1 << 32, &|_| {})?)
    })?;

    let field = Field::from_name("koalabear-ext5").context("no such field")?;
    for (variables, fold, log_inv_rate) in [(22, 4, 4), (26, 4, 1), (22, 6, 7)] {
        let oracle = Oracle::shape(variables, fold, log_inv_rate, 1);
        let (encoded, width) = (variables + log_inv_rate, oracle.row_width());
        let name = format!("commit, 2^{variables} encoded to 2^{encoded}, rows of {width}");
        let polynomial = |seed| {
            Polynomial::new(field, variables, random_values(field.prime(), 1 << variables, seed))
        };
        compare(&name, STEP_TURNS, polynomial, |side, polynomial| {
            Ok(engines[side].commit(polynomial, &oracle, DIGEST_BYTES, &|_| {})?.root())
        })?;
    }

    let provers = [Prover::new(), gpu.prover()];
    for name in ["whir-ext5", "whir-ext5-small", "circle-stark"] {
        let workload = workloads::named(name).expect("it is built in");
        compare(
            &format!("prove and verify {name}"),
            PROOF_TURNS,
            |seed| seed,
            |side, &seed| {
                let proof = provers[side].prove(&workload, seed)?;
                verify(&workload, &proof)?;
                Ok(proof.encode())
            },
        )?;
    }

    // Plonky3 runs once, with our Keccak. An untimed proof gives it the λ for the transcript.
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    for log_rows in [16, 18, 20, 22] {
        let stark = Stark::new(Parameters::new(log_rows, CIRCLE_COLUMNS, 1, 100))?;
        let name = format!("circle 2^{log_rows} rows, Plonky3 on one thread");
        let input = |seed| {
            let trace = stark.trace(seed);
            provers[1].prove_trace(&stark, &trace).map(|proof| (trace, proof))
        };
        compare(&name, if log_rows < 22 { PROOF_TURNS } else { 1 }, input, |side, input| {
            let (trace, ours) = input.as_ref().map_err(|error| anyhow!("{error}"))?;
            Ok(match side {
                0 => one_thread.install(|| Prover::new().prove_trace_again(&stark, trace, ours))?,
                _ => provers[1].prove_trace(&stark, trace)?,
            })
        })?;
    }
    Ok(())
}

/// Prints the median times of side 0 (the CPU) and side 1, and the median of the turns' ratios.
fn compare<I, O: PartialEq>(
    name: &str,
    count: u64,
    input: impl Fn(u64) -> I,
    run: impl Fn(usize, &I) -> Result<O>,
) -> Result<()> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
        return Ok(());
    }
    let mut turns = Vec::new();
    // The first turn only warms up.
    for seed in 0..=count {
        let input = input(seed);
        let timed = |side| {
            let started = Instant::now();
            run(side, &input).map(|output| (1e3 * started.elapsed().as_secs_f64(), output))
        };
        let ((on_cpu, expected), (on_gpu, output)) = (timed(0)?, timed(1)?);
        ensure!(output == expected, "{name}: the outputs differ for seed {seed}");
        turns.extend((seed > 0).then_some([on_cpu, on_gpu, on_cpu / on_gpu]));
    }
    let [(on_cpu, ..), (on_gpu, ..), (ratio, least, most)] = [0, 1, 2].map(|column| {
        turns.sort_by(|a, b| a[column].total_cmp(&b[column]));
        (turns[turns.len() / 2][column], turns[0][column], turns[turns.len() - 1][column])
    });
    println!("{name:44} {on_cpu:9.1} {on_gpu:9.1} {ratio:6.1}  {least:.1} to {most:.1}");
    Ok(())
}
