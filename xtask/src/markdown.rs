//! Tables and figures as Markdown.

use crate::items::join;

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

/// A name with its first letter in upper case.
pub fn title(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}
