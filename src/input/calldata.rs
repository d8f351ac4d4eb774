//! Reading bytes from a file: hex, raw, or the call that verifies a proof.

use std::path::Path;

use extfield_experiments::input;
use extfield_measure::{CalldataForm, Error, parse_hex, printable};

/// Twice what 2^24 gas pays for, since hex doubles it.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// With no stated form, text must be hex or a proof file, and what is clearly no text is raw.
pub fn read(path: &Path, form: Option<CalldataForm>) -> Result<Vec<u8>, Error> {
    let file = || input::read(path, MAX_FILE_BYTES).map_err(Error::input);
    let text = match form {
        Some(CalldataForm::Raw) => return file(),
        Some(CalldataForm::Hex) => input::read_text(path, MAX_FILE_BYTES).map_err(Error::input)?,
        None => {
            let (file, shown) = (file()?, path.display());
            match as_text(&file) {
                Some(text) => text,
                None if could_be_text(&file) => {
                    return Err(Error::Input(format!(
                        "{shown} could be raw bytes, or text in an encoding that is not read. Save \
                         text as UTF-8. For raw bytes pass --calldata-format raw, or in a scenario \
                         set `format` or `calldata_format` to \"raw\""
                    )));
                }
                None => {
                    let note =
                        format!("{shown} is not text, so it is taken as {} raw bytes", file.len());
                    eprintln!("note: {}", printable(&note));
                    return Ok(file);
                }
            }
        }
    };
    parse(&text).map_err(|error| error.in_file(path))
}

/// Raw bytes that happen to start as UTF-16 does decode to letters of other scripts.
fn as_text(file: &[u8]) -> Option<String> {
    let plain = str::from_utf8(file).is_ok();
    let fits = |c: char| c.is_whitespace() || (!c.is_control() && (plain || c.is_ascii()));
    input::decode(file).filter(|text| text.chars().all(fits))
}

/// Hex in any encoding is mostly ASCII, with at most three zero bytes for a character.
fn could_be_text(file: &[u8]) -> bool {
    let count = |test: fn(&u8) -> bool| file.iter().filter(|byte| test(byte)).count();
    let (zeros, high) = (count(|&byte| byte == 0), count(|byte| !byte.is_ascii()));
    let letters = count(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    zeros + high + letters == file.len() && zeros <= 3 * (letters + high) && 3 * high < letters
}

fn parse(text: &str) -> Result<Vec<u8>, Error> {
    if !text.trim_start().starts_with('{') {
        return parse_hex(text);
    }
    Ok(extfield_systems::calldata(
        &extfield_systems::read_proof(text.as_bytes()).map_err(Error::input)?,
    ))
}
