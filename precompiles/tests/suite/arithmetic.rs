//! Every backend against the schoolbook, on good input and on bad, in the prime fields.

use std::io::{self, Write};
use std::sync::LazyLock;

use extfield_precompiles::vectors::{random_input, worst_shape};
use extfield_precompiles::{Backend, Encoding, Error, Field, Operation, PrecompileSet, Shape};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::schoolbook::{Element, Schoolbook};

static ALL: LazyLock<PrecompileSet> = LazyLock::new(PrecompileSet::all);
static PRIME: LazyLock<PrecompileSet> = LazyLock::new(|| ALL.in_fields(Field::PRIME));

/// The outcome on which all backends agree.
pub fn run(address: u16, input: &[u8]) -> Result<Vec<u8>, Error> {
    let portable = ALL.run_on(Backend::Portable, address, input, u64::MAX);
    for backend in Backend::available().skip(1) {
        assert_eq!(ALL.run_on(backend, address, input, u64::MAX), portable, "{backend:?}");
    }
    portable.map(|output| output.bytes)
}

/// Every operation, field and flags, at each of these sizes that it takes.
fn shapes(sizes: &[(usize, usize)]) -> impl Iterator<Item = Shape> {
    PRIME.entries().flat_map(move |(operation, flags, field, _)| {
        sizes.iter().filter_map(move |&(n, m)| {
            Shape::new(operation, field, flags, n, if operation.has_rows() { m } else { 0 }).ok()
        })
    })
}

fn assert_schoolbook(shape: &Shape, mut coefficient: impl FnMut() -> u32) {
    let (book, k) = (Schoolbook(shape.field()), shape.field().degree());
    let mut operands: Vec<Element> = Vec::new();
    let input = shape.encode(|coefficients| {
        coefficients.fill_with(&mut coefficient);
        operands.push((0..k).map(|i| coefficients.get(i).map_or(0, |&c| c.into())).collect());
    });
    assert_eq!(Shape::parse(shape.address(), &input), Ok(*shape));

    let outcome = run(shape.address(), &input);
    if shape.operation() == Operation::InvBatch && operands.contains(&book.constant(0)) {
        return assert_eq!(outcome, Err(Error::ZeroInverse));
    }
    let output = outcome.unwrap();
    assert_eq!(output.len(), shape.output_size());
    let results = output.chunks(32).map(|word| {
        let (coefficients, padding) = word.as_chunks::<4>().0.split_at(k);
        assert!(padding.iter().all(|lane| *lane == [0; 4]));
        assert!(coefficients.iter().all(|&c| u32::from_be_bytes(c) < shape.field().prime()));
        coefficients.iter().map(|&c| u32::from_be_bytes(c).into()).collect::<Element>()
    });
    if shape.operation() == Operation::InvBatch {
        for (inverse, a) in results.zip(&operands) {
            assert_eq!(book.mul(&inverse, a), book.constant(1), "{shape:?}");
        }
    } else {
        assert_eq!(results.collect::<Vec<_>>(), book.results(shape, &operands), "{shape:?}");
    }
}

#[test]
fn every_shape_matches_the_schoolbook() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let sizes =
        [(0, 0), (0, 2), (1, 1), (2, 0), (2, 3), (3, 9), (4, 4), (7, 2), (16, 8), (21, 3), (70, 2)];
    for shape in shapes(&sizes) {
        assert_schoolbook(&shape, || rng.random_range(0..shape.field().prime()));
    }
}

/// A coefficient that is likely to sit at the edge of a reduction.
fn edge(rng: &mut ChaCha8Rng, p: u32) -> u32 {
    [0, 1, p - 1, p - 2, p / 2, rng.random_range(0..p)][rng.random_range(0..6)]
}

#[test]
fn single_products_match_the_schoolbook() {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let single = |shape: &Shape| matches!(shape.operation(), Operation::Mul | Operation::Mac);
    for shape in shapes(&[(1, 0)]).filter(single) {
        for _ in 0..2000 {
            assert_schoolbook(&shape, || edge(&mut rng, shape.field().prime()));
        }
    }
}

#[test]
fn the_greatest_operands_overflow_no_sum() {
    for shape in shapes(&[(1, 1), (2, 1), (10, 1), (64, 1), (1024, 1)]) {
        assert_schoolbook(&shape, || shape.field().prime() - 1);
    }
}

