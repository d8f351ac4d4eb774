//! The polynomial to commit to, and the point to open it at.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::schedule::Schedule;
use crate::element::Element;

/// A multilinear polynomial, and a point.
#[derive(Clone, Debug)]
pub struct Witness {
    /// Its values on the hypercube. The first variable is the top bit of the index.
    pub evaluations: Vec<Element>,
    /// A coordinate for each variable.
    pub point: Vec<Element>,
}

impl Witness {
    /// A dense random polynomial and a random point: the same for a seed on every machine, and in
    /// both bases.
    pub fn random(schedule: &Schedule, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut half = || u128::from(random.next_u64());
        let mut draw =
            |count| Vec::from_iter((0..count).map(|_| Element::new(half() << 64 | half())));
        Self { evaluations: draw(1 << schedule.variables()), point: draw(schedule.variables()) }
    }
}
