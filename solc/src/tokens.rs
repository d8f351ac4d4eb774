//! Solidity without its comments and layout: what decides an artifact.

use crate::symbols::{PHASE_TAG, ROUND_TAG};

/// The tags of a doc comment that reach an artifact. solc itself reads the last.
const TAGS: [&str; 3] = [PHASE_TAG, ROUND_TAG, "@solidity"];

/// The operators of several characters, each before its own prefixes.
const OPERATORS: [&str; 26] = [
    ">>>=", ">>>", ">>=", "<<=", ">>", "<<", "**", "++", "--", "&&", "||", "==", "!=", "<=", ">=",
    "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "=>", "->", ":=",
];

/// The tokens of `text`, with the tags of its doc comments in their places.
pub fn tokens(text: &str) -> Vec<&str> {
    let (mut rest, mut tokens) = (text.trim_ascii_start(), Vec::new());
    while !rest.is_empty() {
        let (token, after) = rest.split_at(first_length(rest));
        if token.starts_with("///") || token.starts_with("/**") {
            tokens.extend(token.trim_end_matches("*/").lines().filter_map(tag));
        } else if !token.starts_with("//") && !token.starts_with("/*") {
            tokens.push(token);
        }
        rest = after.trim_ascii_start();
    }
    tokens
}

/// A line from its first tag onward.
fn tag(line: &str) -> Option<&str> {
    TAGS.iter().filter_map(|tag| line.find(tag)).min().map(|at| line[at..].trim_end())
}

/// The length of the token or comment that `text` starts with. One that never closes takes the rest.
fn first_length(text: &str) -> usize {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$';
    let length = match text.as_bytes() {
        [b'/', b'/', ..] => text.find(['\n', '\r']),
        [b'/', b'*', ..] => text[2..].find("*/").map(|inside| inside + 4),
        [b'"' | b'\'', ..] => string_length(text.as_bytes()),
        _ if text.starts_with(in_word) => text.find(|c| !in_word(c)),
        _ => (OPERATORS.into_iter().find(|operator| text.starts_with(operator)).map(str::len))
            .or_else(|| text.chars().next().map(char::len_utf8)),
    };
    length.unwrap_or(text.len())
}

fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *text.get(at)? != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_layout_leave_no_trace() {
        let text =
            "/// It's \"f\".\r\nfunction f( ) /* a // b */ {\n  x>>=0x1f ; // @custom:round\n}";
        assert_eq!(tokens(text), ["function", "f", "(", ")", "{", "x", ">>=", "0x1f", ";", "}"]);
    }

    #[test]
    fn tags_keep_their_text_and_place() {
        let text = "a /// Why.\n/// @custom:phase row folding \nb /** @custom:round */ c";
        assert_eq!(tokens(text), ["a", "@custom:phase row folding", "b", "@custom:round", "c"]);
    }

    #[test]
    fn texts_that_compile_differently_have_different_tokens() {
        for (one, other) in [
            ("a - -b", "a-- b"),
            ("uint x", "uintx"),
            ("a/**/b", "ab"),
            ("'a b'", "'a  b'"),
            (r#""\" // a""#, r#""\" // b""#),
            (r#""\\" a "/*" b "*/""#, r#""\\" a "/*" c "*/""#),
            ("/// @solidity memory-safe-assembly\nassembly {}", "assembly {}"),
        ] {
            assert_ne!(tokens(one), tokens(other));
        }
    }

    #[test]
    fn broken_text_ends() {
        assert_eq!(tokens("é \"ü\\"), ["é", "\"ü\\"]);
        assert_eq!(tokens("a /*/ b"), ["a"]);
    }
}
