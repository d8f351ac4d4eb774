//! Weights on the hypercube that are products of one factor for each variable.

use std::iter::successors;

use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use crate::domain::coordinates;
use crate::element::Element;
use crate::kernels::Carryless;

/// Tables of this many of the last variables stay in cache while the others run.
const LOW_VARIABLES: usize = 8;

/// Each variable's factor at 0 and at 1, the top variable first.
#[derive(Clone)]
pub struct Weight(Vec<[Element; 2]>);

impl Weight {
    /// The weight that gives a multilinear polynomial's value at `point`.
    pub fn eq(point: &[Element]) -> Self {
        Self(point.iter().map(|&p| [p + Element::ONE, p]).collect())
    }

    /// That of an out-of-domain sample: the point (…, z⁴, z², z).
    pub fn sample(z: Element, variables: usize) -> Self {
        let mut point = Vec::from_iter(successors(Some(z), |z| Some(z.square())).take(variables));
        point.reverse();
        Self::eq(&point)
    }

    /// The weight that gives one entry of a polynomial's codeword.
    pub fn query(index: usize, variables: usize) -> Self {
        Self(coordinates(index, variables).map(|p| [Element::ONE, p]).collect())
    }

    /// Its value at each point of the hypercube.
    pub fn table(&self) -> Vec<Element> {
        table(&self.0, Element::ONE)
    }

    /// The tables of the top variables, times `scale`, and of the others.
    fn halves(&self, scale: Element) -> [Vec<Element>; 2] {
        let (high, low) = self.0.split_at(self.0.len().saturating_sub(LOW_VARIABLES));
        [table(high, scale), table(low, Element::ONE)]
    }

    /// The sum of `values`, each times its weight.
    pub fn sum(&self, values: &[Element]) -> Element {
        let (isa, [high, low]) = (Carryless::best(), self.halves(Element::ONE));
        isa.dot(&high, &Vec::from_iter(values.chunks(low.len()).map(|run| isa.dot(run, &low))))
    }
}

fn table(factors: &[[Element; 2]], scale: Element) -> Vec<Element> {
    let isa = Carryless::best();
    factors.iter().rfold(vec![scale], |half, factor| {
        let mut whole = vec![Element::ZERO; 2 * half.len()];
        for (out, &factor) in whole.chunks_mut(half.len()).zip(factor) {
            isa.add_scaled(out, &half, factor);
        }
        whole
    })
}

/// Adds each weight, times its scale, to `total`.
pub fn add(total: &mut [Element], weights: &[Weight], scales: impl Iterator<Item = Element>) {
    let scaled = Vec::from_iter(weights.iter().zip(scales));
    let halves: Vec<_> = scaled.par_iter().map(|(weight, scale)| weight.halves(*scale)).collect();
    let isa = Carryless::best();
    total.par_chunks_mut(1 << LOW_VARIABLES).enumerate().for_each(|(index, run)| {
        halves.iter().for_each(|[high, low]| isa.add_scaled(run, low, high[index]));
    });
}
