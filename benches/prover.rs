//! The prover's stages on each instruction set of this processor.
//! The comparison with Plonky3 is `cargo bench -p extfield-prover --bench paired`.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use extfield_prover::engine::{Cpu, Engine, Isa, Polynomial, Puzzle};
use extfield_prover::whir::{Parameters, Schedule, Witness};
use extfield_prover::{Field, Workload, prove, verify};

fn stages(criterion: &mut Criterion) {
    const TRIES: u32 = 1 << 18;
    let field = Field::from_name("koalabear-ext5").unwrap();
    let schedule = Schedule::new(Parameters::new(field, 18, &[4; 3], &[4, 5, 8])).unwrap();
    let polynomial = Polynomial::new(field, 18, Witness::random_evaluations(&schedule, 0));
    let oracle = schedule.oracles()[0].clone();

    let mut group = criterion.benchmark_group("prover");
    group.sample_size(20);
    for isa in Isa::available() {
        group.throughput(Throughput::Elements(TRIES.into()));
        group.bench_function(BenchmarkId::new("grind", isa.name()), |bencher| {
            let puzzle = Puzzle { state: [0; 32], bits: 30, wide: false };
            bencher.iter(|| Cpu(isa).grind(&puzzle, 0..TRIES.into(), &|_| {}));
        });
        group.throughput(Throughput::Elements(1 << oracle.depth));
        group.bench_function(BenchmarkId::new("commit", isa.name()), |bencher| {
            bencher.iter(|| Cpu(isa).commit(&polynomial, &oracle, 20, &|_| {}).unwrap().root());
        });
    }
    group.finish();

    let workload = Workload::new("bench", schedule).unwrap();
    let proof = prove(&workload, 0).unwrap();
    criterion.bench_function("prover/verify", |b| b.iter(|| verify(&workload, &proof).unwrap()));
}

criterion_group!(benches, stages);
criterion_main!(benches);
