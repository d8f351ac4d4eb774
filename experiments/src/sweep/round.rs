//! One oracle's share of a proof and of its verifier's work. A schedule's cost is the sum.

use extfield_prover::Calibration;
use extfield_prover::whir::Schedule;

/// Plonky3 sends the polynomial once at most this many variables remain.
pub const MAX_FINAL_VARIABLES: usize = 6;
/// The software row kernel cuts rows into tiles of 2^4 entries.
const TILE_VARIABLES: usize = 4;

/// An oracle, with what it needs to know of its schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    pub(super) first: bool,
    pub(super) last: bool,
    pub(super) variables: usize,
    pub(super) fold: usize,
    pub(super) log_inv_rate: usize,
    pub(super) queries: usize,
    pub(super) ood_samples: usize,
    pub(super) query_pow_bits: usize,
    pub(super) sumcheck_pow_bits: usize,
    pub(super) wide_nonces: bool,
    pub(super) degree: usize,
    pub(super) digest_bytes: usize,
}

/// A quantity that gas may grow with, by its name in the model's file.
type Feature = (&'static str, fn(&Round) -> f64);

/// What the model may charge for.
pub const FEATURES: [Feature; 28] = [
    ("oracle", |_| 1.0),
    ("call", |r| when(r.first, 1)),
    ("variables", |r| when(r.first, r.variables)),
    ("second oracle's variables", |r| when(r.first && !r.last, r.left())),
    ("later oracle", |r| when(!r.last, 1)),
    ("fold", |r| r.fold as f64),
    ("sumcheck grinds", |r| when(r.sumcheck_pow_bits > 0, r.fold)),
    ("samples", |r| r.ood_samples as f64),
    ("sample factors", |r| (r.ood_samples * r.variables) as f64),
    ("queries", |r| r.queries as f64),
    ("query pairs", |r| r.queries.pow(2) as f64),
    ("query windows", |r| (r.queries * r.depth().div_ceil(6)) as f64),
    ("rows", |r| r.rows()),
    ("base rows", |r| when(r.first, 1) * r.rows()),
    ("siblings", |r| r.siblings()),
    ("base entries", |r| when(r.first, 1 << r.fold) * r.rows()),
    ("extension entries", |r| when(!r.first, 1 << r.fold) * r.rows()),
    ("tile joins", |r| ((1 << r.fold.saturating_sub(TILE_VARIABLES)) - 1) as f64 * r.rows()),
    ("base weights", |r| when(r.first, 1 << r.fold.min(TILE_VARIABLES))),
    ("extension weights", |r| when(!r.first, 1 << r.fold.min(TILE_VARIABLES))),
    ("batched queries", |r| when(!r.last, r.queries)),
    ("query factors", |r| when(!r.last, r.queries * r.left())),
    ("query factor triples", |r| when(!r.last, r.queries * r.left().div_ceil(3))),
    ("final queries", |r| when(r.last, r.queries)),
    ("final variables", |r| when(r.last, r.left())),
    ("final coefficients", |r| when(r.last, 1 << r.left())),
    ("final weights", |r| when(r.last, 1 << r.left().min(TILE_VARIABLES))),
    ("final terms", |r| when(r.last, r.queries << r.left())),
];

fn when(condition: bool, count: usize) -> f64 {
    if condition { count as f64 } else { 0.0 }
}

impl Round {
    /// The oracles of a schedule, in order.
    pub fn all(schedule: &Schedule) -> Vec<Self> {
        let oracles = schedule.oracles();
        let rounds = oracles.iter().enumerate().map(|(index, oracle)| Self {
            first: index == 0,
            last: index + 1 == oracles.len(),
            variables: oracle.variables,
            fold: oracle.fold,
            log_inv_rate: oracle.log_inv_rate,
            queries: oracle.queries,
            ood_samples: oracle.ood_samples,
            query_pow_bits: oracle.query_pow_bits,
            sumcheck_pow_bits: oracle.sumcheck_pow_bits,
            wide_nonces: schedule.has_wide_nonces(),
            degree: schedule.field().degree(),
            digest_bytes: schedule.digest_bytes(),
        });
        rounds.collect()
    }

    /// The variables after its fold.
    pub(super) fn left(&self) -> usize {
        self.variables - self.fold
    }

    pub(super) fn depth(&self) -> usize {
        self.left() + self.log_inv_rate
    }

    /// The base-field values in a row.
    pub(super) fn row_width(&self) -> usize {
        (if self.first { 1 } else { self.degree }) << self.fold
    }

    /// The expected number of nodes that the queries pass, among the `2^level` of a level.
    fn nodes_hit(&self, level: usize) -> f64 {
        let nodes = (level as f64).exp2();
        nodes * (1.0 - (1.0 - 1.0 / nodes).powi(self.queries as i32))
    }

    /// The expected number of distinct rows.
    pub(super) fn rows(&self) -> f64 {
        self.nodes_hit(self.depth())
    }

    /// The expected number of siblings: the children of nodes on a path that are on none.
    fn siblings(&self) -> f64 {
        let inner: f64 = (0..self.depth()).map(|level| self.nodes_hit(level)).sum();
        inner + 1.0 - self.rows()
    }

    /// The time of its tree, its encoding and its grinding. That steers the search; what is
    /// reported is the prover's own estimate for the whole schedule.
    pub(super) fn seconds(&self, speed: &Calibration) -> f64 {
        const KECCAK_RATE: usize = 136;
        let (rows, width) = ((self.depth() as f64).exp2(), self.row_width());
        let tree = rows * (4 * width / KECCAK_RATE + 2) as f64;
        let tries = |bits: usize| (bits as f64).exp2();
        let grinding =
            tries(self.query_pow_bits) + self.fold as f64 * tries(self.sumcheck_pow_bits);
        let butterflies = rows * (width * self.left()) as f64 / 2.0;
        (tree + grinding) / speed.permutations_per_second
            + butterflies / speed.butterflies_per_second
    }

    /// Its count of each of the [`FEATURES`].
    pub fn features(&self) -> [f64; FEATURES.len()] {
        FEATURES.map(|(_, feature)| feature(self))
    }

    /// The expected bytes that it adds to the point and the proof. They look random.
    pub(super) fn bytes(&self) -> f64 {
        let last = when(self.last, 2 * self.left() + (1 << self.left()));
        let elements =
            when(self.first, self.variables + 1) + (self.ood_samples + 2 * self.fold) as f64;
        let nonces = when(self.query_pow_bits > 0, 1) + when(self.sumcheck_pow_bits > 0, self.fold);
        let derived = self.last && !self.first && self.fold <= TILE_VARIABLES;
        let sent = self.row_width() as f64 - when(derived, self.degree);
        let values = (elements + last) * self.degree as f64 + self.rows() * sent;
        let commitment = when(self.first, 32);
        let nonces = if self.wide_nonces { 2.0 * nonces } else { nonces };
        4.0 * (values + nonces) + (1.0 + self.siblings()) * self.digest_bytes as f64 + commitment
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workloads;

    #[test]
    fn one_query_has_a_sibling_on_every_level() {
        let workload = workloads::named("whir-ext5").unwrap();
        let round = Round { queries: 1, ..Round::all(workload.whir().unwrap())[0] };
        assert!((round.rows() - 1.0).abs() < 1e-6);
        assert!((round.siblings() - 22.0).abs() < 1e-6);
    }
}
