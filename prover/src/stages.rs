//! The heavy stages of a Circle STARK, which an engine runs while it holds all the large data.
//!
//! Rows are in Plonky3's order for its FFT. Each stage needs those before it, and may run again.

use p3_circle::Point;
use p3_field::{BasedVectorSpace, PrimeCharacteristicRing, PrimeField32, dot_product};

use extfield_protocol::ProveError;
use extfield_protocol::circle::Trace;
use extfield_protocol::circle::fixed::{DEGREE, EF, F};
use extfield_protocol::digest::Digest;

use crate::work::Tick;

/// The coefficients of 1, i, u and iu, where `i^2 = -1` and `u^2 = 2 + i`.
pub type Qm31 = [u32; DEGREE];

/// One proof's state. Tree 0 is the trace's, tree 1 the quotient's, and the layers' follow.
pub trait Stages {
    /// Interpolates the trace, extends it, and hashes the rows.
    fn commit_trace(&mut self, trace: &Trace, tick: Tick) -> Result<Digest, ProveError>;

    /// Evaluates the constraints under the powers of `mixer`, divides by the vanishing polynomial,
    /// and commits to the two chunks of the result.
    fn commit_quotient(
        &mut self,
        public: &[u32],
        mixer: Qm31,
        tick: Tick,
    ) -> Result<Digest, ProveError>;

    /// The trace's columns at both points, then the quotient's at the first. A point is given by
    /// the factors of its basis: y, x, and x as the point doubles.
    fn evaluate(&self, points: [&[Qm31]; 2]) -> Result<[Vec<Qm31>; 3], ProveError>;

    /// Makes layer 0: the DEEP quotient, less the multiple of the vanishing polynomial returned.
    fn combine(&mut self, deep: &Deep) -> Result<Qm31, ProveError>;

    /// Hashes layer `k`, whose rows are pairs.
    fn commit_layer(&mut self, k: usize, tick: Tick) -> Result<Digest, ProveError>;

    /// Makes layer `k + 1`.
    fn fold(&mut self, k: usize, beta: Qm31) -> Result<(), ProveError>;

    /// Answers each request, in order.
    fn open(&self, requests: &[Request]) -> Result<Vec<Answer>, ProveError>;
}

/// Parts of one tree and its codeword.
#[derive(Clone, Debug)]
pub struct Request {
    /// The tree. Only one that has been hashed has nodes.
    pub tree: usize,
    /// Rows, or single values of a layer.
    pub rows: Vec<usize>,
    /// The level, from the leaves up, and the index in it.
    pub nodes: Vec<(usize, usize)>,
}

/// The rows end to end, and the nodes.
pub type Answer = (Vec<u32>, Vec<Digest>);

/// The DEEP quotient: the sum over the batches of `(scale - slope * im / re) * (row - claim)`.
///
/// `row` is the batch's values under `powers`, and `(re, im)` is `(1 - x, -y)` for the row's point
/// less the batch's.
#[derive(Clone, Debug)]
pub struct Deep {
    /// One for each column of the trace.
    pub powers: Vec<Qm31>,
    /// The trace at both points, then each chunk of the quotient at the first.
    pub batches: [Batch; 4],
}

/// Some columns, claimed at one point. See [`Deep`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Batch {
    pub point: [Qm31; 2],
    pub scale: Qm31,
    pub slope: Qm31,
    pub claim: Qm31,
}

impl Deep {
    /// For these points, as x and y, and what [`Stages::evaluate`] gave at them.
    pub fn new(points: [[Qm31; 2]; 2], values: &[Vec<Qm31>; 3], alpha: Qm31) -> Self {
        let (chunks, mut offset) = (values[2].split_at(DEGREE), EF::ONE);
        let claims = [(0, &values[0][..]), (1, &values[1][..]), (0, chunks.0), (0, chunks.1)];
        let batches = claims.map(|(point, claims)| {
            let (alpha, scale) = (up(alpha), offset.halve());
            let shift = alpha.exp_u64(claims.len() as u64);
            offset *= shift.square();
            let claim = dot_product(alpha.powers(), claims.iter().copied().map(up));
            let [scale, slope, claim] = [scale, scale * shift, claim].map(down);
            Batch { point: points[point], scale, slope, claim }
        });
        Self { powers: powers(alpha, values[0].len()), batches }
    }
}

/// The first `count` powers, from 1.
pub fn powers(base: Qm31, count: usize) -> Vec<Qm31> {
    up(base).powers().take(count).map(down).collect()
}

/// Entry `i` is the product of the factors at the set bits of `i`.
pub fn products(factors: &[Qm31]) -> Vec<Qm31> {
    basis(factors).into_iter().map(down).collect()
}

pub(crate) fn basis(factors: &[Qm31]) -> Vec<EF> {
    let mut products = vec![EF::ONE];
    for factor in factors.iter().copied().map(up) {
        let half = products.len();
        products.extend_from_within(..);
        products[half..].iter_mut().for_each(|product| *product *= factor);
    }
    products
}

pub(crate) fn factors(point: Point<EF>, count: usize) -> Vec<Qm31> {
    let doubled = std::iter::successors(Some(point.x), |x| Some(x.square().double() - EF::ONE));
    [point.y].into_iter().chain(doubled).take(count).map(down).collect()
}

pub(crate) fn up(value: Qm31) -> EF {
    <EF as BasedVectorSpace<F>>::from_basis_coefficients_fn(|i| F::from_u32(value[i]))
}

pub(crate) fn down(value: EF) -> Qm31 {
    let coefficients: &[F] = value.as_basis_coefficients_slice();
    std::array::from_fn(|i| coefficients[i].as_canonical_u32())
}
