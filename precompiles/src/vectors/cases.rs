//! The vectors of a set: ordinary calls, failing calls and the dearest calls per byte.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::file::Vector;
use crate::backend::Backend;
use crate::encoding::{Encoding, HEADER, WORD};
use crate::error::Error;
use crate::field::Field;
use crate::operation::{Operation, flag};
use crate::set::PrecompileSet;
use crate::shape::Shape;

/// An input with seeded coefficients, none of them zero.
pub fn random_input(shape: &Shape, seed: u64) -> Vec<u8> {
    let (mut rng, greatest) = (ChaCha8Rng::seed_from_u64(seed), shape.field().greatest_lane());
    shape.encode(|coefficients| coefficients.fill_with(|| 1 + rng.next_u32() % greatest))
}

/// The largest call of an operation, or a batch of 1024.
pub fn worst_shape(operation: Operation, field: Field, flags: u32) -> Option<Shape> {
    [(1024, 64), (64, 1024), (10, 64), (1024, 0), (1, 0)]
        .into_iter()
        .find_map(|(n, m)| Shape::new(operation, field, flags, n, m).ok())
}

/// The files of a set's vectors, by name.
pub fn generate(set: &PrecompileSet) -> BTreeMap<String, Vec<Vector>> {
    let mut files = Files { set, files: BTreeMap::new() };
    for (operation, flags, field, _) in set.entries() {
        files.successes(operation, field, flags);
        // Every prime field has its own range check. The other rules differ only with the word's size.
        if !field.is_binary() {
            files.bad_operands(operation, field, flags);
        }
        if matches!(field, Field::KoalaBearExt5 | Field::Ghash) || !operation.is_generic() {
            files.bad_shapes(operation, field, flags);
        }
        if matches!(field, Field::KoalaBearExt8 | Field::Mulfield) && flags == 0 {
            files.worst(operation, field);
        }
    }
    files.files
}

struct Files<'a> {
    set: &'a PrecompileSet,
    files: BTreeMap<String, Vec<Vector>>,
}

