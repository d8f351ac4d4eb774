//! The keys of an AIR's workload file, and the schedule that is chosen when it names none.

use serde::{Deserialize, Serialize};

use crate::Field;
use crate::whir::Parameters;

/// The keys.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    /// The constraint file, from the workload file's folder.
    pub constraints: String,
    /// That file's digest. If it is given, no other file is taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    pub heights: Vec<usize>,
    #[serde(default = "default_level")]
    pub security_level: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule: Option<ScheduleKeys>,
}

fn default_level() -> usize {
    100
}

/// WHIR's keys, without those that the constraints decide.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ScheduleKeys {
    security_level: usize,
    pow_bits: usize,
    digest_bytes: usize,
    folds: Vec<usize>,
    log_inv_rates: Vec<usize>,
}

impl ScheduleKeys {
    pub fn of(parameters: &Parameters) -> Self {
        let Parameters { security_level, pow_bits, digest_bytes, folds, log_inv_rates, .. } =
            parameters.clone();
        Self { security_level, pow_bits, digest_bytes, folds, log_inv_rates }
    }

    pub fn parameters(&self, field: Field, variables: usize) -> Parameters {
        let Self { security_level, pow_bits, digest_bytes, .. } = *self;
        let plain = Parameters::new(field, variables, &self.folds, &self.log_inv_rates);
        Parameters { security_level, pow_bits, digest_bytes, ..plain }
    }
}

/// The schedules to try for a level, in order. They prove in seconds, not at the least gas.
///
/// Stored proofs and deployed verifiers depend on which comes first, so this rule must not change.
pub(super) fn candidates(
    field: Field,
    variables: usize,
    level: usize,
) -> impl Iterator<Item = Parameters> {
    let mut folds = vec![(variables / 3).clamp(4, 6)];
    // A first codeword of 2^26 values, and an eighth as many elements in each later one.
    let mut rates = vec![26_usize.saturating_sub(variables).clamp(1, 6)];
    while variables - folds.iter().sum::<usize>() > 6 {
        rates.push(rates[rates.len() - 1] + folds[folds.len() - 1] - 3);
        folds.push(4);
    }
    let plain = Parameters::new(field, variables, &folds, &rates);
    let budgets = [20, 24, 28].into_iter().flat_map(|pow| (1..=8).map(move |margin| (pow, margin)));
    budgets.map(move |(pow_bits, margin)| Parameters {
        security_level: level + margin,
        pow_bits: (level / 2).min(pow_bits),
        digest_bytes: level.div_ceil(4).max(16),
        ..plain.clone()
    })
}
