//! The stages of a Circle STARK as steps of a plan.

use std::cell::RefCell;

use extfield_prover::ProveError;
use extfield_prover::circle::stages::{Deep, Qm31, Request, Stages, Trace};
use extfield_prover::circle::{Parameters, Stark};

use super::random_values;
use super::trial::{Trial, engine, timed, words};
use crate::Prime;

/// A stage races after all those before it, so the largest sizes would take the CPU too long.
const MAX_LOG_SIZE: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Trace,
    Quotient,
    Evaluate,
    Deep,
    Fri,
}

impl Stage {
    pub const ALL: [Self; 5] = [Self::Trace, Self::Quotient, Self::Evaluate, Self::Deep, Self::Fri];

    pub fn name(self) -> &'static str {
        match self {
            Self::Trace => "circle-trace",
            Self::Quotient => "circle-quotient",
            Self::Evaluate => "circle-evaluate",
            Self::Deep => "circle-deep",
            Self::Fri => "circle-fri",
        }
    }
}

/// The parameters that the stages' times depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CircleShape {
    pub log_rows: usize,
    pub columns: usize,
    pub log_inv_rate: usize,
    pub digest_bytes: usize,
}

impl CircleShape {
    pub fn of(stark: &Stark) -> Self {
        let &Parameters { log_rows, columns, log_inv_rate, digest_bytes, .. } = stark.parameters();
        Self { log_rows, columns, log_inv_rate, digest_bytes }
    }

    /// Of the extended trace.
    pub fn log_size(self) -> usize {
        self.log_rows + self.log_inv_rate + self.columns.ilog2() as usize
    }

    pub fn cut(self, max_log_size: usize) -> Self {
        let excess = self.log_size().saturating_sub(max_log_size.min(MAX_LOG_SIZE));
        Self { log_rows: self.log_rows.saturating_sub(excess).max(2), ..self }
    }
}

/// A trace, and random numbers in place of the challenges.
struct Input {
    stark: Stark,
    trace: Trace,
    challenges: Vec<Qm31>,
}

pub(super) fn trial(stage: Stage, shape: CircleShape, seed: u64) -> Trial {
    let mut parameters = Parameters::new(shape.log_rows, shape.columns, shape.log_inv_rate, 1);
    parameters.digest_bytes = shape.digest_bytes;
    let stark = Stark::new(parameters).expect("it is no larger than a checked one");
    let count = 4 * (shape.columns + 2 * shape.log_rows);
    let challenges = random_values(Prime::Mersenne31.order(), count, seed).as_chunks().0.to_vec();
    let input = Input { trace: stark.trace(seed), stark, challenges };
    // The CPU's and the device's, each after the stages before this one.
    let ready = RefCell::<[Option<Box<dyn Stages>>; 2]>::default();
    Box::new(move |runner| {
        let stages = &mut ready.borrow_mut()[usize::from(runner.is_some())];
        let stages = match stages {
            Some(stages) => stages,
            None => {
                let mut fresh = engine(runner).circle(&input.stark)?;
                for &earlier in &Stage::ALL[..stage as usize] {
                    input.run(earlier, &mut *fresh)?;
                }
                stages.insert(fresh)
            }
        };
        timed(|| input.run(stage, &mut **stages))
    })
}

impl Input {
    fn run(&self, stage: Stage, stages: &mut dyn Stages) -> Result<Vec<u32>, ProveError> {
        let (p, drawn, tick) = (self.stark.parameters(), &self.challenges, &|_| {});
        // Reading from a layer also waits for the device to make it.
        let ends = |stages: &dyn Stages, k: usize| {
            let rows = vec![0, (1 << (self.stark.depth() - k)) - 1];
            let answers = stages.open(&[Request { tree: 2 + k, rows, nodes: Vec::new() }]);
            answers.map(|mut answers| answers.remove(0).0)
        };
        Ok(match stage {
            Stage::Trace => words(&[stages.commit_trace(&self.trace, tick)?]).collect(),
            Stage::Quotient => {
                words(&[stages.commit_quotient(&self.trace.public, drawn[0], tick)?]).collect()
            }
            Stage::Evaluate => {
                let points = [0, p.log_rows].map(|at| &drawn[at..][..p.log_rows]);
                stages.evaluate(points)?.concat().into_flattened()
            }
            Stage::Deep => {
                let claims = [p.columns, p.columns, 8].map(|count| drawn[..count].to_vec());
                let points = [[drawn[0], drawn[1]], [drawn[2], drawn[3]]];
                let lambda = stages.combine(&Deep::new(points, &claims, drawn[4]))?;
                [&lambda[..], &ends(stages, 0)?].concat()
            }
            Stage::Fri => {
                let mut roots = Vec::new();
                for (k, &beta) in drawn[..p.log_rows].iter().enumerate() {
                    roots.push(stages.commit_layer(k, tick)?);
                    stages.fold(k, beta)?;
                }
                words(&roots).chain(ends(stages, p.log_rows)?).collect()
            }
        })
    }
}
