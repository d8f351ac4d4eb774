//! A field's constants and software kernels, derived from the products of its basis elements.

use std::iter;

use extfield_precompiles::Field;
use minijinja::{Value, context};

use super::basis::{basis, basis_product, signed};
use super::lanes::Lanes;
use super::linear;
use super::yul::{self, place};

/// What the templates know of a field.
pub fn context(field: Field) -> Value {
    let (degree, prime) = (field.degree(), field.prime());
    let each = |value: u32, count| yul::word(yul::repeat(value.into(), (0..count).map(place)));
    let scaled = (0..degree).map(|i| format!("mulmod({}, scalar, P)", yul::coefficient("a", i)));
    context! {
        name => field.name(),
        id => format!("{:#06x}", field.id()),
        prime => format!("{prime:#x}"),
        modulus => prime,
        degree,
        places => (0..degree).map(place).collect::<Value>(),
        element_bytes => 4 * degree,
        mask => each(u32::MAX, degree),
        each_prime => each(prime, degree),
        each_bias => each((1 << 31) - prime, degree),
        each_top => each(1 << 31, degree),
        word_bias => each((1 << 31) - prime, 8),
        product => product(field),
        scaled => yul::element(scaled),
        frobenius => frobenius(field),
        matrix_rows => Value::from_iter(linear::matrix_rows(field).into_iter().map(Value::from)),
        lanes => Lanes::new(field).map(|lanes| lanes.context()),
    }
}

fn power(field: Field, base: &[u32], exponent: u32) -> Vec<u32> {
    (0..u32::BITS).rev().fold(basis(field, 0), |value, bit| {
        let square = field.mul(&value, &value);
        if exponent >> bit & 1 == 1 { field.mul(&square, base) } else { square }
    })
}

/// The element `a` to the power p.
fn frobenius(field: Field) -> String {
    let images: Vec<_> =
        (0..field.degree()).map(|j| power(field, &basis(field, j), field.prime())).collect();
    let form = |i: usize| images.iter().map(|image| signed(field, image[i])).collect();
    linear::map(field, &(0..field.degree()).map(form).collect())
}

/// Statements that set `c` to the product of `a` and `b`.
///
/// Coefficients 2i + s of an operand, for a parity s, are a polynomial in 64-bit lanes with i = 0
/// on top. In every field here, lane i + j of a product of two of them has one basis product.
fn product(field: Field) -> String {
    let degree = field.degree();
    let count = |parity: usize| (degree + 1 - parity) / 2;
    let parities = 0..degree.min(2);
    let mut lines = Vec::new();
    for (operand, parity) in
        ["a", "b"].into_iter().flat_map(|x| parities.clone().map(move |s| (x, s)))
    {
        let shift = place(2 * (count(parity) - 1) + parity);
        let lowered =
            if shift == 0 { operand.to_owned() } else { format!("shr({shift}, {operand})") };
        let mask = yul::repeat(u32::MAX.into(), (0..count(parity)).map(|i| 64 * i));
        let mask = if count(parity) == 3 { yul::word(mask) } else { format!("{mask:#x}") };
        lines.push(format!("let {operand}{parity} := and({lowered}, {mask})"));
    }

    // The two mixed products have the same lanes, and share a word if a lane has room for both.
    let parts: &[(&str, &[(usize, usize)])] = match degree {
        1 => &[("evens", &[(0, 0)])],
        2..=5 => &[("evens", &[(0, 0)]), ("mixed", &[(0, 1), (1, 0)]), ("odds", &[(1, 1)])],
        _ => {
            &[("evens", &[(0, 0)]), ("left", &[(0, 1)]), ("right", &[(1, 0)]), ("odds", &[(1, 1)])]
        }
    };
    let mut terms = vec![Vec::new(); degree];
    // The stack is short of room, so high words go into variables that are no longer needed.
    let mut spare = ["a", "b", "c", "a0"].into_iter();
    for &(name, pairs) in parts {
        let (s, t) = pairs[0];
        let lanes = count(s) + count(t) - 1;
        let low = pairs
            .iter()
            .map(|(s, t)| format!("mul(a{s}, b{t})"))
            .reduce(|x, y| format!("add({x}, {y})"));
        lines.extend(low.map(|low| format!("let {name} := {low}")));
        let high = if lanes > 4 { spare.next().unwrap_or(name) } else { name };
        if lanes > 4 {
            // Modulo 2^256 - 1 the high word is added to the low one, and no lane of the sum overflows.
            lines.push(format!("{high} := sub(mulmod(a{s}, b{t}, not(0)), {name})"));
        }
        collect(field, &mut terms, (s, t), lanes, [name, high]);
    }
    let coefficients = terms.iter().map(|terms| yul::combination(terms, field.prime()));
    let result = format!("c :=\n{}", yul::element(coefficients)).replace('\n', "\n    ");
    lines.into_iter().chain(iter::once(result)).collect::<Vec<_>>().join("\n")
}

/// Adds each lane of a product of the parities `s` and `t` to the coefficients that it feeds.
fn collect(
    field: Field,
    terms: &mut [Vec<(i64, String)>],
    (s, t): (usize, usize),
    lanes: usize,
    [low, high]: [&str; 2],
) {
    let last = (field.degree() - 1 - s) / 2;
    for sum in 0..lanes {
        let lane = lanes - 1 - sum;
        let value = yul::bits(if lane < 4 { low } else { high }, 64 * (lane % 4), 64);
        let i = sum.min(last);
        let factors = basis_product(field, 2 * i + s, 2 * (sum - i) + t);
        for (terms, factor) in terms.iter_mut().zip(factors).filter(|(_, factor)| *factor != 0) {
            terms.push((factor, value.clone()));
        }
    }
}
