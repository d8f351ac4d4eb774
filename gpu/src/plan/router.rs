//! The engine of `--backend auto`: each step goes to its winner, and is timed.

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use extfield_prover::ProveError;
use extfield_prover::circle::Stark;
use extfield_prover::circle::stages::Stages;
use extfield_prover::engine::{Channel, Engine, Polynomial, Puzzle, Tick, Tree, Weight};
use extfield_prover::whir::Oracle;
use parking_lot::Mutex;

use super::stage::{CircleShape, Stage};
use super::step::{Shape, Work};
use super::{Key, Machine, Plan, Race, Staleness, Step, runner};
use crate::Gpu;
use crate::engine::Tuning;
use crate::error::Result;

/// A race speaks for sizes up to this many doublings from its own.
const REACH: u32 = 3;
/// With no race, a real GPU takes the grinds, trees and Circle STARKs of at least this size.
const UNRACED_LOG_SIZE: u32 = 22;

pub(crate) struct Router {
    gpu: Option<Gpu>,
    plan: Option<Mutex<Plan>>,
    races: Vec<Race>,
    samples: Mutex<Vec<(i64, f64)>>,
}

impl Router {
    /// A plan that is missing or unreadable counts as empty.
    pub fn new(gpu: Option<&Gpu>, file: Option<&Path>, note: &dyn Fn(String)) -> Self {
        let read = || -> Result<(Option<Plan>, Vec<Race>)> {
            let path = Plan::path(file)?;
            let plan = path.exists().then(|| Plan::open(&path)).transpose()?;
            let races = plan.as_ref().map(|plan| plan.races(&Machine::new(gpu))).transpose()?;
            Ok((plan, races.unwrap_or_default()))
        };
        let read = read().inspect_err(|error| note(format!("{error}; proving without it")));
        let (plan, mut races) = read.unwrap_or_default();
        match races.iter().filter(|race| race.stale.is_some()).count() {
            0 if races.is_empty() && gpu.is_some() => {
                note("this device has no plan; `extfield plan` makes one".into());
            }
            0 => {}
            stale => note(format!("the plan has stale steps ({stale}); run `extfield plan` again")),
        }
        races.retain(|race| race.stale != Some(Staleness::Outdated));
        Self { gpu: gpu.cloned(), plan: plan.map(Mutex::new), races, samples: Mutex::default() }
    }

    /// Writes the times of the steps so far into the plan.
    pub fn save_timings(&self, note: &dyn Fn(String)) {
        let samples = std::mem::take(&mut *self.samples.lock());
        if let Some(plan) = self.plan.as_ref().filter(|_| !samples.is_empty())
            && let Err(error) = plan.lock().observe(&samples)
        {
            note(format!("{error}; this proof's timings are not kept"));
        }
    }

    /// The race of this very step, or else the most alike within reach.
    fn nearest(&self, key: &Key) -> Option<&Race> {
        let distance = |race: &Race| race.key.log_size.abs_diff(key.log_size);
        let near = self.races.iter().filter(|race| {
            (&race.key.stage, &race.key.hash) == (&key.stage, &key.hash) && distance(race) <= REACH
        });
        near.min_by_key(|race| {
            (race.key != *key, distance(race), race.key.leaf_bytes.abs_diff(key.leaf_bytes))
        })
    }

    /// The tuning that the step runs with, or nothing for the CPU.
    pub fn choose(&self, step: Step) -> Option<Tuning> {
        let (gpu, key) = (self.gpu.as_ref()?, step.key());
        let Some(winner) = self.nearest(&key).and_then(Race::winner) else {
            let hashes = !matches!(step.0, Work::Sumcheck(_));
            let worth_it = hashes && key.log_size >= UNRACED_LOG_SIZE && !gpu.adapter().software;
            return worth_it.then_some(Tuning::USUAL);
        };
        step.candidates().into_iter().find(|one| one.name == winner.candidate)?.tuning
    }

