//! Progress on standard error.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const STEPS: u64 = 1000;
/// The time between lines when standard error is a log, which cannot redraw a bar.
const LOG_SECONDS: u64 = 10;

/// A listener that takes the name of a stage and the fraction done. Its bar goes when it does.
pub fn listener(task: &str) -> impl Fn(&'static str, f64) + Send + Sync + 'static {
    let style =
        ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {elapsed:>4} {msg:8}");
    let bar = ProgressBar::new(STEPS)
        .with_style(style.expect("the template is valid"))
        .with_prefix(task.to_owned())
        .with_finish(ProgressFinish::AndClear);
    let (start, lines) = (Instant::now(), AtomicU64::new(0));
    move |stage, done| {
        if !bar.is_hidden() {
            bar.set_position((done * STEPS as f64) as u64);
            return bar.set_message(stage);
        }
        let seconds = start.elapsed().as_secs();
        if lines.fetch_max(seconds / LOG_SECONDS, Relaxed) < seconds / LOG_SECONDS {
            let (task, percent) = (bar.prefix(), 100.0 * done);
            // A log that has gone away must not end the work.
            let _ = writeln!(io::stderr(), "{task}: {percent:.0}% after {seconds} s, at {stage}");
        }
    }
}
