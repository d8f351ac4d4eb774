//! A timed run of one stage of a Circle STARK.

use std::cell::RefCell;

use extfield_prover::ProveError;
use extfield_prover::circle::stages::{Deep, Qm31, Request, Stages, Trace};
use extfield_prover::circle::{Parameters, Stark};

use super::runner::{Trial, engine, random_values, timed, words};
use super::stage::{CircleShape, Stage};
use crate::Prime;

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
