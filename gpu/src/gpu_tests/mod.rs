//! Every kernel against the CPU. With no device these tests say so and pass, unless
//! `EXTFIELD_REQUIRE_GPU` is set.

mod batch;
mod cache;
mod circle;
mod commit;
mod grind;
mod merkle;
mod plan;
mod proofs;
mod shader;
mod sumcheck;
mod vector;

use std::io::Write;
use std::sync::LazyLock;

use extfield_prover::Field;

use crate::Gpu;

/// The buffers of the lesser device, which make small work split.
const SMALL_BUFFER_BYTES: u64 = 1 << 14;

static DEVICES: LazyLock<Result<[Gpu; 2], crate::Error>> =
    LazyLock::new(|| Ok([Gpu::open()?, Gpu::open_limited(SMALL_BUFFER_BYTES, false)?]));

/// The device as it is, then with small buffers and no 64-bit integers. Empty if there is none.
fn devices() -> &'static [Gpu] {
    DEVICES.as_ref().map(|both| &both[..]).unwrap_or_else(|error| {
        assert!(std::env::var_os("EXTFIELD_REQUIRE_GPU").is_none(), "{error}");
        // The harness hides `eprintln!`, and not this.
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        _ = writeln!(std::io::stderr(), "SKIPPED on the GPU, as there is none: {test}");
        &[]
    })
}

fn field(name: &str) -> Field {
    Field::from_name(name).unwrap()
}
