//! Timing calls from input bytes to output bytes.

use std::hint::black_box;
use std::time::{Duration, Instant};

use extfield_precompiles::vectors::{random_input, worst_shape};
use extfield_precompiles::{Backend, Operation, PrecompileSet, Shape};

use crate::Error;

/// Shorter than a scheduler's time slice, so that some passes run undisturbed on a busy machine.
const BURST: Duration = Duration::from_micros(150);

/// Takes the name of a stage and the fraction of it that is done.
pub(super) type Listener<'a> = &'a dyn Fn(&'static str, f64);

/// The time of one call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub shape: Shape,
    /// Whether the last operand is out of range: the fault that is found last. A binary field has
    /// no such operand, so there only an inversion fails, on a zero.
    pub failing: bool,
    pub nanoseconds: f64,
}

impl Sample {
    pub fn input(&self) -> Vec<u8> {
        let mut input = random_input(&self.shape, 1);
        if self.failing && self.shape.field().is_binary() {
            *input.last_chunk_mut().expect("a failing call has an operand") = [0; 16];
        } else if self.failing {
            *input.last_chunk_mut().expect("a failing call has an operand") = [0xff; 4];
        }
        input
    }
}

/// Sizes that single out each term of a price, the usual sizes, and the limits.
fn calls(set: &PrecompileSet) -> Vec<Sample> {
    let mut calls = Vec::new();
    for (operation, flags, field, _) in set.entries() {
        let Some(worst) = worst_shape(operation, field, flags) else { continue };
        let usual = if worst.width() == worst.n() { 16 } else { 4 };
        let sizes = if operation.has_rows() {
            vec![
                (1, 1),
                (worst.n(), 0),
                (1, 1024),
                (usual, 16),
                (worst.n(), 1),
                (worst.n(), worst.m()),
            ]
        } else {
            vec![(1, 0), (4, 0), (9, 0), (32, 0), (1024, 0)]
        };
        let shapes =
            sizes.into_iter().filter_map(|(n, m)| Shape::new(operation, field, flags, n, m).ok());
        let sample = |shape, failing| Sample { shape, failing, nanoseconds: f64::INFINITY };
        let first = calls.len();
        calls.extend(shapes.map(|shape| sample(shape, false)));
        if field.is_binary() && operation != Operation::InvBatch {
            continue;
        }
        calls.push(sample(worst, true));
        if calls[first].shape != worst {
            calls.push(sample(calls[first].shape, true));
        }
    }
    calls
}

/// The samples of the portable path, and of the path that a node takes on this CPU.
pub(super) fn measure(
    set: &PrecompileSet,
    passes: u32,
    progress: Listener<'_>,
) -> Result<(Vec<Sample>, Vec<Sample>), Error> {
    let (mut portable, mut vector) = (calls(set), calls(set));
    let inputs: Vec<_> = portable.iter().map(Sample::input).collect();
    // Each pass visits every call, so that a slow second cannot spoil all timings of one.
    for pass in 0..passes {
        for (i, input) in inputs.iter().enumerate() {
            time(set, Backend::Portable, input, &mut portable[i])?;
            time(set, Backend::Avx512, input, &mut vector[i])?;
            progress(
                "timing",
                (f64::from(pass) + i as f64 / inputs.len() as f64) / f64::from(passes),
            );
        }
    }
    Ok((portable, vector))
}

fn time(
    set: &PrecompileSet,
    backend: Backend,
    input: &[u8],
    sample: &mut Sample,
) -> Result<(), Error> {
    let address = sample.shape.address();
    let run =
        || black_box(set.run_on(backend, black_box(address), black_box(input), u64::MAX)).is_ok();
    let start = Instant::now();
    if run() == sample.failing {
        return Err(Error::Check(format!("a call that was to be timed went wrong: {sample:?}")));
    }
    let guess = sample.nanoseconds.min(start.elapsed().as_nanos() as f64).max(1.0);
    let count = (BURST.as_nanos() as f64 / guess).ceil();
    let start = Instant::now();
    for _ in 0..count as u64 {
        run();
    }
    sample.nanoseconds = sample.nanoseconds.min(start.elapsed().as_nanos().max(1) as f64 / count);
    Ok(())
}
