//! Telling a remark after `#` from a spreadsheet's error, which starts the same way.

/// Whether `line` is a remark. `#N/A`, `#DIV/0!`, their translations, and the `####` of a column
/// that is too narrow all stand for a value that is missing.
pub fn is_remark(line: &str) -> bool {
    if !line.starts_with('#') {
        return false;
    }
    let cell = line.split(|c: char| c.is_whitespace() || ",;|".contains(c)).next().unwrap_or(line);
    let word = cell.trim_start_matches('#');
    let is_error = if word.is_empty() {
        cell.len() > 2 && !line.contains(char::is_alphabetic)
    } else {
        let is_capitals = word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
        let is_named = ["n/a", "na", "error"].iter().any(|name| word.eq_ignore_ascii_case(name));
        is_capitals || is_named || word.ends_with(['!', '?'])
    };
    !is_error
}
