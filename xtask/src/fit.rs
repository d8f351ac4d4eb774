//! Fits the gas model to profiles of seeded random schedules.
//!
//! Each phase is fitted alone, a round at a time where it has rounds. A phase grows with only a few
//! features, so a dozen schedules settle it, and the phases' coefficients then add up.

use std::array;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail};
use extfield_experiments::least_squares::solve;
use extfield_experiments::sweep::gas_model::{
    FEATURES, Fit, GasModel, MAX_FINAL_VARIABLES, MODEL_VERSION, ModelFile, Round,
};
use extfield_experiments::{Arithmetic, Progress, verifier};
use extfield_measure::{Contract, Profile, distinct};
use extfield_node::Hardfork;
use extfield_prover::whir::{Parameters, Schedule};
use extfield_prover::{Field, Workload};
use extfield_solc::Solc;
use extfield_systems::calldata;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::checkout::Checkout;
use crate::log::Log;

const FILE: &str = "experiments/src/sweep/gas-model.json";
const FITTED: usize = 13;
const HELD_OUT: usize = 3;
/// The most features that one phase takes.
const MAX_TERMS: usize = 8;

type Features = [f64; FEATURES.len()];

struct Sample {
    rounds: Vec<Round>,
    profile: Profile,
}

/// Fits the model to the verifier as it now is, in the field of this name or in all.
pub fn write(checkout: &mut Checkout, name: Option<&str>) -> Result<()> {
    let fields: Vec<_> = match name {
        Some(name) => {
            vec![Field::from_name(name).with_context(|| format!("WHIR has no field {name}"))?]
        }
        None => Field::all().collect(),
    };
    checkout.write(FILE, &fit(&fields, &Solc::new(None))?)
}

/// Proves, compiles and profiles the schedules, and returns the text of `gas-model.json`.
/// Other fields keep their fits.
fn fit(fields: &[Field], solc: &Solc) -> Result<String> {
    let arms = [Arithmetic::software(), Arithmetic::precompiles()];
    let total = fields.len() * arms.len() * (FITTED + HELD_OUT);
    let done = AtomicUsize::new(0);
    let mut fits = ModelFile::built_in().fits;
    fits.retain(|fit| fields.iter().all(|field| field.name() != fit.field));
    for &field in fields {
        let mut cases = Vec::new();
        for schedule in schedules(field).take(FITTED + HELD_OUT) {
            let rounds = Round::all(&schedule);
            let workload = Workload::new("fit", schedule)?;
            cases.push((rounds, calldata(&().prove(&workload, 0)?), workload));
        }
        for arm in &arms {
            let sample = |(rounds, call, workload): &(Vec<Round>, Vec<u8>, Workload)| {
                let contract = Contract::from(&solc.compile(&verifier(workload, arm.set())?)?);
                let profile = Profile::run(&contract, call, arm.set(), Hardfork::Cancun)?;
                if let Some(failure) = &profile.failure {
                    bail!("the verifier {failure}:\n{}", workload.to_toml());
                }
                Log.step("profiling", done.fetch_add(1, Ordering::Relaxed) + 1, total);
                Ok(Sample { rounds: rounds.clone(), profile })
            };
            let samples = cases.par_iter().map(sample).collect::<Result<Vec<_>>>()?;
            fits.push(summarise(field, arm, &samples));
        }
    }
    let file = ModelFile { version: MODEL_VERSION, fits };
    Ok(serde_json::to_string_pretty(&file).expect("all keys are text") + "\n")
}

/// Schedules that are quick to prove. A low security level gives them the few queries that real
/// ones owe to grinding and low rates.
fn schedules(field: Field) -> impl Iterator<Item = Schedule> {
    let mut rng = ChaCha8Rng::seed_from_u64(field.id().into());
    let draw = move || {
        let variables = rng.random_range(12..=20);
        let (mut folds, mut rates, mut left) = (Vec::new(), Vec::new(), variables);
        let mut rate = rng.random_range(1..=(22 - variables).min(6));
        while left > MAX_FINAL_VARIABLES {
            let fold = rng.random_range(if folds.is_empty() { 3..=7 } else { 2..=5 });
            folds.push(fold);
            rates.push(rate);
            left -= fold;
            rate += fold - rng.random_range(1..=2);
        }
        let mut parameters = Parameters::new(field, variables, &folds, &rates);
        parameters.pow_bits = 12;
        parameters.security_level = 12 + rates[0] * rng.random_range(7..=22);
        parameters.digest_bytes = [20, 25, 32][rng.random_range(0..3)];
        Schedule::new(parameters).ok()
    };
    std::iter::repeat_with(draw).flatten()
}

