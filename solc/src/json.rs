//! JSON from a compiler: deeper than serde_json allows, and many times larger once parsed.

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Error, Value};

/// An unrolled kernel's syntax tree passes serde_json's limit of 128.
const MAX_DEPTH: usize = 1000;
/// About 75 MB of syntax tree. The most wasteful text then takes 1 GB.
const MAX_TREE_ITEMS: usize = 2_500_000;

/// Refuses text that nests too deep, or has more than `most` items, without parsing it.
pub fn check_size(json: &str, most: usize) -> Result<(), Error> {
    let (mut depth, mut items, mut quoted, mut bytes) = (0_usize, 0, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => quoted = !quoted,
            b'\\' => _ = bytes.next(),
            _ if quoted => {}
            b'{' | b'[' => (depth, items) = (depth + 1, items + 1),
            b'}' | b']' => depth = depth.saturating_sub(1),
            b',' => items += 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(Error::custom(format!("it nests deeper than the limit of {MAX_DEPTH}")));
        }
        if items > most {
            return Err(Error::custom(format!("it has more than the limit of {most} items")));
        }
    }
    Ok(())
}

/// Parses one tree within those limits.
pub fn parse_tree(json: &str) -> Result<Value, Error> {
    check_size(json, MAX_TREE_ITEMS)?;
    let mut reader = serde_json::Deserializer::from_str(json);
    reader.disable_recursion_limit();
    let value = Value::deserialize(&mut reader)?;
    reader.end().map(|()| value)
}