    /// The same for a Circle STARK. Moving its data between stages would cost more than any stage
    /// saves, so all go to the side whose medians have the lesser sum.
    pub fn choose_circle(&self, stark: &Stark) -> Option<Tuning> {
        let steps = Stage::ALL.map(|stage| Step(Work::Circle(stage, CircleShape::of(stark))));
        let races = steps.iter().map(|step| self.nearest(&step.key()));
        let Some(races) = races.collect::<Option<Vec<_>>>() else { return self.choose(steps[0]) };
        let total = |name: &str| -> f64 {
            let median = |race: &&Race| {
                let entry = race.entries.iter().find(|entry| entry.candidate == name);
                entry.filter(|entry| entry.fault.is_none()).and_then(|entry| entry.median_seconds)
            };
            races.iter().map(|race| median(race).unwrap_or(f64::INFINITY)).sum()
        };
        let candidates = steps[0].candidates().into_iter();
        candidates.min_by(|a, b| total(a.name).total_cmp(&total(b.name)))?.tuning
    }

    /// `share` says how many of the raced step's worth of work an output took, if they compare.
    fn run<T>(
        &self,
        step: Step,
        run: impl FnOnce(&dyn Engine) -> Result<T, ProveError>,
        share: impl FnOnce(&T) -> Option<f64>,
    ) -> Result<T, ProveError> {
        let engine = runner::engine(self.gpu.as_ref().zip(self.choose(step)));
        // A race is warm, so compiling and allocating stay out of a sample too.
        let setup = || self.gpu.as_ref().map_or(Duration::ZERO, Gpu::setup_time);
        let (started, before, key) = (Instant::now(), setup(), step.key());
        let output = run(&*engine)?;
        let time = started.elapsed().saturating_sub(setup() - before);
        let race = self.races.iter().find(|race| race.key == key);
        if let Some((race, share)) = race.zip(share(&output)) {
            self.samples.lock().push((race.id, time.as_secs_f64() / share));
        }
        Ok(output)
    }
}

impl Engine for Router {
    fn grind(
        &self,
        puzzle: &Puzzle,
        nonces: Range<u64>,
        tick: Tick,
    ) -> Result<Option<u64>, ProveError> {
        let (step, Range { start, end }) = (Step::grind(puzzle.bits), nonces);
        // The time of a lucky search is mostly overhead.
        let share = |nonce: &Option<u64>| {
            let tries = nonce.unwrap_or(end).saturating_sub(start) as f64;
            Some(tries / f64::from(1u32 << step.key().log_size)).filter(|&share| share >= 1.0)
        };
        self.run(step, |engine| engine.grind(puzzle, start..end, tick), share)
    }

    fn commit(
        &self,
        polynomial: &Polynomial,
        oracle: &Oracle,
        digest_bytes: usize,
        tick: Tick,
    ) -> Result<Box<dyn Tree>, ProveError> {
        let (shape, log_inv_rate) = (Shape::of(polynomial, oracle.fold), oracle.log_inv_rate);
        let step = Step(Work::Commit { shape, log_inv_rate, digest_bytes });
        self.run(
            step,
            |engine| engine.commit(polynomial, oracle, digest_bytes, tick),
            |_| Some(1.0),
        )
    }

    fn circle(&self, stark: &Stark) -> Result<Box<dyn Stages>, ProveError> {
        runner::engine(self.gpu.as_ref().zip(self.choose_circle(stark))).circle(stark)
    }

    fn sumcheck(
        &self,
        polynomial: &Polynomial,
        weights: &[Weight],
        rounds: usize,
        channel: &mut dyn Channel,
    ) -> Result<Polynomial, ProveError> {
        // Its time depends on the claims and the grinds, which are no part of its key.
        let step = Step(Work::Sumcheck(Shape::of(polynomial, rounds)));
        self.run(step, |engine| engine.sumcheck(polynomial, weights, rounds, channel), |_| None)
    }
}
