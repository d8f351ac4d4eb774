//! Polynomials in one variable, as their ascending coefficients.

use p3_field::{Field, PrimeCharacteristicRing};

use crate::element::Element;

pub fn evaluate(coefficients: &[Element], x: Element) -> Element {
    coefficients.iter().rfold(Element::ZERO, |sum, &coefficient| sum * x + coefficient)
}

/// The product with `constant + X`.
pub fn times_linear(coefficients: &[Element], constant: Element) -> Vec<Element> {
    let mut product = [&[Element::ZERO], coefficients].concat();
    product.iter_mut().zip(coefficients).for_each(|(sum, &term)| *sum += term * constant);
    product
}

/// For each of the nodes 0 to `degree`, the polynomial that is 1 there and 0 at the others.
pub fn lagrange_basis(degree: usize) -> Vec<Vec<Element>> {
    let node = Element::interpolation_node;
    let of = |i: usize| {
        let others = (0..=degree).filter(|&j| j != i);
        let vanishing =
            others.fold(vec![Element::ONE], |product, j| times_linear(&product, node(j)));
        let scale = evaluate(&vanishing, node(i)).inverse();
        vanishing.into_iter().map(|coefficient| coefficient * scale).collect()
    };
    (0..=degree).map(of).collect()
}

/// A sumcheck's round polynomial, which is sent without its linear coefficient. Its values at 0 and
/// 1 add up to `claim`, and in characteristic 2 that is the sum of all coefficients but the constant.
pub fn round_polynomial(claim: Element, sent: &[Element]) -> Vec<Element> {
    let linear = sent[1..].iter().fold(claim, |sum, &coefficient| sum + coefficient);
    [&[sent[0], linear], &sent[1..]].concat()
}

/// The claim after a round whose challenge is `r`.
pub fn next_claim(claim: Element, sent: &[Element], r: Element) -> Element {
    evaluate(&round_polynomial(claim, sent), r)
}