fn summarise(field: Field, arm: &Arithmetic, samples: &[Sample]) -> Fit {
    let (fitted, held_out) = samples.split_at(FITTED);
    let model = fit_phases(fitted);
    let error = |sample: &Sample| {
        let ratio = model.execution_gas(&sample.rounds) / sample.profile.execution_gas as f64;
        ((ratio - 1.0) * 1e4).round() / 100.0
    };
    let terms = FEATURES.iter().zip(model.0).filter(|(_, gas)| *gas > 0.0);
    Fit {
        field: field.name().to_owned(),
        arithmetic: arm.name().to_owned(),
        gas_per_unit: terms
            .map(|((name, _), gas)| (name.to_string(), (gas * 1e3).round() / 1e3))
            .collect(),
        held_out_errors: held_out.iter().map(error).collect(),
    }
}

fn fit_phases(samples: &[Sample]) -> GasModel {
    let mut total = [0.0; FEATURES.len()];
    for name in distinct(samples.iter().flat_map(|sample| sample.profile.phase_names())) {
        let (mut in_rounds, mut outside) = (Vec::new(), Vec::new());
        for Sample { rounds, profile } in samples {
            let gas = |round: Option<u32>| {
                let found = profile.phases.iter().find(|p| p.name == name && p.round == round);
                found.map_or(0.0, |phase| phase.gas as f64)
            };
            let features: Vec<_> = rounds.iter().map(Round::features).collect();
            in_rounds.extend((0..).zip(&features).map(|(round, own)| (*own, gas(Some(round)))));
            outside.push((array::from_fn(|i| features.iter().map(|own| own[i]).sum()), gas(None)));
        }
        for coefficients in [in_rounds, outside].map(|points| select(&relative(&points))) {
            total = array::from_fn(|i| total[i] + coefficients[i]);
        }
    }
    GasModel(total)
}

/// Scales each point down by its gas, so that a few large rounds do not decide the fit.
fn relative(points: &[(Features, f64)]) -> Vec<(Features, f64)> {
    let scale = |&(features, gas): &(Features, f64)| {
        let size = gas.max(1000.0);
        (features.map(|count| count / size), gas / size)
    };
    points.iter().map(scale).collect()
}

/// Adds the feature that explains most, for as long as one explains more than chance would.
fn select(points: &[(Features, f64)]) -> Features {
    let mut chosen = Vec::new();
    let mut best = solve(points, &chosen);
    while chosen.len() < MAX_TERMS.min(points.len() / 2) {
        let tries =
            (0..FEATURES.len()).map(|next| (next, solve(points, &[&chosen[..], &[next]].concat())));
        match tries.min_by(|a, b| a.1.1.total_cmp(&b.1.1)) {
            Some((next, found)) if found.1 < best.1 * (1.0 - 4.0 / points.len() as f64) => {
                chosen.push(next);
                best = found;
            }
            _ => break,
        }
    }
    best.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparse_law_is_recovered() {
        let rounds =
            schedules(Field::all().next().unwrap()).take(FITTED).flat_map(|s| Round::all(&s));
        let index = |name| FEATURES.iter().position(|feature| feature.0 == name).unwrap();
        let law = |x: &Features| 170.0 * x[index("siblings")] + 9.0 * x[index("extension entries")];
        let points: Vec<_> =
            rounds.map(|round| (round.features(), law(&round.features()))).collect();
        let found = select(&points);
        assert!((found[index("siblings")] - 170.0).abs() < 0.1, "{found:?}");
        assert!((found[index("extension entries")] - 9.0).abs() < 0.1, "{found:?}");
    }
}
