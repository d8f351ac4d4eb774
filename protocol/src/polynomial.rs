//! Multilinear polynomials, and the weights that a sumcheck multiplies them by.

use std::sync::Arc;

use crate::field::{Element, Field, ONE};

/// Evaluations on the hypercube, the first variable on the top bit of the index. They are also
/// the coefficients that get encoded. A clone shares them.
#[derive(Clone, Debug)]
pub struct Polynomial {
    field: Field,
    variables: usize,
    values: Arc<Vec<u32>>,
}

impl Polynomial {
    /// From canonical values in planes: the lowest coefficient of every evaluation, then the
    /// next, and so on. A polynomial over the base field has one plane.
    pub fn new(field: Field, variables: usize, values: Vec<u32>) -> Self {
        assert!([1, field.degree()].map(|planes| planes << variables).contains(&values.len()));
        Self { field, variables, values: Arc::new(values) }
    }

    /// The field of the challenges.
    #[inline]
    pub fn field(&self) -> Field {
        self.field
    }

    /// The number of variables.
    #[inline]
    pub fn variables(&self) -> usize {
        self.variables
    }

    /// One, or the degree of the field.
    #[inline]
    pub fn planes(&self) -> usize {
        self.values.len() >> self.variables
    }

    /// All planes, end to end.
    #[inline]
    pub fn values(&self) -> &[u32] {
        &self.values
    }

    /// The ascending coefficients whose evaluations are value `column` of the codeword's rows.
    /// That is plane `column % planes`, with the first `fold` variables set to `column / planes`.
    #[inline]
    pub fn column(&self, fold: usize, column: usize) -> &[u32] {
        let (entry, plane) = (column / self.planes(), column % self.planes());
        let len = 1 << (self.variables - fold);
        &self.values[(plane << self.variables) + entry * len..][..len]
    }

    /// The evaluations, one by one.
    pub fn elements(&self) -> Vec<Element> {
        let value =
            |i: usize, plane: usize| self.values.get((plane << self.variables) + i).copied();
        let element = |i| std::array::from_fn(|plane| value(i, plane).unwrap_or(0));
        (0..1 << self.variables).map(element).collect()
    }
}

/// A multilinear that is a product of one linear factor for each variable, as all of WHIR's
/// weights are. No table as large as the witness is ever needed for it.
#[derive(Clone, Debug)]
pub struct Weight {
    /// A constant factor.
    pub scale: Element,
    /// The value of each variable's factor at 0 and at 1, first variable first.
    pub factors: Vec<[Element; 2]>,
}

impl Weight {
    /// The weight that evaluates a multilinear at `point`.
    pub fn at_point(field: Field, point: &[Element]) -> Self {
        Self { scale: ONE, factors: point.iter().map(|&z| [field.sub(ONE, z), z]).collect() }
    }

    /// The weight of an out-of-domain sample: the point `(..., z^4, z^2, z)`.
    pub fn out_of_domain(field: Field, z: Element, variables: usize) -> Self {
        Self::at_point(field, &squares(field, z, variables))
    }

    /// The weight of a query, which evaluates the univariate polynomial at `x`.
    pub fn query(field: Field, x: Element, variables: usize) -> Self {
        Self {
            scale: ONE,
            factors: squares(field, x, variables).into_iter().map(|x| [ONE, x]).collect(),
        }
    }

    /// Sets the leading variables.
    pub fn bind(&mut self, field: Field, challenges: &[Element]) {
        for ([zero, one], &r) in self.factors.drain(..challenges.len()).zip(challenges) {
            self.scale = field.mul(self.scale, field.interpolate(zero, one, r));
        }
    }
}

fn squares(field: Field, x: Element, count: usize) -> Vec<Element> {
    let mut squares: Vec<_> =
        std::iter::successors(Some(x), |&x| Some(field.mul(x, x))).take(count).collect();
    squares.reverse();
    squares
}

/// The product of `scale` and `factors` at every corner of their hypercube.
pub fn table(field: Field, scale: Element, factors: &[[Element; 2]]) -> Vec<Element> {
    let times = |entry, factor| if factor == ONE { entry } else { field.mul(entry, factor) };
    factors.iter().fold(vec![scale], |table, factor| {
        table.into_iter().flat_map(|entry| factor.map(|value| times(entry, value))).collect()
    })
}
