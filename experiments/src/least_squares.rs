//! Non-negative least squares, for the few terms of a price or of a phase's gas.
//!
//! The optimum is the plain optimum over the terms that it uses, so trying every choice of terms is
//! exact. It also settles ties in a fixed way, which a price needs and an iterative solver does not
//! promise: a call of one size gets only a base.

/// Some counts, and the figure that a weighted sum of them should give.
pub type Point<const N: usize> = ([f64; N], f64);

/// The best coefficients that are zero outside `terms`, and their sum of squared errors. Of equally
/// good ones, those that use earlier terms win. The time doubles with each term.
pub fn solve<const N: usize>(points: &[Point<N>], terms: &[usize]) -> ([f64; N], f64) {
    let sum = |of: &dyn Fn(&Point<N>) -> f64| points.iter().map(of).sum::<f64>();
    // The normal equations, each with its right side last.
    let equation = |&i: &usize| {
        let left = terms.iter().map(|&j| sum(&|(x, _)| x[i] * x[j]));
        left.chain([sum(&|(x, y)| x[i] * y)]).collect()
    };
    let normal: Vec<Vec<f64>> = terms.iter().map(equation).collect();

    let mut best = ([0.0; N], sum(&|(_, y)| y * y));
    let noise = 1e-9 * best.1.sqrt();
    for choice in 1..1_usize << terms.len() {
        let used: Vec<_> = (0..terms.len()).filter(|i| choice >> i & 1 == 1).collect();
        let Some(found) = eliminate(&normal, &used).filter(|x| x.iter().all(|&x| x >= 0.0)) else {
            continue;
        };
        let mut coefficients = [0.0; N];
        used.iter().zip(found).for_each(|(&i, x)| coefficients[terms[i]] = x);
        let squares = sum(&|(x, y)| (dot(x, &coefficients) - y).powi(2));
        if squares.sqrt() < best.1.sqrt() - noise {
            best = (coefficients, squares);
        }
    }
    best
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Solves for the `used` unknowns, unless the points do not tell one from the others.
fn eliminate(normal: &[Vec<f64>], used: &[usize]) -> Option<Vec<f64>> {
    let narrowed = |&i: &usize| used.iter().chain([&normal.len()]).map(|&j| normal[i][j]).collect();
    let mut system: Vec<Vec<f64>> = used.iter().map(narrowed).collect();
    for (i, &term) in used.iter().enumerate() {
        let pivot = system[i].clone();
        if pivot[i] <= 1e-9 * normal[term][term] {
            return None;
        }
        for (_, equation) in system.iter_mut().enumerate().filter(|(j, _)| *j != i) {
            let factor = equation[i] / pivot[i];
            equation.iter_mut().zip(&pivot).for_each(|(x, p)| *x -= factor * p);
        }
    }
    Some(system.iter().enumerate().map(|(i, row)| row[used.len()] / row[i]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_that_would_be_negative_is_dropped_and_the_rest_refitted() {
        // y = 4 - x, and the best constant is the mean.
        let points = [([1.0, 1.0], 3.0), ([1.0, 2.0], 2.0), ([1.0, 3.0], 1.0)];
        assert_eq!(solve(&points, &[0, 1]), ([2.0, 0.0], 2.0));
    }

    #[test]
    fn of_terms_that_the_points_cannot_tell_apart_the_first_is_used() {
        let points = [([1.0, 2.0, 0.0], 6.0), ([2.0, 4.0, 0.0], 12.0)];
        assert_eq!(solve(&points, &[0, 1, 2]), ([6.0, 0.0, 0.0], 0.0));
        assert_eq!(solve(&points, &[2, 1, 1, 0]), ([0.0, 3.0, 0.0], 0.0));
    }
}
