//! The functions of a Solidity file, from its text. Foundry keeps no syntax tree unless asked.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use crate::tokens::tokens;

/// A contract or a function, from its keyword on.
struct Open<'a> {
    /// With the names of those around it.
    name: String,
    /// The index of its keyword.
    first: usize,
    /// How many brackets of any kind were open there.
    depth: usize,
    /// Its own name and its tags, if it is a function.
    function: Option<(&'a str, String)>,
}

/// What [`Definitions`](crate::Definitions) reads of a syntax tree, for the source with this id.
/// A name stands for every function that has it.
pub fn outline(text: &str, id: u64) -> Value {
    let tokens = tokens(text);
    let offset = |index: usize| tokens[index].as_ptr().addr() - text.as_ptr().addr();
    let (mut open, mut depth, mut found) = (Vec::<Open>::new(), 0_usize, Vec::new());
    for (index, &token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).copied().unwrap_or_default();
        let in_function = open.last().is_some_and(|around| around.function.is_some());
        let name = match token {
            "contract" | "library" | "interface" | "function" | "modifier" if is_name(next) => next,
            "constructor" | "fallback" | "receive" if next == "(" && !in_function => token,
            _ => "",
        };
        if !name.is_empty() {
            let scope = open.last().map(|around| format!("{}.", around.name)).unwrap_or_default();
            let tags = tokens[..index].iter().rev().take_while(|token| token.starts_with('@'));
            let function = (!matches!(token, "contract" | "library" | "interface"))
                .then(|| (name, tags.copied().collect::<Vec<_>>().join("\n")));
            open.push(Open { name: scope + name, first: index, depth, function });
        }
        match token {
            "{" | "(" | "[" => depth += 1,
            "}" | ")" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let ended = open.pop_if(|last| matches!(token, "}" | ";") && last.depth == depth);
        if let Some(Open { name, first, function: Some((own, tags)), .. }) = ended {
            let part = |&token: &&str| match is_name(token) {
                true => json!({ "referencedDeclaration": number(token) }),
                false => json!({ "operator": token }),
            };
            found.push(json!({
                "nodeType": "FunctionDefinition",
                "name": name,
                "id": number(own),
                "src": format!("{}:{}:{id}", offset(first), offset(index) + 1 - offset(first)),
                "documentation": { "text": tags },
                "nodes": Vec::from_iter(tokens[first + 2..index].iter().map(part)),
            }));
        }
    }
    found.into()
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || "_$".contains(first))
}

fn number(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish() >> 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_kind_of_function_with_its_span() {
        let text = "interface I { function a() external; } // function no() {}\n\
            contract C is B({x: 1}) { function(uint) internal f; constructor() m({y: '}'}) {}\n\
            /// @custom:phase p\nfunction g() { assembly { function y() -> z {} } } } function h() {}";
        let found = outline(text, 7);
        let names = found.as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap());
        assert!(names.eq(["I.a", "C.constructor", "C.g.y", "C.g", "h"]));
        assert_eq!(found[3]["documentation"]["text"], "@custom:phase p");
        assert_eq!(found[4]["src"], format!("{}:15:7", text.len() - 15));
    }
}
