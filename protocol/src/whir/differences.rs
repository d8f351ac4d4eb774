//! The form in which the last oracle's rows are committed to.

use crate::field::Field;
use crate::polynomial::Polynomial;

/// Takes a row's first entry away from each of the others.
///
/// The weights of a fold add up to one, so the row then folds to its first entry plus the weighted
/// differences. A verifier that knows the fold gets that entry by a subtraction.
pub fn differences(field: Field, row: &mut [u32]) {
    shift(field, row, field.degree(), |first| field.prime() - first);
}

/// The inverse of [`differences`].
pub fn entries(field: Field, row: &mut [u32]) {
    shift(field, row, field.degree(), |first| first);
}

/// The polynomial whose rows, at this fold, are the [`differences`] of those of `polynomial`.
pub fn differenced(polynomial: &Polynomial, fold: usize) -> Polynomial {
    let (field, variables) = (polynomial.field(), polynomial.variables());
    let mut values = polynomial.values().to_vec();
    for plane in values.chunks_mut(1 << variables) {
        shift(field, plane, 1 << (variables - fold), |first| field.prime() - first);
    }
    Polynomial::new(field, variables, values)
}

/// Adds `by` of the first run of `len` values to each later run.
fn shift(field: Field, values: &mut [u32], len: usize, by: impl Fn(u32) -> u32) {
    let (first, others) = values.split_at_mut(len);
    for (value, &first) in others.iter_mut().zip(first.iter().cycle()) {
        *value = (*value + by(first)) % field.prime();
    }
}
