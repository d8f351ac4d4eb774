//! Our prover of `binary-keccak` in a default build against stock Plonky3, built for this machine.
//!
//! Run `cargo bench -p extfield-binary --bench keccak`. Both prove 2,621 permutations in 2^16 rows
//! with one schedule, and neither grinds. Plonky3 proves its own `KeccakBinaryAir`, which has fewer
//! constraints: it neither chains the hashes nor ties them to public values. Each measurement is a
//! process of its own, with its own peak of memory. `EXTFIELD_PEER` may name a build of the peer.

// The peer here is another crate, so the part that builds this program again is not used.
#[allow(dead_code)]
#[path = "../../prover/benches/peer/mod.rs"]
mod turns;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use extfield_binary::air::{LastRow, Stark, prove};
use extfield_binary::whir::Parameters;
use extfield_binary::{Basis, Carryless};
use extfield_circuits::keccak_chain::KeccakChain;
use extfield_prover::engine::{Engine, Puzzle, Tick};
use extfield_prover::{ProveError, Prover};
use serde_json::json;

use self::turns::{Figures, median, peak_mib, run};

const TURNS: usize = 3;
const HEIGHT: usize = 1 << 16;

/// The first oracle's log inverse rate in `binary-keccak`, and one at which encoding counts for less.
const RATES: [&str; 2] = ["6", "4"];

/// Takes the first nonce, whether or not it solves the puzzle.
struct NoWork;

impl Engine for NoWork {
    fn grind(&self, _: &Puzzle, nonces: Range<u64>, _: Tick) -> Result<Option<u64>, ProveError> {
        Ok(Some(nonces.start))
    }
}

fn ours(rate: usize) {
    let chain = KeccakChain::new(HEIGHT);
    let stark =
        Stark::new(chain.constraints(), HEIGHT, 100, (Basis::Ghash, LastRow::Guarded)).unwrap();
    let log_inv_rates = Vec::from_iter((0..4).map(|t| rate + 3 * t));
    let usual = stark.schedule().parameters().clone();
    let parameters = Parameters { security_level: 105, pow_bits: 28, log_inv_rates, ..usual };
    let (stark, trace) = (stark.with_schedule(parameters).unwrap(), chain.example(0));

    let start = Instant::now();
    prove(&Prover::new().engine(Arc::new(NoWork)), &stark, &trace).unwrap();
    println!("{}", json!({ "seconds": start.elapsed().as_secs_f64(), "mib": peak_mib() }));
}

fn build_peer() -> PathBuf {
    eprintln!("building the peer with -C target-cpu=native");
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stock-keccak");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peer"));
    cargo.args(["build", "--release", "--target-dir"]).arg(&target);
    assert!(cargo.env("RUSTFLAGS", "-C target-cpu=native").status().unwrap().success());
    target.join("release/stock-keccak")
}

fn main() {
    if let Some(rate) = std::env::args().nth(1).and_then(|rate| rate.parse().ok()) {
        return ours(rate);
    }
    let peer = std::env::var_os("EXTFIELD_PEER").map_or_else(build_peer, PathBuf::from);
    let (own, threads) = (std::env::current_exe().unwrap(), rayon::current_num_threads());
    println!(
        "{threads} threads, {} products, the median of {TURNS} turns\n",
        Carryless::best().name()
    );
    println!(
        "| Log rate | Ours | Plonky3 | Ratio | Our memory | Plonky3's |\n|--:|--:|--:|--:|--:|--:|"
    );
    for rate in RATES {
        let sides = [(&own, "ours"), (&peer, "early"), (&peer, "late")];
        let turn = |_| sides.map(|(program, side)| run(program, threads, &[rate, side]));
        let turns: Vec<[Figures; 3]> = (0..TURNS).map(turn).collect();
        let [ours, early, late] = [0, 1, 2]
            .map(|side| median(&Vec::from_iter(turns.iter().map(|turn| turn[side].clone()))));
        // Plonky3 has the better of its two ways, in each figure.
        let [seconds, mib] = ["seconds", "mib"].map(|key| early[key].min(late[key]));
        let (time, memory) = (ours["seconds"], ours["mib"]);
        let ratio = time / seconds;
        println!(
            "| {rate} | {time:.2} s | {seconds:.2} s | {ratio:.2} | {memory:.0} MiB | {mib:.0} MiB |"
        );
    }
}
