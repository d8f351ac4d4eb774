//! Reading a user's evaluations and points.

use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::anyhow;
use encoding_rs_io::DecodeReaderBytesBuilder;
use extfield_experiments::input;
use extfield_prover::whir::Schedule;

use crate::failure::{Failure, Outcome};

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

/// The coefficients of one point or more. A row is a coordinate, whole points, or a lone number.
pub fn points(path: &Path, schedule: &Schedule) -> Outcome<Vec<u32>> {
    let (variables, degree) = (schedule.variables(), schedule.field().degree());
    let (count, shown) = (variables * degree, path.display());
    // The line of each row's start, and its length. An array of JSON is one row on any lines.
    let (mut numbers, mut rows, mut open) = (Vec::new(), Vec::<(usize, usize)>::new(), None);
    scan(path, count * schedule.max_claims(), schedule.field().prime(), |number, place| {
        if open.replace(place.row) != Some(place.row) {
            rows.push((place.line, 0));
        }
        rows.last_mut().expect("a row is open").1 += 1;
        numbers.push(number);
    })?;
    let fits = |&(_, len): &(usize, usize)| match rows[0].1 {
        first if first == 1 || first == degree => len == first,
        _ => len.is_multiple_of(count),
    };
    let found = numbers.len();
    if let Some(row) = rows.iter().position(|row| !fits(row)).filter(|_| rows.len() > 1) {
        let (line, len) = rows[row];
        return Err(Failure::input(anyhow!(
            "{shown}, line {line}: row {} has {len} numbers; a point is {variables} rows of {degree} \
             coefficients, or one row of {count}",
            row + 1
        )));
    }
    if found == 0 || !found.is_multiple_of(count) {
        return Err(Failure::input(anyhow!(
            "{shown} has {found} numbers and the workload needs {count} for each point; {SEPARATORS}"
        )));
    }
    Ok(numbers)
}

/// Reads a plain list, a CSV file without a header, or a JSON array, of about `most` numbers at most.
pub fn read(path: &Path, most: usize, prime: u32) -> Outcome<Vec<u32>> {
    let mut numbers = Vec::with_capacity(most);
    scan(path, most, prime, |number, _| numbers.push(number))?;
    Ok(numbers)
}

#[derive(Clone, Copy)]
struct Place {
    line: usize,
    /// It changes from one row to the next.
    row: usize,
}

/// Passes on each number as it is read, since the text is several times the size of the numbers.
fn scan(path: &Path, most: usize, prime: u32, mut each: impl FnMut(u32, Place)) -> Outcome {
    /// More than any number has, with the spaces of other scripts around it.
    const MAX_WORD_BYTES: usize = 1 << 10;
    let (limit, shown) = (file_limit(most), path.display());
    let unread = |error| Failure::input(anyhow!("cannot read {shown}: {error}"));
    let mut file = input::open(path, limit).map_err(unread)?;
    let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(&mut file);
    let (mut place, mut depth, mut word) = (Place { line: 1, row: 0 }, 0_usize, Vec::new());
    let (mut blank, mut comment, mut previous) = (true, false, 0);
    for byte in BufReader::new(text).bytes().chain([Ok(b'\n')]) {
        let byte = byte.map_err(unread)?;
        comment |= blank && byte == b'#';
        blank &= byte.is_ascii_whitespace();
        let in_word = !(comment || byte.is_ascii() && is_separator(byte.into()));
        if in_word && word.len() < MAX_WORD_BYTES {
            word.push(byte);
        } else if !word.is_empty() {
            let refuse =
                |fault: &str| Failure::input(anyhow!("{shown}, line {}: {fault}", place.line));
            let text = str::from_utf8(&word)
                .map_err(|_| refuse("this is not UTF-8 text; save it as UTF-8"))?;
            let text = Some(text)
                .filter(|text| text.len() < MAX_WORD_BYTES)
                .ok_or_else(|| refuse("this is too long for a number"))?;
            for word in words(text) {
                let hint =
                    |fault| refuse(&format!("{fault}, and start a title or a header with #"));
                each(number(word, prime).map_err(hint)?, place);
            }
            word.clear();
        }
        match byte {
            b'[' if !comment => (depth, place.row) = (depth + 1, place.row + 1),
            b']' if !comment => (depth, place.row) = (depth.saturating_sub(1), place.row + 1),
            b'\r' | b'\n' => {
                place.line += usize::from((previous, byte) != (b'\r', b'\n'));
                (place.row, blank, comment) = (place.row + usize::from(depth == 0), true, false);
            }
            _ => {}
        }
        previous = byte;
    }
    match file.limit() {
        0 => Err(Failure::input(anyhow!("{shown} is larger than the limit of {limit} bytes"))),
        _ => Ok(()),
    }
}

/// The most bytes that a file of so many numbers may have.
pub fn file_limit(numbers: usize) -> u64 {
    (1 << 16) + 32 * numbers as u64
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '|' | '[' | ']' | '"')
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|word| !word.is_empty())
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
