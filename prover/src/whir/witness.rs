//! The polynomial to commit to, and the point to open it at.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::Schedule;
use crate::ProveError;
use crate::field::Element;
use crate::polynomial::Polynomial;
use crate::wire::left_aligned;

/// A multilinear polynomial over the base field, and a point over the extension.
#[derive(Clone, Debug)]
pub struct Witness {
    pub(crate) polynomial: Polynomial,
    pub(crate) point: Vec<Element>,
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
        draw(schedule, seed, 1, schedule.variables() * schedule.field().degree())
    }

    /// Your own `2^variables` evaluations, with the first variable on the top bit of the index,
    /// and a point: the ascending coefficients of one coordinate after another.
    pub fn new(
        schedule: &Schedule,
        evaluations: Vec<u32>,
        point: &[u32],
    ) -> Result<Self, ProveError> {
        let (field, variables) = (schedule.field(), schedule.variables());
        let (prime, degree) = (field.prime(), field.degree());
        for (name, values, len) in [
            ("evaluations", &evaluations[..], 1 << variables),
            ("point's coefficients", point, variables * degree),
        ] {
            if values.len() != len {
                let found = values.len();
                return Err(ProveError::Input(format!(
                    "the {name} number {found}, and {variables} variables over {field:?} need {len}"
                )));
            }
            if let Some(at) = values.iter().position(|&value| value >= prime) {
                let value = values[at];
                return Err(ProveError::Input(format!(
                    "the {name} have {value} at index {at}, which is not below the prime {prime}"
                )));
            }
        }
        let polynomial = Polynomial::new(field, variables, evaluations);
        Ok(Self { polynomial, point: point.chunks(degree).map(left_aligned).collect() })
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
