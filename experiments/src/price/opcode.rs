//! The time of the opcode `MULFIELD`, against its drafted gas.

use std::hint::black_box;
use std::time::Instant;

use extfield_precompiles::{Backend, mulfield};
use serde::Serialize;

use super::schedule::GAS_PER_NANOSECOND;

/// Products in one timing: well within a scheduler's time slice.
const BURST: u32 = 5_000;

/// One product in one client, without the EVM around it.
#[derive(Debug, Serialize)]
pub(super) struct Timing {
    pub client: &'static str,
    pub nanoseconds: f64,
    /// At the drafted gas.
    pub mgas_per_second: f64,
    /// What the method of the precompiles' prices would charge.
    pub gas_asked: f64,
}

/// The portable arithmetic, and the carry-less instructions where this CPU has them.
pub(super) fn backends() -> impl Iterator<Item = (&'static str, Backend)> {
    let carryless = Backend::has_carryless().then_some(("Rust, carry-less", Backend::Avx512));
    [("Rust, portable", Backend::Portable)].into_iter().chain(carryless)
}

pub(super) fn measure(go: Option<f64>, margin: f64, passes: u32) -> Vec<Timing> {
    let shortest = |backend| (0..10 * passes).map(|_| time(backend)).fold(f64::INFINITY, f64::min);
    let rust = backends().map(|(client, backend)| (client, shortest(backend)));
    let timings =
        rust.chain(go.map(|go| ("Go, portable", go))).map(|(client, nanoseconds)| Timing {
            client,
            nanoseconds,
            mgas_per_second: 1e3 * f64::from(mulfield::GAS) / nanoseconds,
            gas_asked: (nanoseconds * GAS_PER_NANOSECOND * margin).ceil(),
        });
    timings.collect()
}

/// Each product waits for the last, which is the worst case. No operand changes the time.
fn time(backend: Backend) -> f64 {
    let (mut product, start) = (3, Instant::now());
    for _ in 0..BURST {
        product = mulfield::product(backend, product, black_box(u128::MAX / 7));
    }
    black_box(product);
    start.elapsed().as_nanos().max(1) as f64 / f64::from(BURST)
}
