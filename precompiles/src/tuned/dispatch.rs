//! Choosing the kernel for a call.

use alloc::vec::Vec;

use super::lanes::Lanes;
use super::{each, mat_vec, points, reduce};
use crate::call::Call;
use crate::error::Error;
use crate::field::LaneVisitor;
use crate::operation::Operation;
use crate::portable;

/// Below this many items, a vector's empty lanes cost more than its full ones save.
const FEW: usize = 3;
/// Below this many items, so does combining the lanes' products.
const FEW_FACTORS: usize = 10;

/// A call, and the instruction set to run it on.
struct On<'a, S>(Call<'a>, core::marker::PhantomData<S>);

#[inline]
pub(super) fn execute<S: Lanes>(call: Call<'_>) -> Result<Vec<u8>, Error> {
    call.shape.field().visit_lanes(On::<S>(call, core::marker::PhantomData))
}

impl<S: Lanes> LaneVisitor for On<'_, S> {
    type Output = Result<Vec<u8>, Error>;

    #[inline]
    fn visit<const K: usize, const ID: u16>(self) -> Self::Output {
        use Operation::*;
        let (call, n) = (self.0, self.0.shape.n());
        match call.shape.operation() {
            Mul | MulBatch | MulEach if n < FEW => u64::run::<each::Mul<K, ID>>(call),
            Mac if n < FEW => u64::run::<reduce::Mac<K, ID>>(call),
            SquareBatch | MulBaseBatch if n < FEW => portable::execute(call),
            LinProd if n < FEW_FACTORS => portable::execute(call),
            InvBatch if n < FEW_FACTORS => u64::run::<each::Invert<K, ID>>(call),
            MatVec if call.shape.width() <= FEW => u64::run::<mat_vec::MatVec<K, ID>>(call),
            Mul | MulBatch | MulEach | SquareBatch => S::run::<each::Mul<K, ID>>(call),
            MulBaseBatch => S::run::<each::MulBase<K, ID>>(call),
            InvBatch => S::run::<each::Invert<K, ID>>(call),
            Mac => S::run::<reduce::Mac<K, ID>>(call),
            LinProd => S::run::<reduce::LinProd<K, ID>>(call),
            MatVec => S::run::<mat_vec::MatVec<K, ID>>(call),
            PolyEval => S::run::<points::PolyEval<K, ID>>(call),
            TensorProd => S::run::<points::TensorProd<K, ID>>(call),
            // An operation needs no vector kernel: the portable one gives the same results.
            _ => portable::execute(call),
        }
    }
}
