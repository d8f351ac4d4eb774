//! Progress on standard error.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use extfield_experiments::{Error, Progress};
use extfield_prover::{Proof, Prover, Workload};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

const STEPS: u64 = 1000;
/// The time between lines when standard error is a log, which cannot redraw a bar.
const LOG_SECONDS: u64 = 10;

/// A bar, which goes when this does.
pub struct Bar {
    bar: ProgressBar,
    start: Instant,
    lines: AtomicU64,
    /// A stage's name, and what is shown in its place.
    detail: Mutex<(&'static str, String)>,
}

impl Bar {
    pub fn new(task: &str) -> Self {
        let style =
            ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {elapsed:>4} {msg:8}");
        let bar = ProgressBar::new(STEPS)
            .with_style(style.expect("the template is valid"))
            .with_prefix(task.to_owned())
            .with_finish(ProgressFinish::AndClear);
        Self { bar, start: Instant::now(), lines: AtomicU64::new(0), detail: Mutex::default() }
    }

    /// From now on, `text` stands for `stage`.
    pub fn describe(&self, stage: &'static str, text: String) {
        *self.detail.lock() = (stage, text);
    }

    /// Takes the name of a stage and the fraction done.
    pub fn show(&self, stage: &'static str, done: f64) {
        let message = || match &*self.detail.lock() {
            (described, text) if *described == stage => text.clone(),
            _ => stage.to_owned(),
        };
        if !self.bar.is_hidden() {
            self.bar.set_position((done * STEPS as f64) as u64);
            return self.bar.set_message(message());
        }
        let seconds = self.start.elapsed().as_secs();
        if self.lines.fetch_max(seconds / LOG_SECONDS, Relaxed) < seconds / LOG_SECONDS {
            let (task, percent, stage) = (self.bar.prefix(), 100.0 * done, message());
            // A log that has gone away must not end the work.
            let _ = writeln!(io::stderr(), "{task}: {percent:.0}% after {seconds} s, at {stage}");
        }
    }
}

/// [`Bar::show`] on a bar of its own.
pub fn listener(task: &str) -> impl Fn(&'static str, f64) + Send + Sync + 'static {
    let bar = Bar::new(task);
    move |stage, done| bar.show(stage, done)
}

/// Shows the steps of a run, and the proofs that it makes.
#[derive(Default)]
pub struct Bars(Mutex<Option<ProgressBar>>);

impl Progress for Bars {
    fn step(&self, task: &str, done: usize, total: usize) {
        let mut slot = self.0.lock();
        if done == 0 {
            eprintln!("{task}: {total} steps");
        }
        let bar = slot.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}");
            ProgressBar::new(total as u64).with_style(style.expect("the template is valid"))
        });
        bar.set_position(done as u64);
        if done == total {
            bar.finish_and_clear();
            *slot = None;
        }
    }

    fn prove(&self, workload: &Workload, seed: u64) -> Result<Proof, Error> {
        // The prover draws a bar of its own.
        self.0.lock().take().inspect(|bar| bar.finish_and_clear());
        eprintln!("proving {}", workload.name());
        let prover = Prover::new().progress(listener(workload.name()));
        prover.prove(workload, seed).map_err(|error| Error::Prover(error.to_string()))
    }
}