impl Files<'_> {
    /// Records what the portable path makes of an input, in the file for that outcome.
    fn add(&mut self, shape: &Shape, case: &str, input: &[u8]) {
        let precompile = shape.operation().precompile_name(shape.field()).to_ascii_lowercase();
        let outcome = self.set.run_on(Backend::Portable, shape.address(), input, u64::MAX);
        let worst = case.starts_with("worst");
        let prefix = match outcome {
            Err(_) => "fail-",
            Ok(_) if worst => "worst-",
            Ok(_) => "",
        };
        let output = outcome.as_ref().ok();
        let vector = Vector {
            input: const_hex::encode(input),
            expected: output.map(|output| const_hex::encode(&output.bytes)),
            expected_error: outcome.as_ref().err().map(Error::to_string),
            name: format!("{precompile}_{}_flags{}_{case}", shape.field(), shape.flags()),
            gas: output.map(|output| output.gas),
            no_benchmark: output.map(|_| !worst),
        };
        self.files.entry(format!("{prefix}{precompile}.json")).or_default().push(vector);
    }

    fn successes(&mut self, operation: Operation, field: Field, flags: u32) {
        let shape = |n, m| {
            Shape::new(operation, field, flags, n, if operation.has_rows() { m } else { 0 }).ok()
        };
        let mut empty = alloc::vec![shape(0, 1)];
        if operation.has_rows() {
            empty.push(shape(1, 0));
        }
        for shape in empty.into_iter().flatten() {
            self.add(&shape, &format!("n{}_m{}", shape.n(), shape.m()), &random_input(&shape, 0));
        }
        let usual = small_shape(operation, field, flags);
        self.add(&usual, "random", &random_input(&usual, 1));
        // Five products of p - 1 overflow 64 bits.
        let long =
            if operation == Operation::MatVec && usual.has(flag::MULTILINEAR) { 3 } else { 5 };
        let long = shape(long, 1).unwrap_or(usual);
        self.add(&long, "greatest", &long.encode(|c| c.fill(field.greatest_lane())));
        let least = shape(1, 1).unwrap_or(usual);
        self.add(&least, "zeros", &least.encode(|_| ()));
    }

    /// Spoils the last operand of each kind.
    fn bad_operands(&mut self, operation: Operation, field: Field, flags: u32) {
        let shape = Shape::new(operation, field, flags, 1, operation.has_rows().into());
        let shape = shape.expect("one item and one row are always valid");
        let valid = random_input(&shape, 2);
        let mut at = if operation.is_generic() { HEADER } else { 0 };
        let last = shape.operands().count() - 1;
        for (i, encoding) in shape.operands().enumerate() {
            let (size, used) = (encoding.size(field), 4 * encoding.coefficients(field));
            if i == last || field == Field::KoalaBearExt5 {
                let end = at + if encoding == Encoding::Scalar { WORD } else { used };
                let mut input = valid.clone();
                input[end - 4..end].copy_from_slice(&field.prime().to_be_bytes());
                self.add(&shape, &format!("operand{i}_is_p"), &input);
                if used < size {
                    let mut input = valid.clone();
                    input[if encoding == Encoding::Scalar { at } else { at + used }] = 1;
                    self.add(&shape, &format!("operand{i}_padding"), &input);
                }
            }
            at += size;
        }
    }

    fn bad_shapes(&mut self, operation: Operation, field: Field, flags: u32) {
        let shape = small_shape(operation, field, flags);
        let valid = random_input(&shape, 3);
        self.add(&shape, "one_byte_short", &valid[..valid.len() - 1]);
        self.add(&shape, "one_byte_long", &[&valid[..], &[0]].concat());
        if flags == 0 {
            self.add(&shape, "empty_input", &[]);
            self.add(&shape, "all_ones", &alloc::vec![0xff; valid.len()]);
        }
        if !operation.is_generic() {
            return;
        }
        let edited = |at: usize, bytes: &[u8]| {
            let mut input = valid.clone();
            input[at..at + bytes.len()].copy_from_slice(bytes);
            input
        };
        self.add(&shape, "short_header", &valid[..HEADER - 1]);
        self.add(&shape, "unknown_field", &edited(0, &[0, 3]));
        self.add(&shape, "unknown_flag", &edited(7, &[flags as u8 | 4]));
        self.add(&shape, "high_flag", &edited(4, &[0x80]));
        for &base in operation.flags().iter().filter(|&&f| flags == 0 && !operation.takes(f, field))
        {
            self.add(&shape, &format!("base_field_flags{base}"), &edited(7, &[base as u8]));
        }
        let Some(worst) = worst_shape(operation, field, flags) else { return };
        self.add(&shape, "n_above_limit", &edited(2, &(worst.n() as u16 + 1).to_be_bytes()));
        if operation == Operation::MatVec && flags == 0 {
            self.add(&shape, "n_zero", &edited(2, &[0, 0])[..HEADER]);
        }
        // With base-field rows, as these inputs are long.
        if operation.has_rows() && flags == 1 {
            for (case, n, m) in [("m_above_limit", 1, 1024), ("cells_above_limit", 65, 1008)] {
                if let Ok(shape) = Shape::new(operation, field, flags, n, m) {
                    let mut input = shape.encode(|_| ());
                    input.resize(input.len() + shape.row_size(), 0);
                    self.add(&shape, case, &input);
                }
            }
        }
    }

    fn worst(&mut self, operation: Operation, field: Field) {
        // A full matrix would be a file of 4 MB, and costs no more per entry than one row.
        let shape = match operation {
            Operation::MatVec => Shape::new(operation, field, flag::MULTILINEAR, 10, 1).ok(),
            _ => worst_shape(operation, field, 0),
        };
        if let Some(shape) = shape {
            self.add(
                &shape,
                &format!("worst_n{}_m{}", shape.n(), shape.m()),
                &random_input(&shape, 4),
            );
        }
    }
}

/// Two items and two rows, as far as the operation has them.
fn small_shape(operation: Operation, field: Field, flags: u32) -> Shape {
    [(2, 2), (2, 0), (1, 0)]
        .into_iter()
        .find_map(|(n, m)| Shape::new(operation, field, flags, n, m).ok())
        .expect("one item is always valid")
}
