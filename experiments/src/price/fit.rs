//! Fitting a call's time to the terms of a price.

use extfield_precompiles::Price;
use serde::Serialize;

use super::timing::Sample;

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
    ///
    /// The optimum is the plain optimum over the terms that it uses, and there are only 15 choices
    /// of those. Of equally good ones the first is kept, so a call of one size gets only a base.
    pub fn new(samples: &[Sample]) -> Self {
        let row = |s: &Sample| Price::counts(&s.shape).map(|count| count as f64 / s.nanoseconds);
        let rows: Vec<[f64; 4]> = samples.iter().map(row).collect();
        let mut best = Self { error: f64::INFINITY, ..Self::default() };
        for nanoseconds in (1..16).filter_map(|terms| least_squares(&rows, terms)) {
            let ratios = rows.iter().map(|row| dot(row, &nanoseconds));
            let squares: f64 = ratios.clone().map(|ratio| (ratio - 1.0).powi(2)).sum();
            let error = (squares / rows.len() as f64).sqrt();
            if nanoseconds.iter().all(|&term| term >= 0.0) && error < best.error - 1e-9 {
                best =
                    Self { nanoseconds, error, excess: ratios.map(f64::recip).fold(0.0, f64::max) };
            }
        }
        best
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

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Minimises Σ (row·x - 1)² over the entries of x in the bit set `terms`, by the normal equations.
fn least_squares(rows: &[[f64; 4]], terms: u8) -> Option<[f64; 4]> {
    let used: Vec<usize> = (0..4).filter(|i| terms >> i & 1 == 1).collect();
    let column = |i: usize| rows.iter().map(|row| row[i]).collect::<Vec<_>>();
    let equation = |&i: &usize| {
        let left = used.iter().map(move |&j| dot(&column(i), &column(j)));
        left.chain([column(i).iter().sum()]).collect::<Vec<_>>()
    };
    let mut system: Vec<Vec<f64>> = used.iter().map(equation).collect();
    for (i, &term) in used.iter().enumerate() {
        let pivot = system[i].clone();
        // The samples do not tell this term from the others.
        if pivot[i] <= 1e-9 * dot(&column(term), &column(term)) {
            return None;
        }
        for (_, equation) in system.iter_mut().enumerate().filter(|(j, _)| *j != i) {
            let factor = equation[i] / pivot[i];
            equation.iter_mut().zip(&pivot).for_each(|(x, p)| *x -= factor * p);
        }
    }
    let mut x = [0.0; 4];
    for (i, &term) in used.iter().enumerate() {
        x[term] = system[i][used.len()] / system[i][i];
    }
    Some(x)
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