#[test]
fn backends_agree_on_the_largest_calls() {
    for backend in Backend::ALL.iter().filter(|&&b| Backend::available().all(|other| other != b)) {
        // The harness hides what `eprintln!` writes.
        _ = writeln!(io::stderr(), "SKIPPED, as this CPU lacks it: the precompiles on {backend:?}");
    }
    for (operation, flags, field, _) in ALL.entries() {
        let shape = worst_shape(operation, field, flags).unwrap();
        run(shape.address(), &random_input(&shape, 2)).unwrap();
    }
}

#[test]
fn every_coefficient_and_all_padding_is_checked() {
    for shape in shapes(&[(1, 1), (2, 0), (3, 9), (17, 1)]) {
        let (field, valid) = (shape.field(), random_input(&shape, 3));
        let mut at = if shape.operation().is_generic() { 8 } else { 0 };
        for encoding in shape.operands() {
            for lane in 0..encoding.size(field) / 4 {
                let is_coefficient = match encoding {
                    Encoding::Scalar => lane == 7,
                    _ => lane < encoding.coefficients(field),
                };
                for bad in [if is_coefficient { field.prime() } else { 1 }, u32::MAX] {
                    let mut input = valid.clone();
                    input[at..at + 4].copy_from_slice(&bad.to_be_bytes());
                    assert_eq!(
                        run(shape.address(), &input),
                        Err(Error::NonCanonical),
                        "{shape:?} {at}"
                    );
                }
                at += 4;
            }
        }
        assert_eq!(at, valid.len());
    }
}

#[test]
fn a_zero_anywhere_has_no_inverse() {
    for (&field, n) in Field::PRIME.iter().flat_map(|field| [(field, 3), (field, 19)]) {
        let shape = Shape::new(Operation::InvBatch, field, 0, n, 0).unwrap();
        for i in 0..n {
            let mut input = random_input(&shape, 4);
            input[8 + 32 * i..][..32].fill(0);
            assert_eq!(run(shape.address(), &input), Err(Error::ZeroInverse));
        }
    }
}

#[test]
fn gas_is_checked_before_operands() {
    for shape in shapes(&[(1, 1)]) {
        let (input, gas) = (shape.encode(|c| c.fill(u32::MAX)), ALL.gas(&shape).unwrap());
        assert_eq!(ALL.run(shape.address(), &input, gas - 1), Err(Error::OutOfGas));
        assert_eq!(ALL.run(shape.address(), &input, gas), Err(Error::NonCanonical));
    }
}

#[test]
fn field_mul_matches_the_schoolbook() {
    for &field in Field::PRIME {
        let a: Vec<u32> = (1..=field.degree() as u32).map(|i| field.prime() - 7 * i).collect();
        let wide = |x: &[u32]| x.iter().map(|&c| c.into()).collect::<Element>();
        assert_eq!(wide(&field.mul(&a, &a)), Schoolbook(field).mul(&wide(&a), &wide(&a)));
    }
}

fn any_shape() -> impl Strategy<Value = Shape> {
    let entries: Vec<_> = PRIME.entries().collect();
    (prop::sample::select(entries), 0..40usize, 0..12usize).prop_map(|(entry, n, m)| {
        let (operation, flags, field, _) = entry;
        let m = if operation.has_rows() { m } else { 0 };
        [n, n % 8, 1]
            .into_iter()
            .find_map(|n| Shape::new(operation, field, flags, n, m).ok())
            .unwrap()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn edge_values_match_the_schoolbook(shape in any_shape(), seed: u64) {
        let (mut rng, p) = (ChaCha8Rng::seed_from_u64(seed), shape.field().prime());
        assert_schoolbook(&shape, || edge(&mut rng, p));
    }

    #[test]
    fn backends_agree_on_damaged_input(
        shape in any_shape(),
        (at, byte, extra) in (any::<prop::sample::Index>(), any::<u8>(), -40..40isize),
        (in_header, resize) in any::<(bool, bool)>(),
    ) {
        let mut input = random_input(&shape, 6);
        if resize {
            input.resize(input.len().saturating_add_signed(extra), 0);
        } else if !input.is_empty() {
            let at = at.index(if in_header { 8 } else { input.len() });
            input[at] = byte;
        }
        if let Ok(output) = run(shape.address(), &input) {
            let parsed = Shape::parse(shape.address(), &input).unwrap();
            prop_assert_eq!((parsed.input_size(), parsed.output_size()), (input.len(), output.len()));
        }
    }
}
