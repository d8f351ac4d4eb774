//! One table, for the terminal, Markdown and HTML.

use std::fmt;

use comfy_table::{CellAlignment, presets};

/// A titled table of text. Its first columns are words, and the others figures.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Table {
    /// Its heading.
    pub title: String,
    /// Sentences above the table.
    pub lead: Vec<String>,
    /// The names of the columns.
    pub header: Vec<String>,
    /// How many of the first columns are words.
    pub word_columns: usize,
    /// Each is as long as the header.
    pub rows: Vec<Vec<String>>,
    /// Paragraphs below the table.
    pub notes: Vec<String>,
}

impl Table {
    /// A table with these columns and no rows.
    pub fn new(title: impl Into<String>, words: &[&str], figures: &[&str]) -> Self {
        let header = words.iter().chain(figures).map(|&name| name.to_owned()).collect();
        let (lead, rows, notes) = Default::default();
        Self { title: title.into(), lead, header, word_columns: words.len(), rows, notes }
    }

    /// Adds a row. Cells that it lacks are empty.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let mut cells: Vec<_> = cells.into_iter().map(|cell| printable(&cell)).collect();
        cells.resize(self.header.len(), String::new());
        self.rows.push(cells);
    }

    /// Adds a paragraph below the table.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(printable(&note.into()));
        self
    }

    /// The table and its notes as Markdown, without the title.
    pub fn markdown(&self) -> String {
        let line = |cells: &[String]| {
            let cells: Vec<_> = cells.iter().map(|cell| escape(cell)).collect();
            format!("| {} |\n", cells.join(" | "))
        };
        let figures = self.header.len() - self.word_columns;
        let rule = format!("|{}{}\n", "---|".repeat(self.word_columns), "--:|".repeat(figures));
        let rows = self.rows.iter().map(|row| line(row));
        let notes = self.notes.iter().map(|note| format!("\n{}\n", escape(note)));
        let lead = self.lead.iter().map(|sentence| format!("- {}\n", escape(sentence)));
        let lead = lead.chain((!self.lead.is_empty()).then(|| "\n".to_owned()));
        lead.chain([line(&self.header), rule]).chain(rows).chain(notes).collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(&self.header).add_rows(&self.rows);
        for column in table.column_iter_mut().skip(self.word_columns) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        writeln!(f, "{}\n", self.title)?;
        if !self.lead.is_empty() {
            writeln!(f, "{}\n", self.lead.join("\n"))?;
        }
        writeln!(f, "{}", table.trim_fmt())?;
        self.notes.iter().try_for_each(|note| writeln!(f, "\n{note}"))
    }
}

/// Keeps a user's text from being read as commands by a terminal, and from breaking XML.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            '\t' | '\n' | '\r' => shown.push(' '),
            '\0'..'\x20' | '\x7f'..'\u{a0}' | '\u{fffe}' | '\u{ffff}' => {
                shown.extend(character.escape_default())
            }
            _ => shown.push(character),
        }
    }
    shown
}

/// Keeps a name from being read as Markdown or HTML.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\|`*<[&".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

/// A whole number with its thousands marked.
pub fn grouped(number: impl ToString) -> String {
    let text = number.to_string();
    let digits = text.trim_start_matches('-');
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{}{}", &text[..text.len() - digits.len()], groups.collect::<Vec<_>>().join(","))
}

/// `part` as a percentage of `whole`.
pub fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// How much less `after` is than `before`, as a percentage. No change is called that.
pub fn saving(before: u64, after: u64) -> String {
    if before == after {
        return "none".to_owned();
    }
    format!("{:.1}%", 100.0 * (1.0 - after as f64 / before.max(1) as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_in_thousands() {
        assert_eq!([0, 999, 1000, -123_456].map(grouped), ["0", "999", "1,000", "-123,456"]);
    }

    #[test]
    fn a_cell_stays_one_cell_of_text() {
        let mut table = Table::new("", &["Name"], &["Gas"]);
        table.row(["<b>|\n".to_owned()]);
        assert_eq!(table.markdown(), "| Name | Gas |\n|---|--:|\n| \\<b>\\|  |  |\n");
    }
}
