//! QM31 in four 64-bit lanes, the form of the software kernels in `circle/lanes.yul.j2`.

use minijinja::{Value, context};

use crate::specialise::yul::place;

/// The bit position of each coefficient's lane. From the top: the real parts of 1 and of u, then
/// their imaginary parts, so that a product with i swaps the halves of the word.
const SHIFTS: [usize; 4] = [192, 64, 128, 0];

/// For each coefficient, its lane, its place in an element, and how far it rises between them.
pub fn context() -> Value {
    let lanes = SHIFTS.into_iter().enumerate().map(|(k, shift)| {
        let mask = format!("{:#x}{}", u64::MAX, "0".repeat(shift / 4));
        context! { shift, mask, place => place(k), rise => place(k) - shift }
    });
    lanes.collect()
}
