//! MAC against a plain Plonky3 loop, in alternating bursts. `EXTFIELD_MAC_PEER` names a build of
//! `peer/`, which runs as a process of its own so that it can have other compiler flags.

use std::error::Error;
use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use extfield_precompiles::vectors::random_input;
use extfield_precompiles::{Backend, Field, Operation, PrecompileSet, Shape};

const ROUNDS: usize = 500;

/// Prints the shortest time of each side, and how many times faster each of our backends is.
fn main() -> Result<(), Box<dyn Error>> {
    let Some(peer) = std::env::var_os("EXTFIELD_MAC_PEER") else {
        eprintln!("skipped: EXTFIELD_MAC_PEER is not set; see docs/speed.md");
        return Ok(());
    };
    let mut peer = Command::new(peer).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut requests = peer.stdin.take().ok_or("no input")?;
    let mut answers = BufReader::new(peer.stdout.take().ok_or("no output")?).lines();
    let set = PrecompileSet::all();
    for field in [Field::KoalaBearExt4, Field::KoalaBearExt5, Field::KoalaBearExt8] {
        for (n, count) in [(1, 5000), (16, 1000), (1024, 20)] {
            let shape = Shape::new(Operation::Mac, field, 0, n, 0)?;
            let (address, input) = (shape.address(), random_input(&shape, 1));
            let request = format!("{count} {}\n", const_hex::encode(&input));
            let mut theirs = f64::INFINITY;
            let mut ours: Vec<_> = Backend::available().map(|b| (b, f64::INFINITY)).collect();
            for _ in 0..ROUNDS {
                requests.write_all(request.as_bytes())?;
                let answer = answers.next().ok_or("the peer ended")??;
                let (nanoseconds, output) = answer.split_once(' ').ok_or("a bad answer")?;
                theirs = theirs.min(nanoseconds.parse::<f64>()? / f64::from(count));
                for (backend, best) in &mut ours {
                    let run = || {
                        set.run_on(
                            *backend,
                            black_box(address),
                            black_box(&input),
                            black_box(u64::MAX),
                        )
                    };
                    assert!(const_hex::encode(run()?.bytes) == output, "the peer disagrees");
                    let start = Instant::now();
                    (0..count).for_each(|_| drop(black_box(run())));
                    *best = best.min(start.elapsed().as_nanos() as f64 / f64::from(count));
                }
            }
            print!("{field} n={n:<4}  peer {theirs:7.1} ns");
            for (backend, time) in ours {
                print!("  {backend:?} {time:7.1} ns {:5.2}x", theirs / time);
            }
            println!();
        }
    }
    drop(requests);
    assert!(peer.wait()?.success(), "the peer failed");
    Ok(())
}
