//! The steps that are raced, their keys, and the candidates for each.

use std::fmt;

use extfield_prover::engine::Polynomial;
use extfield_prover::whir::Oracle;
use extfield_prover::{Field, Workload};
use serde::Serialize;

use super::stage::{CircleShape, Stage};
use crate::engine::Tuning;
use crate::hashing::{Hash, Hashing};
use crate::prime::Prime;

/// The sizes at which grinding and the library functions race. A longer grind only repeats the last.
const LOG_SIZES: [usize; 4] = [12, 16, 20, 24];
/// The rows of a plain tree race as `2^4` values: one block of Blake2s.
const LOG_WIDTH: usize = 4;

/// A whole piece of work at one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step(pub(crate) Work);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    Grind { log_tries: usize },
    Commit { shape: Shape, log_inv_rate: usize, digest_bytes: usize },
    Sumcheck(Shape),
    Merkle { hashing: Hashing, width: usize, depth: usize },
    Circle(Stage, CircleShape),
    Invert(Prime, usize),
    Multiply(Prime, usize),
    Dot(Prime, usize),
}

/// A polynomial, and the variables that its rows cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub field: Field,
    pub planes: usize,
    pub variables: usize,
    pub fold: usize,
}

impl Shape {
    pub fn of(polynomial: &Polynomial, fold: usize) -> Self {
        let (planes, variables) = (polynomial.planes(), polynomial.variables());
        Self { field: polynomial.field(), planes, variables, fold }
    }

    fn log_size(self) -> usize {
        self.variables + self.planes.ilog2() as usize
    }
}

/// A step as the plan file has it. What does not apply is empty or zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Key {
    /// `grind`, `commit`, `sumcheck`, `merkle`, `invert`, `multiply`, `dot`, or a `circle-` stage.
    pub stage: String,
    /// The field.
    pub field: String,
    /// The hash.
    pub hash: String,
    /// The logarithm, rounded down, of the tries or the base-field values: a commitment's codeword.
    pub log_size: u32,
    /// The logarithm of the code's inverse rate.
    pub log_inv_rate: u32,
    /// The bytes in a row.
    pub leaf_bytes: u32,
    /// The bytes in a digest.
    pub digest_bytes: u32,
    /// The children of a node.
    pub arity: u32,
    /// The rounds of the sumcheck.
    pub rounds: u32,
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} 2^{}", self.stage, self.log_size)?;
        let names = [&self.field, &self.hash].into_iter().filter(|name| !name.is_empty());
        names.into_iter().try_for_each(|name| write!(f, ", {name}"))?;
        let numbers = [
            ("rate 2^-", self.log_inv_rate, ""),
            ("", self.leaf_bytes, " B rows"),
            ("", self.digest_bytes, " B digests"),
            ("", self.rounds, " rounds"),
        ];
        let mut numbers = numbers.into_iter().filter(|(_, number, _)| *number > 0);
        numbers.try_for_each(|(before, number, after)| write!(f, ", {before}{number}{after}"))
    }
}

/// One way to do a step: on the CPU, or on the device with a tuning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Candidate {
    pub name: &'static str,
    pub tuning: Option<Tuning>,
}

impl Candidate {
    pub const CPU: Self = Self { name: "cpu", tuning: None };
}

impl Step {
    /// The steps of `workloads` and of the library functions, cut down to `2^max_log_size` values.
    pub fn all(workloads: &[Workload], max_log_size: usize) -> Vec<Self> {
        let mut work = Vec::new();
        for log in LOG_SIZES.map(|log| log.min(max_log_size)) {
            work.push(Work::Grind { log_tries: log });
            work.extend(Hash::ALL.iter().map(|&hash| Work::Merkle {
                hashing: Hashing { hash, digest_bytes: 32 },
                width: 1 << LOG_WIDTH,
                depth: log.saturating_sub(LOG_WIDTH),
            }));
            for &prime in Prime::ALL {
                work.extend([Work::Invert, Work::Multiply, Work::Dot].map(|new| new(prime, log)));
            }
        }
        for stark in workloads.iter().filter_map(Workload::circle) {
            let shape = CircleShape::of(stark).cut(max_log_size);
            work.extend(Stage::ALL.map(|stage| Work::Circle(stage, shape)));
        }
        for schedule in workloads.iter().filter_map(Workload::closing_schedule) {
            for oracle in schedule.oracles() {
                let Oracle { variables, fold, entry_degree: planes, .. } = *oracle;
                let shape = Shape { field: schedule.field(), planes, variables, fold };
                // Variables go first, and the rate only when one row is left.
                let cut = |shape: Shape, log_size: usize| {
                    let excess = log_size.saturating_sub(max_log_size);
                    Shape { variables: variables.saturating_sub(excess).max(fold), ..shape }
                };
                work.push(Work::Sumcheck(cut(shape, shape.log_size())));
                let shape = cut(shape, shape.log_size() + oracle.log_inv_rate);
                let room = max_log_size.saturating_sub(shape.log_size()).max(1);
                let (log_inv_rate, digest_bytes) =
                    (oracle.log_inv_rate.min(room), schedule.digest_bytes());
                work.push(Work::Commit { shape, log_inv_rate, digest_bytes });
            }
        }
        let mut steps: Vec<_> = work.into_iter().map(Self).collect();
        steps.sort_by_key(Self::key);
        steps.dedup_by_key(|step| step.key());
        steps
    }

