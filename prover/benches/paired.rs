//! Our prover in a default build against Plonky3's built with `-C target-cpu=native`.
//!
//! Run `cargo bench -p extfield-prover --bench paired`. It builds this same program again with
//! that flag, unless `EXTFIELD_PEER` names such a build, and then runs the two in turns. Each
//! measurement is a process of its own, so that it has its own peak of memory.

mod peer;

use std::hint::black_box;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use extfield_prover::engine::{Cpu, Engine, Isa, Puzzle, keccak};
use extfield_prover::whir::{Oracle, Parameters, Schedule, Witness};
use extfield_prover::{Calibration, Field, Prover};
use p3_keccak::{Keccak256Hash, KeccakF, VECTOR_LEN};
use p3_symmetric::{CryptographicHasher, Permutation};

use self::peer::{Figures, median, peak_mib, run};

const TURNS: usize = 7;

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let figures = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--prove", backend, variables] => prove(backend, variables.parse().unwrap()),
        ["--keccak"] => keccak_rates(),
        ["--bench", ..] => return compare(),
        // `cargo test --all-targets` runs benchmarks without `--bench`.
        _ => return,
    };
    println!("{}", serde_json::to_string(&figures).unwrap());
}

/// The rates of `whir-ext5`, carried on to further oracles, without grinding.
fn schedule(variables: usize) -> Schedule {
    let oracles = (variables - 6).div_ceil(4);
    let field = Field::from_name("koalabear-ext5").unwrap();
    let (folds, rates) = (&[4; 5][..oracles], &[4, 5, 8, 11, 14][..oracles]);
    Schedule::new(Parameters::new(field, variables, folds, rates)).unwrap()
}

fn prove(backend: &str, variables: usize) -> Figures {
    let schedule = schedule(variables);
    let witness = Witness::random(&schedule, 0);
    let stages = Arc::new(Mutex::new(Vec::new()));
    let log = stages.clone();
    let prover = Prover::new().progress(move |stage, _| {
        let mut log = log.lock().unwrap();
        if log.last().is_none_or(|&(last, _)| last != stage) {
            log.push((stage, Instant::now()));
        }
    });
    let start = Instant::now();
    let (proof, reordering) = match backend {
        "reference" => prover.open_with_plonky3(&schedule, &witness).unwrap(),
        name => {
            let isa = Isa::available().find(|isa| isa.name() == name).unwrap_or_else(Isa::best);
            let prover = prover.engine(Arc::new(Cpu(isa)));
            (prover.open(&schedule, &witness).unwrap(), Default::default())
        }
    };
    let end = Instant::now();

    let mut figures = Figures::from([
        ("seconds".into(), (end - start - reordering).as_secs_f64()),
        ("mib".into(), peak_mib()),
        ("proof".into(), u32::from_be_bytes(keccak(proof.bytes()).as_chunks().0[0]).into()),
    ]);
    let mut stages = stages.lock().unwrap();
    stages.push(("", end));
    for pair in stages.windows(2) {
        *figures.entry(pair[0].0.into()).or_default() += (pair[1].1 - pair[0].1).as_secs_f64();
    }
    let calibration = Calibration::measure();
    let estimate = calibration.estimate(&schedule);
    let total =
        |count: fn(&Oracle) -> u64| schedule.oracles().iter().map(count).sum::<u64>() as f64;
    figures.extend([
        ("expected seconds".into(), estimate.seconds),
        ("expected mib".into(), (estimate.memory_bytes >> 20) as f64),
        ("hashing".into(), total(Oracle::permutations) / calibration.permutations_per_second),
        ("encoding".into(), total(Oracle::butterflies) / calibration.butterflies_per_second),
    ]);
    figures
}

