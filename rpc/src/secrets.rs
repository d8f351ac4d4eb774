//! The parts of a URL and of its headers that may be keys, and cutting them out of a text.

use serde_json::Value;

/// A shorter part, such as `v2`, is no key.
const SHORTEST: usize = 4;
/// In a result, a shorter part may be a word of the answer itself, such as `call` in a trace.
const SHORTEST_IN_RESULT: usize = 12;

/// In lower case, and longest first.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Adds `text` whole and in pieces, since a provider may quote a part of it, or decode it first.
    pub fn add(&mut self, text: &str) {
        let text = text.to_ascii_lowercase();
        let mut escaped = text.split('%');
        let unescaped =
            escaped.next().into_iter().chain(escaped.map(|run| run.get(2..).unwrap_or_default()));
        let words = unescaped
            .flat_map(|run| run.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)));
        let parts = text.split(['/', '?', '&', '=', ':', ' ']).chain(words).chain([&*text]);
        self.0.extend(parts.filter(|part| part.len() >= SHORTEST).map(String::from));
        self.0.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        self.0.dedup();
    }

    pub fn cut(&self, text: &str) -> String {
        self.cut_from(text, SHORTEST)
    }

    /// Cuts them out of the `data` of an error.
    pub fn cut_data(&self, data: &mut Value) {
        self.cut_strings(data, SHORTEST);
    }

    /// The JSON of a result without them, if it quotes one.
    pub fn cut_result(&self, json: &str) -> Option<Value> {
        let mut long = self.at_least(SHORTEST_IN_RESULT).peekable();
        let lower = long.peek().map(|_| json.to_ascii_lowercase())?;
        long.find(|secret| lower.contains(secret))?;
        let mut result = serde_json::from_str(json).ok()?;
        self.cut_strings(&mut result, SHORTEST_IN_RESULT);
        Some(result)
    }

    fn at_least(&self, length: usize) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str).take_while(move |secret| secret.len() >= length)
    }

    fn cut_from(&self, text: &str, shortest: usize) -> String {
        self.at_least(shortest).fold(text.to_owned(), |text, secret| {
            // Changing the case of ASCII moves no byte.
            let (mut kept, mut end) = (String::new(), 0);
            for (start, _) in text.to_ascii_lowercase().match_indices(secret) {
                kept.extend([&text[end..start], "…"]);
                end = start + secret.len();
            }
            kept + &text[end..]
        })
    }

    /// Leaves bytes and quantities whole, as they hold a key's digits only by chance.
    fn cut_strings(&self, value: &mut Value, shortest: usize) {
        let is_hex = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        match value {
            Value::String(text) if !text.strip_prefix("0x").is_some_and(is_hex) => {
                *text = self.cut_from(text, shortest);
            }
            Value::Array(items) => items.iter_mut().for_each(|it| self.cut_strings(it, shortest)),
            Value::Object(map) => map.values_mut().for_each(|it| self.cut_strings(it, shortest)),
            _ => {}
        }
    }
}
