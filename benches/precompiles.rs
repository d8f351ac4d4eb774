//! The precompiles from input bytes to output bytes. Criterion's "elements" are gas.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput};
use extfield_precompiles::vectors::{random_input, worst_shape};
use extfield_precompiles::{Backend, Field, PrecompileSet, Shape};

const FIELDS: [Field; 3] = [Field::KoalaBearExt5, Field::KoalaBearExt8, Field::Qm31];

fn main() -> anyhow::Result<()> {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .sample_size(20)
        .configure_from_args();
    let set = PrecompileSet::all();
    for (operation, flags, field, _) in set.entries().filter(|entry| FIELDS.contains(&entry.2)) {
        let mut group = criterion.benchmark_group(format!("{operation}/{field}/flags={flags}"));
        let least = Shape::new(operation, field, flags, 1, operation.has_rows().into())?;
        let worst = worst_shape(operation, field, flags).filter(|worst| *worst != least);
        for shape in [least].into_iter().chain(worst) {
            let (address, input, gas) =
                (shape.address(), random_input(&shape, 1), set.gas(&shape)?);
            group.throughput(Throughput::Elements(gas));
            for backend in Backend::available() {
                let id = BenchmarkId::new(
                    format!("n={},m={}", shape.n(), shape.m()),
                    format!("{backend:?}"),
                );
                group.bench_function(id, |b| {
                    b.iter(|| set.run_on(backend, address, black_box(&input), gas))
                });
            }
        }
        group.finish();
    }
    criterion.final_summary();
    Ok(())
}
