//! Yul expressions for arithmetic on a word of coefficients.

use alloy_primitives::U256;

/// A word as 64 hex digits, which Solidity never takes for an address.
pub fn word(value: U256) -> String {
    format!("{value:#066x}")
}

/// `value` at each of these bit positions.
pub fn repeat(value: u128, shifts: impl IntoIterator<Item = usize>) -> U256 {
    shifts.into_iter().map(|shift| U256::from(value) << shift).sum()
}

/// The bit position of coefficient `i` in an element.
pub fn place(i: usize) -> usize {
    224 - 32 * i
}

pub fn shl(bits: usize, value: &str) -> String {
    if bits == 0 { value.to_owned() } else { format!("shl({bits}, {value})") }
}

/// `value` moved by `offset`, with no instruction for zero.
pub fn plus(value: &str, offset: isize) -> String {
    match offset {
        0 => value.to_owned(),
        1.. => format!("add({value}, {offset})"),
        _ => format!("sub({value}, {})", -offset),
    }
}

/// The `width` bits of `value` from bit `shift` upward.
pub fn bits(value: &str, shift: usize, width: usize) -> String {
    let mask = (1_u128 << width) - 1;
    match shift {
        0 => format!("and({value}, {mask:#x})"),
        _ if shift + width >= 256 => format!("shr({shift}, {value})"),
        _ => format!("and(shr({shift}, {value}), {mask:#x})"),
    }
}

/// Coefficient `i` of an element.
pub fn coefficient(element: &str, i: usize) -> String {
    bits(element, place(i), 32)
}

/// Joins terms by an associative operation. Yul evaluates from the right, so the stack stays shallow.
fn nest(operation: &str, separator: &str, terms: impl IntoIterator<Item = String>) -> String {
    let terms: Vec<String> = terms.into_iter().collect();
    let nested = terms
        .into_iter()
        .rev()
        .reduce(|rest, term| format!("{operation}({term},{separator}{rest})"));
    nested.unwrap_or_else(|| "0".to_owned())
}

/// The union of disjoint parts, one to a line.
pub fn union(parts: impl IntoIterator<Item = String>) -> String {
    nest("or", "\n", parts)
}

/// An element from its canonical coefficients.
pub fn element(coefficients: impl IntoIterator<Item = String>) -> String {
    union(coefficients.into_iter().enumerate().map(|(i, value)| shl(place(i), &value)))
}

/// The sum of factor times term, mod P. Terms are below 2^64 and factors below 2^31 in size.
pub fn combination(terms: &[(i64, String)], prime: u32) -> String {
    let side = |sign: i64| -> Vec<String> {
        let of_sign = terms.iter().filter(|(factor, _)| factor.signum() == sign);
        of_sign
            .map(|(factor, term)| match factor.abs() {
                1 => term.clone(),
                size => format!("mul({term}, {size})"),
            })
            .collect()
    };
    let (mut added, taken) = (side(1), side(-1));
    if taken.is_empty() {
        return format!("mod({}, P)", nest("add", " ", added));
    }
    // A multiple of p above anything that is taken away.
    added.push(format!("{:#x}", U256::from(prime) << 72));
    format!("mod(sub({}, {}), P)", nest("add", " ", added), nest("add", " ", taken))
}
