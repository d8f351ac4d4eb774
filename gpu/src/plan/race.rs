//! Racing the candidates of one step.

use extfield_prover::ProveError;
use serde::Serialize;

use super::Step;
use super::runner::Outcome;
use super::step::Candidate;
use crate::Gpu;

const WARM_UPS: usize = 2;
const RUNS: usize = 5;
/// The further inputs on which a winner must match the CPU.
const CHECKS: u64 = 3;
/// Medians within this factor of the best are a tie.
const TIE: f64 = 1.02;

/// How one candidate did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    /// Its name, such as `cpu` or `gpu-subtrees-3`.
    pub candidate: String,
    /// The median time, from the host's side. A candidate that did not match is not timed.
    pub median_seconds: Option<f64>,
    /// The 95th percentile, which among five runs is the slowest.
    pub p95_seconds: Option<f64>,
    /// Why it is out of the race.
    pub fault: Option<String>,
    /// Whether it won.
    pub winner: bool,
}

impl Step {
    /// Races the CPU against the kernels of `gpu`.
    pub fn race(&self, gpu: Option<&Gpu>) -> Result<Vec<Entry>, ProveError> {
        let mut candidates = self.candidates();
        candidates.retain(|candidate| gpu.is_some() || candidate.tuning.is_none());
        let entries = race(&candidates, |seed| {
            let trial = self.0.trial(seed);
            move |candidate: Candidate| trial(gpu.zip(candidate.tuning))
        })?;
        // A failed device says nothing about its kernels.
        gpu.into_iter().try_for_each(Gpu::check)?;
        Ok(entries)
    }
}

/// The first candidate defines the right output. `trial` draws the input for a seed.
pub(crate) fn race<T: Fn(Candidate) -> Outcome>(
    candidates: &[Candidate],
    trial: impl Fn(u64) -> T,
) -> Result<Vec<Entry>, ProveError> {
    let seconds = |run: &T, candidate, expected: &[u32]| match run(candidate) {
        Ok((time, output)) if output == expected => Ok(time.as_secs_f64()),
        Ok(_) => Err("its output is not the CPU's".to_owned()),
        Err(error) => Err(error.to_string()),
    };
    let run = trial(0);
    let expected = run(candidates[0])?.1;
    let enter = |&candidate: &Candidate| {
        let times = (0..WARM_UPS + RUNS).map(|_| seconds(&run, candidate, &expected));
        let times = times.collect::<Result<Vec<_>, _>>().map(|mut times| {
            times[WARM_UPS..].sort_by(f64::total_cmp);
            (times[WARM_UPS + RUNS / 2], times[WARM_UPS + RUNS - 1])
        });
        let (median_seconds, p95_seconds) = times.clone().ok().unzip();
        let candidate = candidate.name.into();
        Entry { candidate, median_seconds, p95_seconds, fault: times.err(), winner: false }
    };
    let mut entries: Vec<_> = candidates.iter().map(enter).collect();

    while let Some(leader) = leader(&entries) {
        // The first candidate cannot differ from itself.
        for seed in (1..=CHECKS).filter(|_| leader > 0) {
            let run = trial(seed);
            if let Err(fault) = seconds(&run, candidates[leader], &run(candidates[0])?.1) {
                entries[leader].fault = Some(fault);
                break;
            }
        }
        if entries[leader].fault.is_none() {
            entries[leader].winner = true;
            break;
        }
    }
    Ok(entries)
}

fn leader(entries: &[Entry]) -> Option<usize> {
    let sound = entries.iter().enumerate().filter(|(_, entry)| entry.fault.is_none());
    let timed =
        sound.filter_map(|(at, entry)| Some((at, entry.median_seconds?, entry.p95_seconds?)));
    let best = timed.clone().map(|(_, median, _)| median).min_by(f64::total_cmp)?;
    let tied = timed.filter(|&(_, median, _)| median <= best * TIE);
    tied.min_by(|a, b| a.2.total_cmp(&b.2)).map(|(at, ..)| at)
}
