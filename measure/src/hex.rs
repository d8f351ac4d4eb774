//! Bytes from hex text.

use alloy_primitives::hex;

use crate::error::Error;

/// Reads hex in either letter case, with or without `0x` and quotes, and with any white space.
///
/// A piece that starts with `0x` must be whole bytes, so a list of numbers is refused.
pub fn parse_hex(text: &str) -> Result<Vec<u8>, Error> {
    let mut digits = String::with_capacity(text.len());
    for (number, line) in (1..).zip(text.lines()) {
        let words = line.split(|c: char| c.is_whitespace() || "\"\u{feff}".contains(c));
        for word in words {
            let bare = word.strip_prefix("0x").or(word.strip_prefix("0X"));
            if bare.is_some() && digits.len() % 2 == 1 {
                let fault = "an odd number of hex digits comes before this 0x; write whole bytes";
                return Err(Error::Input(format!("line {number}: {fault}")));
            }
            let word = bare.unwrap_or(word);
            if let Some(stray) = word.chars().find(|c| !c.is_ascii_hexdigit()) {
                return Err(Error::Input(format!("line {number}: {stray:?} is not a hex digit")));
            }
            digits.push_str(word);
        }
    }
    let odd = |_| Error::Input(format!("an odd number of hex digits ({})", digits.len()));
    hex::decode(&digits).map_err(odd)
}
