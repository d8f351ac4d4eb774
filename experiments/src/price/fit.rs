//! Fitting a call's time to the terms of a price.

use extfield_precompiles::Price;
use serde::Serialize;

use super::timing::Sample;
use crate::least_squares::{dot, solve};

/// Nanoseconds for the base, an item, a row and a cell.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(super) struct Fit {
    pub nanoseconds: [f64; 4],
    /// The root mean square of the relative errors.
    pub error: f64,
    /// The greatest ratio of a measured time to its fitted one.
    #[serde(skip)]
    pub excess: f64,
}

impl Fit {
    /// Non-negative least squares on relative errors, as times span five orders of magnitude.
    pub fn new(samples: &[Sample]) -> Self {
        let row = |s: &Sample| Price::counts(&s.shape).map(|count| count as f64 / s.nanoseconds);
        let points: Vec<_> = samples.iter().map(|sample| (row(sample), 1.0)).collect();
        let (nanoseconds, squares) = solve(&points, &[0, 1, 2, 3]);
        let excess = points.iter().map(|(row, _)| dot(row, &nanoseconds).recip());
        let error = (squares / points.len() as f64).sqrt();
        Self { nanoseconds, error, excess: excess.fold(0.0, f64::max) }
    }

    /// The greater of each figure.
    pub fn max(self, other: Self) -> Self {
        Self {
            nanoseconds: std::array::from_fn(|i| self.nanoseconds[i].max(other.nanoseconds[i])),
            error: self.error.max(other.error),
            excess: self.excess.max(other.excess),
        }
    }
}

#[cfg(test)]
mod tests {
    use extfield_precompiles::{Field, Operation, Shape};

    use super::*;

    fn fit(time: impl Fn(f64, f64) -> f64) -> Fit {
        Fit::new(&[(1, 1), (1024, 0), (1, 1024), (16, 16), (1024, 64)].map(|(n, m)| Sample {
            shape: Shape::new(Operation::PolyEval, Field::Qm31, 0, n, m).unwrap(),
            failing: false,
            nanoseconds: time(n as f64, m as f64),
        }))
    }

    #[test]
    fn exact_terms_are_recovered() {
        let fit = fit(|n, m| 40.0 + 3.0 * n + 7.0 * m + 0.5 * n * m);
        assert!(
            fit.nanoseconds.iter().zip([40.0, 3.0, 7.0, 0.5]).all(|(a, b)| (a - b).abs() < 1e-6)
        );
        assert!(fit.error < 1e-6 && (fit.excess - 1.0).abs() < 1e-6);
    }

    #[test]
    fn no_term_is_negative() {
        let fit = fit(|n, m| 40.0 + 3.0 * n - m + 2.0 * n * m);
        assert_eq!(fit.nanoseconds[2], 0.0);
        assert!(fit.error > 0.1 && fit.excess > 1.0);
    }
}
