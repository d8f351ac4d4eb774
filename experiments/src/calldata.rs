//! Reading bytes from a file: hex, raw, or the call that verifies a proof.

use std::path::Path;

use alloy_primitives::hex;
use extfield_prover::Proof;

use crate::{Error, input};

/// Twice what 2^24 gas pays for, since hex doubles it.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// What a file of calldata holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CalldataForm {
    /// Text: hex, or a proof file.
    Hex,
    /// The bytes themselves.
    Raw,
}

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

/// Reads a calldata file. Text must be hex or a proof file, and anything else is taken byte for byte.
pub fn parse_calldata(file: &[u8]) -> Result<Vec<u8>, Error> {
    text(file).map_or_else(|| Ok(file.to_vec()), |text| parse_text(&text))
}

/// The same in a stated form. With none, `note` is told if the file is taken as raw.
pub fn read_calldata(
    path: &Path,
    form: Option<CalldataForm>,
    note: &dyn Fn(String),
) -> Result<Vec<u8>, Error> {
    let bytes = match form {
        Some(CalldataForm::Raw) => return input::read(path, MAX_FILE_BYTES),
        Some(CalldataForm::Hex) => parse_text(&input::read_text(path, MAX_FILE_BYTES)?),
        None => {
            let file = input::read(path, MAX_FILE_BYTES)?;
            if text(&file).is_none() {
                let (path, len) = (path.display(), file.len());
                note(format!(
                    "{path} is not text in UTF-8 or marked UTF-16, so it is taken as {len} raw bytes"
                ));
            }
            parse_calldata(&file)
        }
    };
    bytes.map_err(|error| error.in_file(path))
}

/// Raw bytes that happen to start as UTF-16 does decode to letters of other scripts.
fn text(file: &[u8]) -> Option<String> {
    let plain = str::from_utf8(file).is_ok();
    let fits = |c: char| c.is_whitespace() || (!c.is_control() && (plain || c.is_ascii()));
    input::decode(file).filter(|text| text.chars().all(fits))
}

fn parse_text(text: &str) -> Result<Vec<u8>, Error> {
    if !text.trim_start().starts_with('{') {
        return parse_hex(text);
    }
    Ok(extfield_verifier_sol::calldata(&Proof::decode(text.as_bytes()).map_err(Error::input)?))
}
