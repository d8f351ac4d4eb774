//! The libraries of GF(2^128) agree with the precompiles' own arithmetic, in each basis and build.

use alloy_primitives::{B256, U256};
use alloy_sol_types::{SolCall, SolValue, sol};
use extfield_precompiles::{Basis, Field, PrecompileSet};
use extfield_solc::Sources;
use extfield_verifier_sol::library_sources;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::builds::artifact;
use crate::chain::Contract;

sol! {
    function single(bytes32 a, uint256 b);
    function inverse(uint256 a);
    function sums(uint256[] a, uint256[] b, uint256 x);
    function mulEach(uint256[] a, uint256[] b);
    function inverses(uint256[] a);
    function eqWeights(uint256[] point);
}

fn sources(field: Field, set: &PrecompileSet) -> Sources {
    let (file, text) = ("BinaryLibraries.sol", include_str!("../BinaryLibraries.sol"));
    library_sources(field, set)
        .unwrap()
        .with_file(file, text)
        .with_contract(file, "BinaryLibraries")
}

fn builds() -> impl Iterator<Item = (String, Field, PrecompileSet)> {
    Field::BINARY.iter().flat_map(|&field| {
        [("software", PrecompileSet::none()), ("all", PrecompileSet::all())]
            .map(|(name, set)| (format!("libraries-{field}.{name}"), field, set))
    })
}

pub fn wanted() -> impl Iterator<Item = (String, Sources)> {
    builds().map(|(label, field, set)| (label, sources(field, &set)))
}

fn words(elements: &[u128]) -> Vec<U256> {
    elements.iter().map(|&element| U256::from(element)).collect()
}

fn random(count: usize, seed: u64) -> Vec<u128> {
    ChaCha8Rng::seed_from_u64(seed).random_iter().take(count).collect()
}

fn run(contract: &Contract, call: impl SolCall) -> Result<Vec<u128>, String> {
    let output = contract.call(&call.abi_encode())?;
    Ok(Vec::<U256>::abi_decode(&output).unwrap().iter().map(U256::to).collect())
}

fn each_build(test: impl Fn(&Contract, Basis)) {
    for (label, field, set) in builds() {
        println!("{label}");
        test(&Contract::deploy(&artifact(&sources(field, &set)), &set), field.basis().unwrap());
    }
}

#[test]
fn single_elements_match() {
    // All ones fill every column of the integer products.
    let elements = [&[0, 1, 1 << 63, 1 << 127, u128::MAX][..], &random(3, 1)].concat();
    each_build(|contract, basis| {
        for (a, b) in elements.iter().flat_map(|&a| elements.iter().map(move |&b| (a, b))) {
            let call = singleCall { a: U256::from(a).into(), b: U256::from(b) };
            assert_eq!(run(contract, call), Ok(vec![a ^ b, basis.mul(a, a), basis.mul(a, b) ^ a]));
        }
    });
}

#[test]
fn sums_and_products_match_on_both_sides_of_a_calls_limit() {
    each_build(|contract, basis| {
        let mul = |a, b| basis.mul(a, b);
        for count in [0, 6, 126, 1026] {
            let (a, b, x) = (random(count, 2), random(count, 3), random(1, 4)[0]);
            let products = Vec::from_iter(a.iter().zip(&b).map(|(&a, &b)| mul(a, b)));
            let squares = std::iter::successors(Some(x), |&x| Some(mul(x, x)));
            let expected = vec![
                products.iter().fold(0, |sum, product| sum ^ product),
                a.iter().rev().fold(0, |sum, a| mul(sum, x) ^ a),
                a.chunks(3).map(|term| term[0] ^ mul(term[1], term[2])).fold(1, mul),
                a.chunks(2).zip(squares).map(|(pair, x)| pair[0] ^ mul(pair[1], x)).fold(1, mul),
            ];
            let call = sumsCall { a: words(&a), b: words(&b), x: U256::from(x) };
            assert_eq!(run(contract, call), Ok(expected));
            assert_eq!(run(contract, mulEachCall { a: words(&a), b: words(&b) }), Ok(products));
        }
        let point = random(3, 5);
        let eq = |i: u128| (0..3).map(|j| 1 ^ point[j] ^ (i >> (2 - j) & 1)).fold(1, mul);
        let weights = run(contract, eqWeightsCall { point: words(&point) });
        assert_eq!(weights, Ok((0..8).map(eq).collect()));
    });
}

#[test]
fn inverses_multiply_to_one() {
    each_build(|contract, basis| {
        for a in [random(0, 6), random(5, 6)] {
            let found = run(contract, inversesCall { a: words(&a) }).unwrap();
            let products = a.iter().zip(found).map(|(&a, b)| basis.mul(a, b));
            assert_eq!(Vec::from_iter(products), vec![1; a.len()]);
        }
        assert_eq!(basis.mul(run(contract, inverseCall { a: U256::from(7) }).unwrap()[0], 7), 1);
    });
}

#[test]
fn bad_arguments_and_missing_precompiles_have_named_errors() {
    let named = |error: &str| Err(error.to_owned());
    each_build(|contract, _| {
        let a = B256::from(U256::from(1) << 128);
        assert_eq!(run(contract, singleCall { a, b: U256::ZERO }), named("NonCanonical"));
        assert_eq!(run(contract, inverseCall { a: U256::ZERO }), named("DivisionByZero"));
        assert_eq!(run(contract, inversesCall { a: words(&[2, 0]) }), named("DivisionByZero"));
        assert_eq!(
            run(contract, mulEachCall { a: words(&[1]), b: vec![] }),
            named("LengthMismatch")
        );
    });
    let calling = artifact(&sources(Field::Ghash, &PrecompileSet::all()));
    for lacking in [PrecompileSet::none(), PrecompileSet::eip()] {
        let call = mulEachCall { a: words(&[2]), b: words(&[3]) };
        assert_eq!(run(&Contract::deploy(&calling, &lacking), call), named("PrecompileFailed"));
    }
    assert!(library_sources(Field::Mulfield, &PrecompileSet::mulfield()).is_err());
}
