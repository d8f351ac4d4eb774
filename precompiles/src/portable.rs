//! The operations over Plonky3's field types: one generic implementation for every field and CPU.

mod codec;
mod each;
mod reduce;
mod rows;

use alloc::vec::Vec;

use p3_field::{ExtensionField, PrimeField32};

use crate::call::Call;
use crate::{Error, Operation, flag};

/// Code that is generic over a field `E` and its prime field `F`.
pub(crate) trait Visitor {
    type Output;

    fn visit<F: PrimeField32, E: ExtensionField<F>>(self) -> Self::Output;
}

/// Checks the operands and computes the output.
pub(crate) fn execute(call: Call<'_>) -> Result<Vec<u8>, Error> {
    call.shape.field().visit(call)
}

impl Visitor for Call<'_> {
    type Output = Result<Vec<u8>, Error>;

    fn visit<F: PrimeField32, E: ExtensionField<F>>(self) -> Self::Output {
        use Operation::*;
        let Call { shape, addend, items, .. } = self;
        let mut output = Vec::with_capacity(shape.output_size());
        let out = &mut output;
        match shape.operation() {
            Mul | MulBatch | MulEach => each::pairs::<F, E>(items, out, |a, b| a * b),
            Add => each::pairs::<F, E>(items, out, |a, b| a + b),
            Sub => each::pairs::<F, E>(items, out, |a, b| a - b),
            Square | SquareBatch => each::square::<F, E>(items, out),
            MulBase | MulBaseBatch => each::mul_base::<F, E>(items, out),
            InvBatch => each::invert::<F, E>(items, out),
            Mac => reduce::mac::<F, E>(addend, items, out),
            LinProd => reduce::lin_prod::<F, E>(shape, items, out),
            MatVec => rows::mat_vec::<F, E>(self, out),
            PolyEval => rows::poly_eval::<F, E>(self, out),
            TensorProd if shape.has(flag::BASE_POINTS) => rows::tensor_prod::<F, E, F>(self, out),
            TensorProd => rows::tensor_prod::<F, E, E>(self, out),
        }?;
        Ok(output)
    }
}

/// The product of two elements that are given by their coefficients.
pub(crate) struct Product<'a>(pub &'a [u32], pub &'a [u32]);

impl Visitor for Product<'_> {
    type Output = Vec<u32>;

    fn visit<F: PrimeField32, E: ExtensionField<F>>(self) -> Vec<u32> {
        let element = |c: &[u32]| E::from_basis_coefficients_fn(|i| F::from_u32(c[i]));
        let product = element(self.0) * element(self.1);
        product.as_basis_coefficients_slice().iter().map(F::as_canonical_u32).collect()
    }
}

/// Inverts at most eight words in place, without allocating.
#[cfg(all(feature = "std", target_arch = "x86_64"))]
pub(crate) struct InvertFew<'a>(pub &'a mut [u8]);

#[cfg(all(feature = "std", target_arch = "x86_64"))]
impl Visitor for InvertFew<'_> {
    type Output = Result<(), Error>;

    fn visit<F: PrimeField32, E: ExtensionField<F>>(self) -> Self::Output {
        let words = self.0.as_chunks_mut().0;
        let (mut values, mut inverses) = ([E::ONE; 8], [E::ONE; 8]);
        for (value, word) in values.iter_mut().zip(&*words) {
            *value = codec::element(word as &[u8; _])?;
        }
        each::invert_into(&values[..words.len()], &mut inverses[..words.len()])?;
        for (word, inverse) in words.iter_mut().zip(inverses) {
            *word = codec::word(inverse);
        }
        Ok(())
    }
}
