//! A shortcut for `MUL`, and for `MAC` of one pair. For these, parsing a call in general takes
//! longer than the product.

use super::Visitor;
use super::codec::{Reader, one_word};
use super::element::Sum;
use crate::shape::{HEADER, WORD};
use crate::{Error, Field, Operation, Output, PrecompileSet, Price};

/// Runs a call whose shape has been recognised.
type Shortcut = fn(&Price, &[u8], u64) -> Result<Output, Error>;

/// The price and the shortcut for a call, if it is one product that the set serves.
#[inline(always)]
pub fn shortcut<'a>(
    set: &'a PrecompileSet,
    address: u16,
    input: &[u8],
) -> Option<(&'a Price, Shortcut)> {
    let (operation, field, flags) = match *input {
        [high, low, 0, 1, 0, 0, 0, flags @ (0 | 1), ref words @ ..]
            if words.len() == (2 + usize::from(flags)) * WORD =>
        {
            (Operation::Mac, Field::from_id(u16::from_be_bytes([high, low]))?, flags)
        }
        _ if input.len() == 2 * WORD => (Operation::Mul, Field::from_id(address >> 8)?, 0),
        _ => return None,
    };
    if operation.address(field) != Some(address) {
        return None;
    }
    Some((set.lookup(operation, flags.into(), field)?, field.visit_lanes(Choose)))
}

struct Choose;

impl Visitor for Choose {
    type Output = Shortcut;

    #[inline(always)]
    fn visit<const K: usize, const ID: u16>(self) -> Shortcut {
        product::<K, ID>
    }
}

fn product<const K: usize, const ID: u16>(
    price: &Price,
    input: &[u8],
    gas_limit: u64,
) -> Result<Output, Error> {
    let gas = price.gas_for([1, 1, 0, 0]);
    if gas > gas_limit {
        return Err(Error::OutOfGas);
    }
    let (head, pair) = input.split_last_chunk::<{ 2 * WORD }>().ok_or(Error::Length)?;
    let mut reader = Reader::<u64, K, ID>::new();
    let (a, b) = (reader.words(pair, WORD), reader.words(&pair[WORD..], WORD));
    let mut result = Sum::zero().add_product(a, &b.multiplier()).total();
    if let Some(addend) = head.get(HEADER..HEADER + WORD) {
        result = result.add(reader.words(addend, WORD));
    }
    reader.verdict()?;
    Ok(Output { bytes: one_word(result), gas })
}
