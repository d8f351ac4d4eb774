//! The operations over Plonky3's field types: one generic implementation for every field and CPU.

mod codec;
mod each;
mod reduce;
mod rows;

use alloc::vec::Vec;

use p3_field::{ExtensionField, PrimeField32};

use crate::call::Call;
use crate::error::Error;
use crate::field::Visitor;
use crate::operation::Operation;

/// Checks the operands and computes the output.
pub(crate) fn execute(call: Call<'_>) -> Result<Vec<u8>, Error> {
    call.shape.field().visit(call)
}

impl Visitor for Call<'_> {
    type Output = Result<Vec<u8>, Error>;

    fn visit<F: PrimeField32, E: ExtensionField<F>>(self) -> Self::Output {
        let mut output = Vec::with_capacity(self.shape.output_size());
        use Operation::*;
        match self.shape.operation() {
            Mul | MulBatch | MulEach => each::mul::<F, E>(self, &mut output),
            Square | SquareBatch => each::square::<F, E>(self, &mut output),
            Add => each::add::<F, E>(self, &mut output),
            Sub => each::sub::<F, E>(self, &mut output),
            MulBase | MulBaseBatch => each::mul_base::<F, E>(self, &mut output),
            Mac => reduce::mac::<F, E>(self, &mut output),
            LinProd => reduce::lin_prod::<F, E>(self, &mut output),
            MatVec => rows::mat_vec::<F, E>(self, &mut output),
            PolyEval => rows::poly_eval::<F, E>(self, &mut output),
            TensorProd => rows::tensor_prod::<F, E>(self, &mut output),
            InvBatch => each::invert::<F, E>(self, &mut output),
        }?;
        Ok(output)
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
