//! Checked parameters, with the constants that follow from them.

use p3_challenger::CanObserve;
use p3_circle::{CirclePcsShape, Point};
use p3_field::{Field, PrimeField32};
use p3_uni_stark::StarkShape;

use super::air::Fibonacci;
use super::fixed::{CHUNKS, DEGREE, EF, F, QUOTIENT_COLUMNS};
use super::parameters::Parameters;
use crate::error::WorkloadError;
use crate::separator::Separator;

/// A Circle STARK whose parameters are in range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stark {
    parameters: Parameters,
}

/// What the Solidity verifier takes from Plonky3. Base-field values are canonical.
#[derive(Clone, Debug)]
pub struct Constants {
    /// The separator before the trace's root.
    pub stark_separator: [u8; 32],
    /// The separator before the out-of-domain values.
    pub opening_separator: [u8; 32],
    /// Entry `k` is the circle's generator of order `2^k`, as x and y.
    pub generators: Vec<[u32; 2]>,
    /// The first row's point, on the projective line.
    pub first_row: u32,
    /// The step from one row to the next, on the projective line.
    pub row_step: u32,
    /// One over the last row's selector at that row.
    pub last_row_scale: u32,
}

/// The rows of the computation, end to end in their natural order, and its public values.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Canonical values.
    pub values: Vec<u32>,
    /// The first two terms, and the last.
    pub public: Vec<u32>,
}

impl Stark {
    /// Checks the parameters.
    pub fn new(parameters: Parameters) -> Result<Self, WorkloadError> {
        parameters.check()?;
        Ok(Self { parameters })
    }

    /// The parameters.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// The depth of the trace's tree. The tree before fold `k`, from 0, is `k + 1` levels lower.
    pub fn depth(&self) -> usize {
        self.parameters.log_rows + self.parameters.log_inv_rate
    }

    /// The bits of each proof of work, in transcript order, without those of zero bits.
    pub fn grinds(&self) -> Vec<usize> {
        let p = &self.parameters;
        let folds = std::iter::repeat_n(p.commit_pow_bits, p.log_rows - 1);
        let all = [p.ood_pow_bits, p.batch_pow_bits].into_iter().chain(folds);
        all.chain([p.query_pow_bits]).filter(|&bits| bits > 0).collect()
    }

    /// That of the STARK, and that of its opening.
    pub fn separators(&self) -> [Separator; 2] {
        let p = &self.parameters;
        let stark =
            StarkShape::new(&self.air(), 0, p.log_rows, p.log_rows, CHUNKS, false, p.ood_pow_bits);
        let widths = vec![vec![vec![p.columns; 2]], vec![vec![DEGREE]; CHUNKS]];
        let opening = CirclePcsShape::new(&p.fri(()), widths, self.depth(), 1);
        let mut heard = [Ear::default(), Ear::default()];
        stark.domain_separator::<F, EF>().seed(&mut heard[0]);
        opening.domain_separator::<F, EF>().seed(&mut heard[1]);
        heard.map(|Ear(values)| Separator::new(&values))
    }

    /// The constants of the Solidity verifier.
    pub fn constants(&self) -> Constants {
        let p = &self.parameters;
        let [stark_separator, opening_separator] = self.separators().map(|s| s.hash());
        let first = Point::<F>::generator(p.log_rows + 1);
        let projected = |point: Point<F>| (point.y / (point.x + F::new(1))).as_canonical_u32();
        let generators = (0..=self.depth() + 1).map(Point::<F>::generator);
        Constants {
            stark_separator,
            opening_separator,
            generators: generators.map(|g| [g.x, g.y].map(|c| c.as_canonical_u32())).collect(),
            first_row: projected(first),
            row_step: projected(first.double()),
            last_row_scale: (-first).s_p_at_p(p.log_rows).inverse().as_canonical_u32(),
        }
    }

    /// The sequence that `seed` selects.
    pub fn trace(&self, seed: u64) -> Trace {
        let (trace, public) = self.air().trace(self.parameters().log_rows, seed);
        let canonical = |all: Vec<F>| all.into_iter().map(|x| x.as_canonical_u32()).collect();
        Trace { values: canonical(trace.values), public: canonical(public) }
    }

    /// The Keccak permutations in all trees. The layers have as many rows as the trace.
    pub fn tree_permutations(&self) -> u64 {
        let widths = [self.parameters.columns, QUOTIENT_COLUMNS, 2 * DEGREE];
        widths.into_iter().map(|width| permutations(1 << self.depth(), width)).sum()
    }

    /// The mean number of nonces tried, if every proof of work has one.
    pub fn expected_tries(&self) -> u64 {
        self.grinds().into_iter().map(|bits| 1 << bits).sum()
    }

    /// The AIR.
    pub fn air(&self) -> Fibonacci {
        Fibonacci { columns: self.parameters.columns }
    }
}

/// The Keccak permutations in a tree with rows of `width` base-field values.
pub fn permutations(rows: usize, width: usize) -> u64 {
    (rows * (4 * width / 136 + 2)) as u64
}

/// A challenger that keeps what it observes.
#[derive(Default)]
struct Ear(Vec<F>);

impl CanObserve<F> for Ear {
    fn observe(&mut self, value: F) {
        self.0.push(value);
    }
}