/// Millions of permutations a second.
fn keccak_rates() -> Figures {
    const COUNT: usize = 1 << 22;
    let rate = |name: &str, work: &dyn Fn()| {
        let start = Instant::now();
        work();
        (name.to_owned(), COUNT as f64 / start.elapsed().as_secs_f64() / 1e6)
    };
    let batches = |hash: fn(&[u8], &mut [[u8; 32]])| {
        let (messages, mut digests) = ([7; 64 * 256], [[0; 32]; 256]);
        (0..COUNT / 256).for_each(|_| hash(black_box(&messages), black_box(&mut digests)));
    };
    Figures::from([
        rate("raw", &|| _ = black_box(Isa::best().permutations(COUNT))),
        rate("plonky3 raw", &|| {
            let mut state = [[1u64; VECTOR_LEN]; 25];
            (0..COUNT / VECTOR_LEN).for_each(|_| KeccakF.permute_mut(black_box(&mut state)));
        }),
        rate("grind", &|| {
            let puzzle = Puzzle { state: [0; 32], bits: 30, wide: false };
            let nonce = Cpu::default().grind(&puzzle, 0..COUNT as u64, &|_| {});
            assert_eq!(nonce.unwrap(), None, "the search must run to its end");
        }),
        rate("leaves", &|| batches(|messages, out| Isa::best().hash_many(messages, out))),
        rate("plonky3 leaves", &|| batches(|messages, out| Keccak256Hash.hash_many(messages, out))),
    ])
}

fn compare() {
    let ours = std::env::current_exe().unwrap();
    let peer = peer::program();
    let turns = |threads, our_args: &[&str], peer_args: &[&str]| -> (Vec<_>, Vec<_>) {
        (0..TURNS).map(|_| (run(&ours, threads, our_args), run(&peer, threads, peer_args))).unzip()
    };
    let all = rayon::current_num_threads();
    println!("{} kernels, default flags; the peer has -C target-cpu=native", Isa::best().name());
    println!("medians of {TURNS} turns\n");

    for threads in [1, all] {
        let (cpu, reference) =
            turns(threads, &["--prove", "cpu", "22"], &["--prove", "reference", "22"]);
        let ratios = cpu.iter().zip(&reference).map(|(cpu, peer)| peer["seconds"] / cpu["seconds"]);
        let (least, most) =
            ratios.fold((f64::MAX, 0.0), |(a, b), ratio| (ratio.min(a), ratio.max(b)));
        let (cpu, reference) = (median(&cpu), median(&reference));
        assert_eq!(cpu["proof"], reference["proof"], "the proofs differ");
        println!("2^22 evaluations, threads: {threads}");
        println!("  reference {:.3} s {:4.0} MiB", reference["seconds"], reference["mib"]);
        println!("  cpu       {:.3} s {:4.0} MiB", cpu["seconds"], cpu["mib"]);
        println!(
            "  {:.2} times as fast ({least:.2} to {most:.2}; target 1.7), in 1/{:.1} of the memory (target 1/6)",
            reference["seconds"] / cpu["seconds"],
            reference["mib"] / cpu["mib"],
        );
        println!(
            "  commit {:.3} s, of which bare permutations {:.3} and bare butterflies {:.3}",
            cpu["commit"], cpu["hashing"], cpu["encoding"],
        );
        println!("  open {:.3} s, sumcheck {:.3} s\n", cpu["open"], cpu["sumcheck"]);
    }

    let (cpu, native) = turns(1, &["--keccak"], &["--keccak"]);
    let (cpu, native) = (median(&cpu), median(&native));
    println!("millions of Keccak permutations a second, on one thread");
    println!("  raw: ours {:.1}, Plonky3's native {:.1}", cpu["raw"], native["plonky3 raw"]);
    println!(
        "  64-byte leaves in the peer: ours {:.1}, Plonky3's {:.1}",
        native["leaves"], native["plonky3 leaves"]
    );
    let share = 100.0 * cpu["grind"] / cpu["raw"].max(native["plonky3 raw"]);
    println!("  grinding {:.1}, {share:.0}% of the better raw rate (target 90%)\n", cpu["grind"]);

    println!("2^22 evaluations on one thread, by instruction set");
    for name in Isa::available().map(Isa::name) {
        let cpu = median(&[(); 3].map(|()| run(&ours, 1, &["--prove", name, "22"])));
        println!("  {name:8} {:.3} s", cpu["seconds"]);
    }

    println!("\nvariables  seconds  expected  ns/(n log n)   MiB  expected   threads: {all}");
    for variables in [18, 20, 22, 24] {
        let args = ["--prove", "cpu", &variables.to_string()];
        let cpu = median(&[(); 3].map(|()| run(&ours, all, &args)));
        let unit = 1e9 * cpu["seconds"] / f64::from(variables << variables);
        println!(
            "{variables:9} {:8.3} {:9.3} {unit:13.2} {:5.0} {:9.0}",
            cpu["seconds"], cpu["expected seconds"], cpu["mib"], cpu["expected mib"],
        );
    }
}
