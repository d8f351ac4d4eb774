//! Each kernel against the prover's arithmetic, at the lengths where its loops and calls divide.

use alloy_primitives::{Bytes, U256};
use alloy_sol_types::{SolCall, sol};
use extfield_binary::{Basis, Element, domain_point};
use p3_field::{Field, PrimeCharacteristicRing};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::arms::arms;
use crate::chain::Contract;
use crate::proofs::refused;

sol! {
    function scalars(uint256 a, uint256 b) returns (uint256[3]);
    function vectors(bytes a, bytes b) returns (bytes);
    function evaluate(bytes v, uint256 x) returns (uint256);
    function multilinear(bytes rows, bytes point) returns (bytes);
    function ofRows(bytes rows, uint256 width) returns (bytes);
    function inverses(bytes v) returns (bytes);
    function conjugates(bytes x, bytes offsets) returns (bytes);
    function toPowers(bytes v, uint256 variables) returns (bytes);
}

struct Bench {
    name: &'static str,
    basis: Basis,
    contract: Contract,
    rng: ChaCha8Rng,
}

impl Bench {
    fn all() -> [Self; 3] {
        arms().map(|arm| Self {
            name: arm.name,
            basis: arm.basis,
            contract: arm.deploy(&arm.kernels()),
            rng: ChaCha8Rng::seed_from_u64(0),
        })
    }

    /// A quarter have every bit set, which gives the longest carries between the combs.
    fn draw(&mut self, count: usize) -> Vec<Element> {
        let number = |_| if self.rng.random_ratio(1, 4) { u128::MAX } else { self.rng.random() };
        Vec::from_iter((0..count).map(number)).into_iter().map(|n| self.basis.read(n)).collect()
    }

    fn word(&self, element: Element) -> U256 {
        U256::from(self.basis.write(element))
    }

    fn bytes(&self, elements: &[Element]) -> Bytes {
        self.basis.encode(elements).into()
    }

    fn call<C: SolCall>(&self, call: C) -> C::Return {
        C::abi_decode_returns(&self.contract.call(&call.abi_encode()).unwrap()).unwrap()
    }
}

fn horner(coefficients: &[Element], x: Element) -> Element {
    coefficients.iter().rfold(Element::ZERO, |sum, &coefficient| sum * x + coefficient)
}

#[test]
fn products_squares_and_inverses() {
    for mut b in Bench::all() {
        let mut elements = [0, 1, 2, 1 << 127, u128::MAX].map(|n| b.basis.read(n)).to_vec();
        elements.extend(b.draw(4));
        for (&x, &y) in elements.iter().flat_map(|x| elements.iter().map(move |y| (x, y))) {
            let wanted = [x * y, x * x, x.try_inverse().unwrap_or(x)].map(|one| b.word(one));
            assert_eq!(b.call(scalarsCall { a: b.word(x), b: b.word(y) }), wanted, "{}", b.name);
        }
        for count in [1, 2, 17] {
            let mut v = b.draw(count);
            let wanted = Vec::from_iter(v.iter().map(Element::inverse));
            assert_eq!(b.call(inversesCall { v: b.bytes(&v) }), b.bytes(&wanted), "{}", b.name);
            v[count / 2] = Element::ZERO;
            let zero = inversesCall { v: b.bytes(&v) }.abi_encode();
            assert_eq!(b.contract.call(&zero), refused("ZeroChallenge"), "{}", b.name);
        }
    }
}

#[test]
fn steps_on_vectors() {
    for mut b in Bench::all() {
        for count in (1..=19).chain([1024, 1025, 2051]) {
            let (x, y) = (b.draw(count), b.draw(count));
            let pairs = || x.iter().zip(&y);
            let wanted = (pairs().map(|(&x, &y)| x + y).chain(pairs().map(|(&x, &y)| x * y)))
                .chain(x.iter().rev().copied())
                .chain(x.iter().map(|&x| x + y[0]))
                .chain(x.iter().map(|&x| x * y[0]));
            let found = b.call(vectorsCall { a: b.bytes(&x), b: b.bytes(&y) });
            assert!(found == b.bytes(&Vec::from_iter(wanted)), "{}, {count}", b.name);
        }
    }
}

#[test]
fn polynomials() {
    for mut b in Bench::all() {
        for count in (1..=18).chain([1023, 1024, 1025, 1151, 1152, 1153, 2047, 3272]) {
            let (v, x) = (b.draw(count), b.draw(1)[0]);
            let found = b.call(evaluateCall { v: b.bytes(&v), x: b.word(x) });
            assert_eq!(found, b.word(horner(&v, x)), "{}, {count}", b.name);
        }
        for variables in 0..=6 {
            let v = b.draw(1 << variables);
            let call = toPowersCall { v: b.bytes(&v), variables: U256::from(variables) };
            let (powers, index) = (b.basis.decode(&b.call(call)), 0x2b5d);
            let term = |(m, &coefficient): (usize, &Element)| {
                let bits = (0..variables).filter(|j| m >> j & 1 == 1);
                bits.fold(coefficient, |product, j| product * domain_point(index >> j))
            };
            let wanted: Element = v.iter().enumerate().map(term).sum();
            assert_eq!(horner(&powers, domain_point(index)), wanted, "{}, {variables}", b.name);
        }
    }
}

#[test]
fn rows() {
    for mut b in Bench::all() {
        for (count, variables) in [(1, 0), (1, 1), (3, 2), (9, 4), (2, 8)] {
            let (rows, point) = (b.draw(count << variables), b.draw(variables));
            let fold = |row: Vec<Element>, &r: &Element| {
                let (low, high) = row.split_at(row.len() / 2);
                low.iter().zip(high).map(|(&low, &high)| low + r * (low + high)).collect()
            };
            let wanted =
                rows.chunks(1 << variables).map(|row| point.iter().fold(row.to_vec(), fold)[0]);
            let found = b.call(multilinearCall { rows: b.bytes(&rows), point: b.bytes(&point) });
            assert_eq!(found, b.bytes(&Vec::from_iter(wanted)), "{}, {variables}", b.name);
        }
        for (count, width) in [(1, 1), (3, 1), (2, 2), (5, 3), (4, 7), (130, 17), (110, 20)] {
            let rows = b.draw(count * width);
            let wanted = rows.chunks(width).map(|row| row.iter().copied().product());
            let found = b.call(ofRowsCall { rows: b.bytes(&rows), width: U256::from(width) });
            assert!(found == b.bytes(&Vec::from_iter(wanted)), "{}, {count} of {width}", b.name);
        }
    }
}

#[test]
fn products_over_conjugates() {
    for mut b in Bench::all() {
        for count in [1, 2, 7] {
            let (x, offsets) = (b.draw(count), b.draw(count));
            let factor = |k, i: usize| x[i].exp_power_of_2(k) + offsets[i];
            let wanted = (0..128).map(|k| (0..count).map(|i| factor(k, i)).product());
            let found = b.call(conjugatesCall { x: b.bytes(&x), offsets: b.bytes(&offsets) });
            assert!(found == b.bytes(&Vec::from_iter(wanted)), "{}, {count}", b.name);
        }
    }
}
