//! The binary fields against their definitions, bit by bit, with and without carry-less instructions.

use extfield_precompiles::vectors::random_input;
use extfield_precompiles::{Basis, Error, Field, Operation, PrecompileSet, Shape};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::arithmetic::run;

/// a·b modulo x^bits + tail, by Horner's rule over the bits of b.
fn modular(a: u128, b: u128, bits: u32, tail: u128) -> u128 {
    (0..bits).rev().fold(0, |sum, i| {
        let doubled = (sum << 1 & u128::MAX >> (128 - bits)) ^ ((sum >> (bits - 1)) * tail);
        doubled ^ (a * (b >> i & 1))
    })
}

pub fn schoolbook(field: Field, a: u128, b: u128) -> u128 {
    if field == Field::Ghash {
        return modular(a, b, 128, 0x87);
    }
    let mul = |a, b| modular(a, b, 64, 0x1b);
    let [(a0, a1), (b0, b1)] = [a, b].map(|x| (x & u128::from(u64::MAX), x >> 64));
    // X^2 = YX + 1
    (mul(a0, b0) ^ mul(a1, b1)) | (mul(a0, b1) ^ mul(a1, b0) ^ mul(mul(a1, b1), 2)) << 64
}

/// The results of any operation but inversion.
fn definition(shape: &Shape, operands: &[u128]) -> Vec<u128> {
    let (n, flags) = (shape.n(), shape.flags());
    let mul = |a, b| schoolbook(shape.field(), a, b);
    let dot = |a: &[u128], b: &[u128]| a.iter().zip(b).fold(0, |sum, (&a, &b)| sum ^ mul(a, b));
    let orbit = |first, step: &dyn Fn(u128) -> u128| {
        Vec::from_iter(std::iter::successors(Some(first), |&x| Some(step(x))).take(n))
    };
    match shape.operation() {
        Operation::MulEach => operands.chunks(2).map(|x| mul(x[0], x[1])).collect(),
        Operation::Mac => {
            let (addend, pairs) = operands.split_at(flags as usize);
            vec![pairs.chunks(2).fold(dot(addend, &[1]), |sum, x| sum ^ mul(x[0], x[1]))]
        }
        Operation::LinProd if flags == 0 => {
            vec![operands.chunks(3).map(|x| x[0] ^ mul(x[1], x[2])).fold(1, mul)]
        }
        Operation::LinProd => vec![operands.chunks(2).map(|x| 1 ^ mul(x[0], x[1])).fold(1, mul)],
        Operation::MatVec => {
            let (words, rows) = operands.split_at(n);
            let eq = |i: u128| (0..n).map(|j| 1 ^ words[j] ^ (i >> (n - 1 - j) & 1)).fold(1, mul);
            let vector = if flags == 0 { words.to_vec() } else { (0..1 << n).map(eq).collect() };
            rows.chunks(vector.len()).map(|row| dot(row, &vector)).collect()
        }
        Operation::PolyEval => {
            let (terms, points) = operands.split_at(n);
            points.iter().map(|&x| dot(terms, &orbit(1, &|power| mul(power, x)))).collect()
        }
        Operation::TensorProd => {
            let (pairs, points) = operands.split_at(2 * n);
            let factor = |(ab, x): (&[u128], u128)| ab[0] ^ mul(ab[1], x);
            let at = |&x| pairs.chunks(2).zip(orbit(x, &|x| mul(x, x))).map(factor).fold(1, mul);
            points.iter().map(at).collect()
        }
        operation => panic!("no definition of {operation}"),
    }
}

fn elements(bytes: &[u8]) -> Vec<u128> {
    bytes.as_chunks().0.iter().map(|&element| u128::from_be_bytes(element)).collect()
}

fn assert_definition(shape: &Shape, input: &[u8]) {
    assert_eq!(Shape::parse(shape.address(), input), Ok(*shape));
    let (operands, outcome) = (elements(&input[8..]), run(shape.address(), input));
    if shape.operation() != Operation::InvBatch {
        return assert_eq!(elements(&outcome.unwrap()), definition(shape, &operands), "{shape:?}");
    }
    if operands.contains(&0) {
        return assert_eq!(outcome, Err(Error::ZeroInverse));
    }
    let inverses = elements(&outcome.unwrap());
    let products = inverses.iter().zip(&operands).map(|(&a, &b)| schoolbook(shape.field(), a, b));
    assert_eq!(Vec::from_iter(products), vec![1; shape.n()], "{shape:?}");
}

#[test]
fn every_shape_matches_its_definition() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let sizes = [(0, 0), (0, 2), (1, 0), (1, 1), (2, 0), (2, 3), (5, 0), (5, 2), (64, 0), (64, 1)];
    let mut checked = 0;
    for (operation, flags, field, _) in PrecompileSet::all().in_fields(Field::BINARY).entries() {
        for shape in
            sizes.iter().filter_map(|&(n, m)| Shape::new(operation, field, flags, n, m).ok())
        {
            assert_definition(&shape, &random_input(&shape, rng.random()));
            assert_definition(&shape, &shape.encode(|lanes| lanes.fill(u32::MAX)));
            let mut edge = || [0, 0, 1, 1 << 31, u32::MAX][rng.random_range(0..5)];
            assert_definition(&shape, &shape.encode(|lanes| lanes.fill_with(&mut edge)));
            checked += 1;
        }
    }
    assert!(checked > 100);
}

/// The portable product splits words by their bits' places modulo 4. Full classes carry furthest.
#[test]
fn no_carry_leaks_into_a_product() {
    let nibbles = (0..16).map(|nibble| u128::MAX / 15 * nibble);
    let words = nibbles.flat_map(|word| [word, word >> 64, word << 64]);
    let words = Vec::from_iter(words.chain([3, 59, 60, 63, 64, 124, 127].map(|bit| 1 << bit)));
    for &field in Field::BINARY {
        let shape = Shape::new(Operation::MulEach, field, 0, words.len(), 0).unwrap();
        for a in &words {
            let mut input = shape.encode(|_| ())[..8].to_vec();
            input.extend(words.iter().flat_map(|b| [a, b]).flat_map(|x| x.to_be_bytes()));
            assert_definition(&shape, &input);
        }
    }
}

/// Test case 2 of "The Galois/Counter Mode of Operation" (McGrew and Viega): X1 = C·H.
#[test]
fn the_ghash_basis_is_that_of_gcm_with_its_bits_reversed() {
    let [h, c, x1] = [
        0x66e94bd4ef8a2c3b884cfa59ca342b2e,
        0x0388dace60b6a392f328c2b971b2fe78,
        0x5e2ec746917062882c85b0685353deb7,
    ]
    .map(u128::reverse_bits);
    assert_eq!(Basis::Ghash.mul(c, h), x1);
    assert_eq!(Field::Ghash.mul(&[1 << 31, 0, 0, 0], &[0, 0, 0, 2]), [0, 0, 0, 0x87]);
}

#[test]
fn there_are_no_base_field_operands_and_no_padded_words() {
    for (address, flags) in [(0x0f02, 3), (0x0f03, 1), (0x0f03, 3), (0x0f04, 1), (0x0f05, 1)] {
        assert_eq!(run(address, &[0x03, 0x80, 0, 0, 0, 0, 0, flags]), Err(Error::Flags));
    }
    // One pair of 32-byte words, for which the prime fields have a shortcut.
    let padded = [&[0x03, 0x80, 0, 1, 0, 0, 0, 0][..], &[0; 64]].concat();
    assert_eq!(run(0x0f01, &padded), Err(Error::Length));
}
