//! The polynomial to commit to, and the points to open it at.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::schedule::Schedule;
use crate::error::ProveError;
use crate::field::Element;
use crate::polynomial::Polynomial;
use crate::wire::left_aligned;

/// A multilinear polynomial over the base field, and one point or more over the extension.
#[derive(Clone, Debug)]
pub struct Witness {
    /// The polynomial.
    pub polynomial: Polynomial,
    /// The coordinates of each point in turn.
    pub points: Vec<Element>,
}

impl Witness {
    /// A dense random polynomial and a random point, the same for a seed on every machine.
    pub fn random(schedule: &Schedule, seed: u64) -> Self {
        let evaluations = Self::random_evaluations(schedule, seed);
        let point = Self::random_point(schedule, seed);
        Self::new(schedule, evaluations, &point).expect("drawn to fit the schedule")
    }

    /// The evaluations of [`Self::random`].
    pub fn random_evaluations(schedule: &Schedule, seed: u64) -> Vec<u32> {
        draw(schedule, seed, 0, 1 << schedule.variables())
    }

    /// The point of [`Self::random`].
    pub fn random_point(schedule: &Schedule, seed: u64) -> Vec<u32> {
        draw(schedule, seed, 1, Self::point_len(schedule))
    }

    /// Your own `2^variables` evaluations, with the first variable on the top bit of the index,
    /// and a point: the ascending coefficients of one coordinate after another.
    pub fn new(
        schedule: &Schedule,
        evaluations: Vec<u32>,
        point: &[u32],
    ) -> Result<Self, ProveError> {
        check(schedule, "point's coefficients", point, Self::point_len(schedule))?;
        Self::with_points(schedule, evaluations, point)
    }

    /// The same with several points, end to end: up to [`Schedule::max_claims`].
    pub fn with_points(
        schedule: &Schedule,
        evaluations: Vec<u32>,
        points: &[u32],
    ) -> Result<Self, ProveError> {
        let whole = points.len().max(1).next_multiple_of(Self::point_len(schedule));
        check(schedule, "points' coefficients", points, whole)?;
        let points = points.chunks(schedule.field().degree()).map(left_aligned).collect();
        let witness = Self { polynomial: Self::polynomial(schedule, evaluations)?, points };
        witness.check(schedule)?;
        Ok(witness)
    }

    /// The point at which the polynomial's value is the evaluation with this index.
    pub fn index_point(schedule: &Schedule, index: usize) -> Result<Vec<u32>, ProveError> {
        let (variables, degree) = (schedule.variables(), schedule.field().degree());
        if index >> variables != 0 {
            let last = (1 << variables) - 1;
            return Err(ProveError::Input(format!(
                "there is no index {index}; the last is {last}"
            )));
        }
        let mut point = vec![0; Self::point_len(schedule)];
        for (bit, coordinate) in point.chunks_mut(degree).rev().enumerate() {
            coordinate[0] = (index >> bit & 1) as u32;
        }
        Ok(point)
    }

    /// The polynomial with these `2^variables` evaluations.
    pub fn polynomial(
        schedule: &Schedule,
        evaluations: Vec<u32>,
    ) -> Result<Polynomial, ProveError> {
        check(schedule, "evaluations", &evaluations, 1 << schedule.variables())?;
        Ok(Polynomial::new(schedule.field(), schedule.variables(), evaluations))
    }

    fn point_len(schedule: &Schedule) -> usize {
        schedule.variables() * schedule.field().degree()
    }

    /// Refuses a witness that was made for another schedule.
    pub fn check(&self, schedule: &Schedule) -> Result<(), ProveError> {
        let (field, variables) = (self.polynomial.field(), self.polynomial.variables());
        if (field, variables) != (schedule.field(), schedule.variables()) {
            return Err(ProveError::Input("the witness is of another field or size".into()));
        }
        let (found, most) = (self.points.len() / variables, schedule.max_claims());
        if found > most {
            return Err(ProveError::Input(format!(
                "there are {found} points, and a proof of this workload opens at most {most}"
            )));
        }
        Ok(())
    }
}

/// Refuses anything but `len` canonical values.
fn check(schedule: &Schedule, name: &str, values: &[u32], len: usize) -> Result<(), ProveError> {
    let (field, variables, found) = (schedule.field(), schedule.variables(), values.len());
    if found != len {
        return Err(ProveError::Input(format!(
            "the {name} number {found}, and {variables} variables over {field:?} need {len}"
        )));
    }
    let prime = field.prime();
    match values.iter().enumerate().find(|&(_, &value)| value >= prime) {
        Some((at, value)) => Err(ProveError::Input(format!(
            "the {name} have {value} at index {at}, which is not below the prime {prime}"
        ))),
        None => Ok(()),
    }
}

fn draw(schedule: &Schedule, seed: u64, stream: u64, count: usize) -> Vec<u32> {
    let mut rng = ChaCha8Rng::from_seed(left_aligned(&seed.to_le_bytes()));
    rng.set_stream(stream);
    let prime = schedule.field().prime();
    let mut values = Vec::with_capacity(count);
    values
        .extend(std::iter::repeat_with(|| rng.next_u32() >> 1).filter(|&v| v < prime).take(count));
    values
}
