//! A field's basis over its prime field.

use extfield_precompiles::Field;

/// The coefficients of element `i`.
pub fn basis(field: Field, i: usize) -> Vec<u32> {
    (0..field.degree()).map(|j| u32::from(i == j)).collect()
}

/// The representative nearest to zero.
pub fn signed(field: Field, value: u32) -> i64 {
    i64::from(value) - if value > field.prime() / 2 { i64::from(field.prime()) } else { 0 }
}

/// The product of two basis elements, with coefficients nearest to zero.
pub fn basis_product(field: Field, i: usize, j: usize) -> Vec<i64> {
    let product = field.mul(&basis(field, i), &basis(field, j));
    product.into_iter().map(|value| signed(field, value)).collect()
}
