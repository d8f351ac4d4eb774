//! How far a proof has got, counted in Keccak permutations, which dominate its time.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use extfield_protocol::ProveError;

use crate::engine::{Engine, Journal, Puzzle, Tick};

/// A search reports to its journal after this many tries, which double until they take this long.
const FIRST_SLICE: u64 = 1 << 22;
const SLICE_TIME: Duration = Duration::from_millis(500);

pub(crate) type Listener = Arc<dyn Fn(&'static str, f64) + Send + Sync>;

pub(crate) struct Meter {
    pub journal: Option<Arc<dyn Journal>>,
    listener: Option<Listener>,
    total: u64,
    done: AtomicU64,
}

impl Meter {
    /// `total` is the sum of what the stages will expect.
    pub fn new(listener: Option<Listener>, total: u64) -> Self {
        Self { journal: None, listener, total, done: AtomicU64::new(0) }
    }

    /// Runs a stage. A grind that overruns `expected` holds the meter, and a lucky one jumps it.
    pub fn stage<T>(&self, name: &'static str, expected: u64, run: impl FnOnce(Tick) -> T) -> T {
        let (before, ticks) = (self.done.fetch_add(expected, Relaxed), AtomicU64::new(0));
        let tick = |count: u64| {
            if let Some(listener) = &self.listener {
                let done = before + expected.min(ticks.fetch_add(count, Relaxed) + count);
                listener(name, (done as f64 / self.total as f64).min(1.0));
            }
        };
        tick(0);
        run(&tick)
    }

    /// Runs a grind as a stage, from where the journal left it.
    pub fn grind(
        &self,
        engine: &dyn Engine,
        puzzle: &Puzzle,
        nonces: Range<u64>,
    ) -> Result<Option<u64>, ProveError> {
        self.stage("grind", 1 << puzzle.bits, |tick| {
            let Some(journal) = &self.journal else { return engine.grind(puzzle, nonces, tick) };
            let mut next = journal.resume(puzzle).clamp(nonces.start, nonces.end);
            tick(next - nonces.start);
            let mut slice = FIRST_SLICE;
            while next < nonces.end {
                let (started, end) = (Instant::now(), nonces.end.min(next + slice));
                let found = engine.grind(puzzle, next..end, tick)?;
                next = found.unwrap_or(end);
                journal.record(puzzle, next);
                if found.is_some() {
                    return Ok(found);
                }
                slice <<= u8::from(started.elapsed() < SLICE_TIME && slice < 1 << 40);
            }
            Ok(None)
        })
    }

    /// Goes back to `done`, for another attempt.
    pub fn rewind(&self, done: u64) {
        self.done.store(done, Relaxed);
    }
}
