//! Reading bytes from a file: hex, raw, or the call that verifies a proof.

use std::path::Path;

use anyhow::{Context, anyhow};
use extfield_measure::{CalldataForm, parse_hex, printable};

use super::files::Input;
use super::text::decode;
use crate::failure::{Failure, Outcome};

/// Twice what 2^24 gas pays for, since hex doubles it.
const MAX_FILE_BYTES: u64 = 4 << 20;

impl Input {
    /// With no stated form, text must be hex or a proof file, and what is clearly no text is raw.
    pub fn calldata(&self, path: &Path, form: Option<CalldataForm>) -> Outcome<Vec<u8>> {
        let shown = path.display();
        let text = match form {
            Some(CalldataForm::Raw) => return self.bytes(path, MAX_FILE_BYTES),
            Some(CalldataForm::Hex) => self.text(path, MAX_FILE_BYTES)?,
            None => {
                let file = self.bytes(path, MAX_FILE_BYTES)?;
                match as_text(&file) {
                    Some(text) => text,
                    None if could_be_text(&file) => {
                        return Err(Failure::input(anyhow!(
                            "{shown} could be raw bytes, or text in an encoding that is not read. \
                             Save text as UTF-8. For raw bytes pass --calldata-format raw, or in a \
                             scenario set `format` or `calldata_format` to \"raw\""
                        )));
                    }
                    None => {
                        let len = file.len();
                        let note =
                            format!("{shown} is not text, so it is taken as {len} raw bytes");
                        eprintln!("note: {}", printable(&note));
                        return Ok(file);
                    }
                }
            }
        };
        parse(&text).with_context(|| shown.to_string()).map_err(Failure::input)
    }
}

/// Raw bytes that happen to start as UTF-16 does decode to letters of other scripts.
fn as_text(file: &[u8]) -> Option<String> {
    let plain = str::from_utf8(file).is_ok();
    let fits = |c: char| c.is_whitespace() || (!c.is_control() && (plain || c.is_ascii()));
    decode(file).filter(|text| text.chars().all(fits))
}

/// Hex in any encoding is mostly ASCII, with at most three zero bytes for a character.
fn could_be_text(file: &[u8]) -> bool {
    let count = |test: fn(&u8) -> bool| file.iter().filter(|byte| test(byte)).count();
    let (zeros, high) = (count(|&byte| byte == 0), count(|byte| !byte.is_ascii()));
    let letters = count(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    zeros + high + letters == file.len() && zeros <= 3 * (letters + high) && 3 * high < letters
}

fn parse(text: &str) -> anyhow::Result<Vec<u8>> {
    if !text.trim_start().starts_with('{') {
        return Ok(parse_hex(text)?);
    }
    Ok(extfield_systems::calldata(&extfield_systems::read_proof(text.as_bytes())?))
}
