//! Recognising a call of one product, and choosing its shortcut.

#[cfg(target_arch = "aarch64")]
use super::neon::one_product;
use super::product::Shortcut;
#[cfg(target_arch = "x86_64")]
use super::x86::one_product;
use crate::encoding::WORD;
use crate::field::{Field, LaneVisitor};
use crate::operation::Operation;

/// The operation, the flags and the field of a call, if it is `MUL`, or `MAC` of one pair.
#[inline(always)]
pub fn single_product(address: u16, input: &[u8]) -> Option<(Operation, u32, Field)> {
    let (operation, field, flags) = match *input {
        [high, low, 0, 1, 0, 0, 0, flags @ (0 | 1), ref words @ ..]
            if words.len() == (2 + usize::from(flags)) * WORD =>
        {
            (Operation::Mac, Field::from_id(u16::from_be_bytes([high, low]))?, flags)
        }
        _ if input.len() == 2 * WORD => (Operation::Mul, Field::from_id(address >> 8)?, 0),
        _ => return None,
    };
    let served = operation.address(field) == Some(address) && !field.is_binary();
    served.then_some((operation, flags.into(), field))
}

/// The shortcut for such a call, if the CPU has one.
#[inline(always)]
pub fn shortcut(field: Field) -> Option<Shortcut> {
    field.visit_lanes(Choose)
}

struct Choose;

impl LaneVisitor for Choose {
    type Output = Option<Shortcut>;

    #[inline(always)]
    fn visit<const K: usize, const ID: u16>(self) -> Option<Shortcut> {
        one_product::<K, ID>()
    }
}
