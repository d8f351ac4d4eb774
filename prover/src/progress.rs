//! How far a proof has got, counted in Keccak permutations, which dominate its time.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::engine::Tick;

pub(crate) type Listener = Arc<dyn Fn(&'static str, f64) + Send + Sync>;

pub(crate) struct Meter {
    listener: Option<Listener>,
    total: u64,
    done: AtomicU64,
}

impl Meter {
    /// `total` is the sum of what the stages will expect.
    pub fn new(listener: Option<Listener>, total: u64) -> Self {
        Self { listener, total, done: AtomicU64::new(0) }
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

    /// Goes back to `done`, for another attempt.
    pub fn rewind(&self, done: u64) {
        self.done.store(done, Relaxed);
    }
}
