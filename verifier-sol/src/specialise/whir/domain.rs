//! The tables of `Domain.sol`, from which a query's point is a product of a few entries.

use alloy_primitives::hex;
use extfield_protocol::Field;
use minijinja::{Value, context};

/// The index bits that one table covers.
const WINDOW_BITS: usize = 6;
/// The kernel reduces only once, and a word holds a product of this many entries.
const MAX_WINDOWS: usize = 256 / 31;

/// What the template knows of the points of trees of at most this depth.
pub fn context(field: Field, depth: usize) -> Value {
    let count = depth.div_ceil(WINDOW_BITS);
    assert!(count <= MAX_WINDOWS, "a depth of {depth} would overflow the kernel");
    // A `bytes` value starts with its length.
    let windows = (0..count)
        .map(|i| context! { start => 32 + (4 << WINDOW_BITS) * i, shift => WINDOW_BITS * i });
    context! {
        lines => Value::from_iter(tables(field, depth).chunks(32).map(hex::encode)),
        windows => windows.collect::<Value>(),
        mask => format!("{:#x}", (4 << WINDOW_BITS) - 4),
    }
}

/// For each window of index bits, the point of every index that has only those bits.
fn tables(field: Field, depth: usize) -> Vec<u8> {
    let prime = u64::from(field.prime());
    let point = |index: usize| {
        let bits = (0..depth).filter(|bit| index >> bit & 1 == 1);
        bits.fold(1, |x, bit| x * u64::from(field.generator(bit + 1)) % prime) as u32
    };
    (0..depth)
        .step_by(WINDOW_BITS)
        .flat_map(|shift| (0..1 << WINDOW_BITS).map(move |digit| digit << shift))
        .flat_map(|index| point(index).to_be_bytes())
        .collect()
}
