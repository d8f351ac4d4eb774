//! The field libraries agree with the precompiles' own arithmetic, in every field and build.

use alloy_primitives::{B256, U256};
use alloy_sol_types::{SolCall, SolValue, sol};
use extfield_precompiles::{Field, PrecompileSet};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::builds;
use crate::chain::Contract;

sol! {
    function single(bytes32 a, uint256 b, uint256 scalar);
    function sums(uint256[] a, uint256[] b, uint256 x);
    function mulEach(uint256[] a, uint256[] b);
    function inverses(uint256[] a);
    function eqWeights(uint256[] point);
}

type Element = Vec<u32>;

fn word(element: &Element) -> U256 {
    element.iter().enumerate().map(|(i, &value)| U256::from(value) << (224 - 32 * i)).sum()
}

fn words(elements: &[Element]) -> Vec<U256> {
    elements.iter().map(word).collect()
}

struct Case {
    field: Field,
    contract: Contract,
    label: String,
    rng: ChaCha8Rng,
}

impl Case {
    fn each(test: impl Fn(&mut Self)) {
        for field in Field::PRIME.iter().copied() {
            for (name, set) in builds::sets() {
                let (contract, rng) =
                    (builds::libraries(field, &set), ChaCha8Rng::seed_from_u64(7));
                test(&mut Self { field, contract, label: format!("{field}, {name}"), rng });
            }
        }
    }

    /// Coefficients at the kernels' bounds: the largest, one with a full low half, or none.
    fn element(&mut self, style: usize) -> Element {
        let (prime, rng) = (self.field.prime(), &mut self.rng);
        let full = (prime & 0xffff_0000) - 1;
        let coefficient = |_| match style {
            0 => prime - 1,
            1 => full,
            _ if style.is_multiple_of(2) => [0, full, prime - 1][rng.random_range(0..3)],
            _ => rng.random_range(0..prime),
        };
        (0..self.field.degree()).map(coefficient).collect()
    }

    fn elements(&mut self, style: usize, count: usize) -> Vec<Element> {
        (0..count).map(|_| self.element(style)).collect()
    }

    fn base(&self, value: u32) -> Element {
        (0..self.field.degree()).map(|i| if i == 0 { value } else { 0 }).collect()
    }

    fn add(&self, a: &Element, b: &Element) -> Element {
        a.iter().zip(b).map(|(a, b)| (a + b) % self.field.prime()).collect()
    }

    fn sub(&self, a: &Element, b: &Element) -> Element {
        self.add(a, &self.mul(b, &self.base(self.field.prime() - 1)))
    }

    fn mul(&self, a: &Element, b: &Element) -> Element {
        self.field.mul(a, b)
    }

    fn run(&self, call: &impl SolCall) -> Result<Vec<U256>, String> {
        self.contract.call(&call.abi_encode()).map(|output| SolValue::abi_decode(&output).unwrap())
    }

    fn expect(&self, call: &impl SolCall, results: &[Element]) {
        assert_eq!(self.run(call), Ok(words(results)), "{}", self.label);
    }

    fn expect_error(&self, call: &impl SolCall, error: &str) {
        assert_eq!(self.run(call), Err(error.to_owned()), "{}", self.label);
    }

    fn expect_sums(&self, a: &[Element], b: &[Element], x: &Element) {
        let (zero, one) = (self.base(0), self.base(1));
        let dot = a.iter().zip(b).fold(zero.clone(), |sum, (a, b)| self.add(&sum, &self.mul(a, b)));
        let value = a.iter().rev().fold(zero, |sum, a| self.add(&self.mul(&sum, x), a));
        let times = |product, pair: &[Element], x: &Element| {
            self.mul(&product, &self.add(&pair[0], &self.mul(&pair[1], x)))
        };
        let linear = a.chunks(3).fold(one.clone(), |product, term| times(product, term, &term[2]));
        let (tensor, _) = a.chunks(2).fold((one, x.clone()), |(product, x), pair| {
            (times(product, pair, &x), self.mul(&x, &x))
        });
        self.expect(
            &sumsCall { a: words(a), b: words(b), x: word(x) },
            &[dot, value, linear, tensor],
        );
    }
}

