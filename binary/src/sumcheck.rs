//! The prover's side of the sumcheck on a product of two multilinear polynomials.

use extfield_protocol::ProveError;
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use crate::channel::Channel;
use crate::element::Element;
use crate::kernels::Carryless;

/// The elements in one thread's share at a time.
const TASK: usize = 1 << 12;

/// Binds the top `rounds` variables of both tables, and returns the challenges.
pub fn run(
    [values, weights]: [&mut Vec<Element>; 2],
    rounds: usize,
    pow_bits: usize,
    channel: &mut dyn Channel,
) -> Result<Vec<Element>, ProveError> {
    let isa = Carryless::best();
    let round = |_| {
        let half = values.len() / 2;
        let share = |start: usize| {
            let [low, high] = [start, half + start].map(|at| at..at + TASK.min(half - start));
            isa.round(
                [&values[low.clone()], &values[high.clone()]],
                [&weights[low], &weights[high]],
            )
        };
        let shares = (0..half).into_par_iter().step_by(TASK).map(share);
        channel.send(&shares.reduce(|| [Element::ZERO; 2], |a, b| [a[0] + b[0], a[1] + b[1]]));
        channel.work(pow_bits)?;
        let r = channel.draw();
        for table in [&mut *values, &mut *weights] {
            let (low, high) = table.split_at_mut(half);
            (low.par_chunks_mut(TASK).zip(high.par_chunks(TASK)))
                .for_each(|(low, high)| isa.bind(low, high, r));
            table.truncate(half);
        }
        Ok(r)
    };
    (0..rounds).map(round).collect()
}
