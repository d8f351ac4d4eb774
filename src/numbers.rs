//! Reading a user's evaluations and points.

use std::path::Path;

use anyhow::anyhow;
use extfield_prover::whir::Schedule;

use crate::failure::{Failure, Outcome};
use crate::files;

const SEPARATORS: &str = "every comma and space separates two numbers";

/// The schedule's `2^variables` evaluations. With `pad`, zeros follow a shorter list.
pub fn evaluations(path: &Path, schedule: &Schedule, pad: bool) -> Outcome<Vec<u32>> {
    let count = 1 << schedule.variables();
    let mut numbers = read(path, count, schedule.field().prime())?;
    let (found, path) = (numbers.len(), path.display());
    if found == 0 {
        return Err(Failure::input(anyhow!("{path} has no numbers")));
    }
    if found > count || found < count && !pad {
        let remedy = if found < count { ", and --pad adds zeros to shorter data" } else { "" };
        return Err(Failure::input(anyhow!(
            "{path} has {found} numbers and the workload needs {count}; {SEPARATORS}{remedy}"
        )));
    }
    numbers.resize(count, 0);
    Ok(numbers)
}

/// The coefficients of one point or more.
pub fn points(path: &Path, schedule: &Schedule) -> Outcome<Vec<u32>> {
    let count = schedule.variables() * schedule.field().degree();
    let numbers = read(path, count * schedule.max_claims(), schedule.field().prime())?;
    let (found, path) = (numbers.len(), path.display());
    if found == 0 || !found.is_multiple_of(count) {
        return Err(Failure::input(anyhow!(
            "{path} has {found} numbers and the workload needs {count} for each point; {SEPARATORS}"
        )));
    }
    Ok(numbers)
}

/// Reads a plain list, a CSV file without a header, or a JSON array, of about `most` numbers at most.
pub fn read(path: &Path, most: usize, prime: u32) -> Outcome<Vec<u32>> {
    let text = files::read_text(path, file_limit(most))?;
    let path = path.display();
    let mut numbers = Vec::with_capacity(most);
    for (line, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.trim().starts_with('#')) {
        for word in words(text) {
            numbers.push(number(word, prime).map_err(|fault| {
                Failure::input(anyhow!(
                    "{path}, line {line}: {fault}, and start a title or a header with #"
                ))
            })?);
        }
    }
    Ok(numbers)
}

/// The most bytes that a file of so many numbers may have.
pub fn file_limit(numbers: usize) -> u64 {
    (1 << 16) + 32 * numbers as u64
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;|[]\"".contains(c)).filter(|word| !word.is_empty())
}

pub fn number(word: &str, prime: u32) -> Result<u32, String> {
    let number = match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16),
        // Exponents stay refused: a spreadsheet that writes them has rounded the value.
        None => word.strip_suffix(".0").unwrap_or(word).parse(),
    };
    number.ok().filter(|&number| number < prime).ok_or_else(|| {
        let last = prime - 1;
        format!("`{word:.40}` is not a whole number from 0 to {last}; write every digit, in decimal or 0x hex")
    })
}