    pub(crate) fn grind(bits: usize) -> Self {
        Self(Work::Grind { log_tries: bits.min(LOG_SIZES[LOG_SIZES.len() - 1]) })
    }

    /// What the plan file knows it by.
    pub fn key(&self) -> Key {
        let key = |stage: &str, field: &str, log_size: usize| Key {
            stage: stage.into(),
            field: field.into(),
            log_size: log_size as u32,
            ..Key::default()
        };
        let tree = |hashing: Hashing, width: usize, key| Key {
            hash: hashing.hash.name().into(),
            leaf_bytes: 4 * width as u32,
            digest_bytes: hashing.digest_bytes as u32,
            arity: 2,
            ..key
        };
        match self.0 {
            Work::Grind { log_tries } => key("grind", "", log_tries),
            Work::Commit { shape, log_inv_rate, digest_bytes } => {
                let key = key("commit", shape.field.name(), shape.log_size() + log_inv_rate);
                let key = Key { log_inv_rate: log_inv_rate as u32, ..key };
                tree(Hashing::keccak(digest_bytes), shape.planes << shape.fold, key)
            }
            Work::Sumcheck(shape) => Key {
                leaf_bytes: (4 * shape.planes as u32) << shape.fold,
                rounds: shape.fold as u32,
                ..key("sumcheck", shape.field.name(), shape.log_size())
            },
            Work::Merkle { hashing, width, depth } => {
                tree(hashing, width, key("merkle", "", depth + width.ilog2() as usize))
            }
            Work::Circle(stage, shape) => {
                let key = key(stage.name(), Prime::Mersenne31.name(), shape.log_size());
                let key = Key { log_inv_rate: shape.log_inv_rate as u32, ..key };
                tree(Hashing::keccak(shape.digest_bytes), shape.columns, key)
            }
            Work::Invert(prime, log) => key("invert", prime.name(), log),
            Work::Multiply(prime, log) => key("multiply", prime.name(), log),
            Work::Dot(prime, log) => key("dot", prime.name(), log),
        }
    }

    /// The CPU, then every kernel that really differs on this step.
    pub(crate) fn candidates(&self) -> Vec<Candidate> {
        let usual = Tuning::USUAL;
        let trees = |depth: usize| {
            let all = [("gpu-levels", 1), ("gpu-subtrees-3", 3), ("gpu-subtrees-4", 4)];
            let deep_enough = all.into_iter().filter(|&(_, levels)| levels <= depth.max(1));
            deep_enough.map(|(name, levels)| (name, Tuning { levels, ..usual })).collect()
        };
        let tunings: Vec<(&str, Tuning)> = match self.0 {
            Work::Grind { .. } => [("gpu-looped", false), ("gpu-unrolled", true)]
                .map(|(name, unrolled)| (name, Tuning { unrolled, ..usual }))
                .into(),
            Work::Commit { shape, log_inv_rate, .. } => {
                trees(shape.variables - shape.fold + log_inv_rate)
            }
            Work::Merkle { depth, .. } => trees(depth),
            Work::Sumcheck(shape) => [("gpu-chunk", usual.rounds_per_step), ("gpu-rounds", 1)]
                .into_iter()
                .take(shape.fold)
                .map(|(name, rounds_per_step)| (name, Tuning { rounds_per_step, ..usual }))
                .collect(),
            Work::Circle(..) | Work::Invert(..) | Work::Multiply(..) | Work::Dot(..) => {
                vec![("gpu", usual)]
            }
        };
        let on_device = |(name, tuning)| Candidate { name, tuning: Some(tuning) };
        std::iter::once(Candidate::CPU).chain(tunings.into_iter().map(on_device)).collect()
    }
}
