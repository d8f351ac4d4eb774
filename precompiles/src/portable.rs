//! The operations over Plonky3's field types: one generic implementation for every field and CPU.

mod codec;
pub(crate) mod each;
pub(crate) mod reduce;
pub(crate) mod rows;

use alloc::vec::Vec;

use p3_field::{ExtensionField, PrimeField32};

use crate::call::Call;
use crate::{Error, Operation};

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
        let mut output = Vec::with_capacity(self.shape.output_size());
        Operation::compute::<F, E>(self, &mut output)?;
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
#[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) struct InvertFew<'a>(pub &'a mut [u8]);

#[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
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
