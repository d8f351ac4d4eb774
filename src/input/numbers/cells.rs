//! Cutting a line of text into cells, and reading a cell as a number.

use std::collections::VecDeque;

/// A longer line goes to the CSV parser in pieces, since it keeps 8 bytes for each cell.
const PIECE_BYTES: usize = 1 << 16;

/// Cuts lines at one separator.
pub struct Splitter {
    separator: u8,
    parser: csv::Reader<VecDeque<u8>>,
    record: csv::StringRecord,
}

impl Splitter {
    /// For the separator that `line` has outside quotes. Commas and spaces come last, as they also
    /// stand inside numbers, where the cell must keep them to be refused.
    pub fn of(line: &str) -> Option<Self> {
        let has = |mark: &str| line.split('"').step_by(2).any(|outside| outside.contains(mark));
        let mark = [";", "|", ",\t", "\t", ",", " "].into_iter().find(|mark| has(mark))?;
        let separator = mark.as_bytes()[0];
        let parser = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(VecDeque::new());
        Some(Self { separator, parser, record: csv::StringRecord::new() })
    }

    pub fn separator(&self) -> char {
        self.separator.into()
    }

    /// Passes on each cell of `line`. Several spaces in a row are one separator.
    pub fn split(
        &mut self,
        mut line: &str,
        mut each: impl FnMut(&str) -> Result<(), String>,
    ) -> Result<(), String> {
        while !line.is_empty() {
            let mut far = line.bytes().enumerate().skip(PIECE_BYTES);
            let cut = far.find(|&(_, byte)| byte == self.separator);
            let (piece, rest) = cut.map_or((line, ""), |(at, _)| (&line[..at], &line[at + 1..]));
            check_quotes(piece)?;
            self.parser.get_mut().extend(piece.as_bytes());
            self.parser.get_mut().push_back(b'\n');
            self.parser.read_record(&mut self.record).map_err(|error| error.to_string())?;
            let cells =
                self.record.iter().filter(|cell| self.separator != b' ' || !cell.is_empty());
            cells.map(str::trim).try_for_each(&mut each)?;
            line = rest;
        }
        Ok(())
    }
}

/// The CSV parser forgives both faults: it would read `"1"200` as 1200.
fn check_quotes(line: &str) -> Result<(), String> {
    let mut after_closing = line.split('"').step_by(2).skip(1);
    let runs_on =
        after_closing.any(|text| text.starts_with(|c: char| c.is_alphanumeric() || c == '.'));
    if runs_on || line.matches('"').count() % 2 == 1 {
        return Err(format!("the quotes in `{line:.40}` do not enclose whole cells; remove them"));
    }
    Ok(())
}

/// The value of a cell, in decimal or `0x` hex.
pub fn number(cell: &str, prime: u32) -> Result<u32, String> {
    let unquoted = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
    let cell = unquoted.unwrap_or(cell).trim();
    let value = match cell.strip_prefix("0x").or(cell.strip_prefix("0X")) {
        Some(digits) if digits.starts_with('+') => None,
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        // `1.000` may be a thousand, and a spreadsheet that writes an exponent has rounded.
        None => cell.strip_suffix(".0").or(cell.strip_suffix(".00")).unwrap_or(cell).parse().ok(),
    };
    value.filter(|&value| value < prime).ok_or_else(|| {
        let is_mark = |c: char| c.is_whitespace() || ",;|.'’_".contains(c);
        let is_digits = cell.chars().all(|c| c.is_ascii_digit() || is_mark(c));
        let remedy = if cell.starts_with('#') {
            "mend the spreadsheet's cell, or put a space after the # of a remark"
        } else if is_digits && cell.contains(is_mark) {
            "write no decimals and no thousands marks, and keep to one separator between numbers"
        } else {
            "write every digit, in decimal or 0x hex"
        };
        format!("`{cell:.40}` is not a whole number from 0 to {}; {remedy}", prime - 1)
    })
}

/// Whether a cell that is no number was still meant as one, such as `9x`, `-4` or `#N/A`.
pub fn resembles_number(cell: &str) -> bool {
    let first = cell.chars().find(|c| c.is_alphanumeric());
    first.is_some_and(|first| first.is_numeric() || cell.starts_with('#'))
}

/// Whether `text` is one number with `mark` between its thousands, as 1,200 or India's 1,20,000.
pub fn has_thousands(text: &str, mark: char) -> bool {
    let Some((first, rest)) = text.split_once(mark) else { return false };
    let (middle, last) = rest.rsplit_once(mark).unwrap_or(("", rest));
    let is_group = |group: &str, len| group.len() == len && is_digits(group);
    let are_groups = |len| middle.split(mark).all(|group| is_group(group, len));
    let starts = |most| first.len() <= most && is_digits(first) && !first.starts_with('0');
    let ends = is_group(last.split('.').next().unwrap_or(last), 3);
    ends && (starts(3) && (middle.is_empty() || are_groups(3)) || starts(2) && are_groups(2))
}

/// Whether `text` is one number with a decimal comma, as 12,50.
pub fn has_decimal_comma(text: &str) -> bool {
    text.split_once(',').is_some_and(|(whole, part)| is_digits(whole) && is_digits(part))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
