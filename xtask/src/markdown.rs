//! Tables and figures as Markdown.

use crate::join;

/// A table whose first columns are `words`, and whose others are `figures`, set to the right.
pub fn table(
    words: &[&str],
    figures: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let header = words.iter().copied().chain(figures.iter().map(AsRef::as_ref));
    let rule = format!("|{}{}", "---|".repeat(words.len()), "--:|".repeat(figures.len()));
    let head = [line(header.map(str::to_owned).collect()), rule];
    join(head.into_iter().chain(rows.into_iter().map(line)), "\n")
}

/// A table with no figures.
pub fn word_table(words: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    table(words, &[""; 0], rows)
}

/// A whole number with its thousands marked.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// How much less `after` is than `before`.
pub fn saving(before: u64, after: u64) -> String {
    if before == after {
        return "none".to_owned();
    }
    format!("{:.1}%", 100.0 * (1.0 - after as f64 / before as f64))
}

/// A name with its first letter in upper case.
pub fn title(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}
