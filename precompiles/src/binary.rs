//! The operations in the binary fields.
//!
//! Every operand and every result is 16 bytes, a big-endian integer, and any 16 bytes are valid.

use alloc::vec::Vec;

use crate::call::Call;
use crate::encoding::BINARY_WORD;
use crate::error::Error;
use crate::gf128::{self, Basis, Halves, Job, Unreduced};
use crate::operation::{Operation, flag};

type Element = [u8; BINARY_WORD];

/// Computes the output, with carry-less instructions if they are allowed and the CPU has them.
pub(crate) fn execute(call: Call<'_>, basis: Basis, carryless: bool) -> Result<Vec<u8>, Error> {
    gf128::run(carryless, Operands { call, basis })
}

struct Operands<'a> {
    call: Call<'a>,
    basis: Basis,
}

impl Job for Operands<'_> {
    type Output = Result<Vec<u8>, Error>;

    #[inline(always)]
    fn run<H: Halves>(self) -> Self::Output {
        let Self { call: Call { shape, addend, items, rows }, basis } = self;
        let (items, rows): (&[Element], &[Element]) = (items.as_chunks().0, rows.as_chunks().0);
        let mut output = alloc::vec![0; shape.output_size()];
        let results: &mut [Element] = output.as_chunks_mut().0;
        match shape.operation() {
            Operation::Mac => {
                let addend = addend.and_then(<[u8]>::first_chunk).unwrap_or(&[0; BINARY_WORD]);
                results[0] = write(mac::<H>(basis, items).xor(read(addend)));
            }
            Operation::LinProd => {
                results[0] = write(lin_prod::<H>(basis, items, shape.has(flag::UNIT_ALPHA)));
            }
            Operation::MatVec if shape.has(flag::MULTILINEAR) => {
                mat_vec::<H>(basis, &lagrange_basis::<H>(basis, items), rows, results);
            }
            Operation::MatVec => mat_vec::<H>(basis, items, rows, results),
            Operation::PolyEval => poly_eval::<H>(basis, items, rows, results),
            Operation::TensorProd => tensor_prod::<H>(basis, items, rows, results),
            Operation::MulEach => {
                for (result, [a, b]) in results.iter_mut().zip(items.as_chunks().0) {
                    *result = write(basis.product::<H>(read(a), read(b)));
                }
            }
            Operation::InvBatch => invert::<H>(basis, items, results)?,
            _ => return Err(Error::Field),
        }
        Ok(output)
    }
}

#[inline(always)]
fn read<H: Halves>(element: &Element) -> H {
    H::new(u128::from_be_bytes(*element))
}

#[inline(always)]
fn write<H: Halves>(element: H) -> Element {
    element.bits().to_be_bytes()
}

/// Items `(a, b)`; gives `Σ a·b`.
#[inline(always)]
fn mac<H: Halves>(basis: Basis, items: &[Element]) -> H {
    let mut sum = Unreduced::zero();
    for [a, b] in items.as_chunks().0 {
        sum = sum.plus(read(a), read(b));
    }
    basis.reduce(sum)
}

/// Items `(α, β, x)`, or `(β, x)` with α = 1; gives `Π (α + β·x)`.
#[inline(always)]
fn lin_prod<H: Halves>(basis: Basis, items: &[Element], unit_alpha: bool) -> H {
    let mut product = H::new(1);
    for item in items.chunks_exact(if unit_alpha { 2 } else { 3 }) {
        let (alpha, beta, x) = match item {
            [alpha, beta, x] => (read(alpha), beta, x),
            _ => (H::new(1), &item[0], &item[1]),
        };
        product = basis.product(product, alpha.xor(basis.product(read(beta), read(x))));
    }
    product
}

/// Gives each row's inner product with the vector, which is not empty.
#[inline(always)]
fn mat_vec<H: Halves>(basis: Basis, vector: &[Element], rows: &[Element], results: &mut [Element]) {
    for (result, row) in results.iter_mut().zip(rows.chunks_exact(vector.len())) {
        let mut sum = Unreduced::<H>::zero();
        for (entry, weight) in row.iter().zip(vector) {
            sum = sum.plus(read(entry), read(weight));
        }
        *result = write(basis.reduce(sum));
    }
}

/// `eq(point, i)` for each index `i`, with the first coordinate on the most significant bit.
#[inline(always)]
fn lagrange_basis<H: Halves>(basis: Basis, point: &[Element]) -> Vec<Element> {
    let mut weights = Vec::with_capacity(1 << point.len());
    weights.push(write(H::new(1)));
    for z in point.iter().rev() {
        for i in 0..weights.len() {
            let weight = read::<H>(&weights[i]);
            let high = basis.product(weight, read(z));
            weights[i] = write(weight.xor(high));
            weights.push(write(high));
        }
    }
    weights
}

/// Items `c₀ … cₙ₋₁`; gives `Σ cⱼ·xʲ` at each point `x`.
#[inline(always)]
fn poly_eval<H: Halves>(
    basis: Basis,
    items: &[Element],
    points: &[Element],
    results: &mut [Element],
) {
    for (result, x) in results.iter_mut().zip(points) {
        let (x, mut sum) = (read(x), H::new(0));
        for coefficient in items.iter().rev() {
            sum = basis.product(sum, x).xor(read(coefficient));
        }
        *result = write(sum);
    }
}

/// Items `(a, b)`; gives `Π (aⱼ + bⱼ·x^(2^j))` at each point `x`.
#[inline(always)]
fn tensor_prod<H: Halves>(
    basis: Basis,
    items: &[Element],
    points: &[Element],
    results: &mut [Element],
) {
    for (result, x) in results.iter_mut().zip(points) {
        let (mut x, mut product) = (read::<H>(x), H::new(1));
        for [a, b] in items.as_chunks().0 {
            product = basis.product(product, basis.product(read(b), x).xor(read(a)));
            x = basis.square(x);
        }
        *result = write(product);
    }
}

/// Items `a`; gives `1/a` for each, by Montgomery's trick: one inversion and three products an item.
#[inline(always)]
fn invert<H: Halves>(
    basis: Basis,
    items: &[Element],
    results: &mut [Element],
) -> Result<(), Error> {
    // Each result first holds the product of the items before it.
    let mut product = H::new(1);
    for (before, item) in results.iter_mut().zip(items) {
        *before = write(product);
        product = basis.product(product, read(item));
    }
    if product.bits() == 0 {
        return Err(Error::ZeroInverse);
    }
    let mut inverse = basis.inverse(product);
    for (result, item) in results.iter_mut().zip(items).rev() {
        *result = write(basis.product(inverse, read(result)));
        inverse = basis.product(inverse, read(item));
    }
    Ok(())
}