#[test]
fn single_elements_match() {
    Case::each(|case| {
        for style in 0..40 {
            let (a, b) = (case.element(style), case.element(style));
            let scalar = U256::MAX >> (7 * style);
            let base = case.base((scalar % U256::from(case.field.prime())).to());
            let product = case.mul(&a, &b);
            let results = [
                case.add(&a, &b),
                case.sub(&a, &b),
                product.clone(),
                case.mul(&a, &a),
                case.mul(&a, &base),
                case.add(&product, &base),
            ];
            case.expect(&singleCall { a: word(&a).into(), b: word(&b), scalar }, &results);
        }
    });
}

#[test]
fn sums_and_products_match() {
    Case::each(|case| {
        for (style, count) in (0..20).map(|style| (style, 12)).chain([(3, 0), (3, 1026)]) {
            let (a, b, x) =
                (case.elements(style, count), case.elements(style, count), case.element(style));
            case.expect_sums(&a, &b, &x);
            let products: Vec<_> = a.iter().zip(&b).map(|(a, b)| case.mul(a, b)).collect();
            case.expect(&mulEachCall { a: words(&a), b: words(&b) }, &products);
        }
    });
}

#[test]
fn inverses_multiply_to_one_and_zero_has_none() {
    Case::each(|case| {
        for count in [0, 1, 5] {
            let a = words(&case.elements(3, count));
            let b = case.run(&inversesCall { a: a.clone() }).unwrap();
            case.expect(&mulEachCall { a, b }, &vec![case.base(1); count]);
        }
        case.expect_error(
            &inversesCall { a: words(&[case.base(2), case.base(0)]) },
            "DivisionByZero",
        );
    });
}

#[test]
fn eq_weights_put_the_first_coordinate_on_the_highest_bit() {
    Case::each(|case| {
        let point = case.elements(3, 3);
        let weight = |corner: usize| {
            point.iter().enumerate().fold(case.base(1), |weight, (j, r)| {
                let factor =
                    if corner >> (2 - j) & 1 == 1 { r.clone() } else { case.sub(&case.base(1), r) };
                case.mul(&weight, &factor)
            })
        };
        case.expect(
            &eqWeightsCall { point: words(&point) },
            &(0..8).map(weight).collect::<Vec<_>>(),
        );
    });
}

#[test]
fn bad_arguments_have_named_errors() {
    Case::each(|case| {
        let (prime, degree) = (case.field.prime(), case.field.degree());
        for place in 0..8 {
            for value in if place < degree { [prime, u32::MAX] } else { [1, 1 << 31] } {
                let a = B256::from(U256::from(value) << (224 - 32 * place));
                case.expect_error(
                    &singleCall { a, b: U256::ZERO, scalar: U256::ZERO },
                    "NonCanonical",
                );
            }
        }
        case.expect_error(&mulEachCall { a: vec![U256::ZERO], b: vec![] }, "LengthMismatch");
        case.expect_error(
            &sumsCall { a: vec![], b: vec![U256::ZERO], x: U256::ZERO },
            "LengthMismatch",
        );
    });
}

#[test]
fn a_missing_precompile_is_an_error() {
    let sources = builds::library_sources(Field::KoalaBearExt5, &PrecompileSet::published());
    let stock = Contract::deploy(&builds::artifact(&sources), &PrecompileSet::none());
    let single = singleCall { a: B256::ZERO, b: U256::ZERO, scalar: U256::ZERO }.abi_encode();
    let batch = mulEachCall { a: vec![U256::ZERO], b: vec![U256::ZERO] }.abi_encode();
    let sums = sumsCall { a: vec![], b: vec![], x: U256::ZERO }.abi_encode();
    for calldata in [single, batch, sums] {
        assert_eq!(stock.call(&calldata), Err("PrecompileFailed".to_owned()));
    }
}
