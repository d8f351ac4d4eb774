//! Hardhat's and forge-std's `console.log`: a call to an empty address, whose selector gives the types.

use std::sync::LazyLock;

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::map::HashMap;
use alloy_primitives::{Address, address, hex, keccak256};
use revm::Inspector;
use revm::interpreter::{CallInputs, CallOutcome};

use crate::state::Context;

const CONSOLE: Address = address!("000000000000000000636F6e736F6c652e6c6f67");
/// Of one call or transaction, and of one line's input.
const MOST_LINES: usize = 4_000;
const MOST_BYTES: usize = 16 << 10;

static SIGNATURES: LazyLock<HashMap<[u8; 4], String>> = LazyLock::new(|| {
    let mut lists = Vec::from(["", "int256", "bytes", "string,int256"].map(String::from));
    lists.extend((1..=32).map(|bytes| format!("bytes{bytes}")));
    let mut longest = vec![String::new()];
    for _ in 0..4 {
        let longer = |list: &String| {
            ["uint256", "string", "bool", "address"].map(|next| format!("{list},{next}"))
        };
        longest = longest.iter().flat_map(longer).collect();
        lists.extend(longest.iter().map(|list| list[1..].to_owned()));
    }
    // Older libraries hash `uint` in place of `uint256`.
    let spellings =
        lists.iter().flat_map(|list| [(list.clone(), list), (list.replace("int256", "int"), list)]);
    let selector = |list| keccak256(format!("log({list})"))[..4].try_into().expect("four bytes");
    spellings.map(|(spelling, list)| (selector(spelling), format!("({list})"))).collect()
});

/// Collects the lines, also those of a call that reverts.
#[derive(Default)]
pub struct ConsoleLog(pub Vec<String>);

impl Inspector<Context> for ConsoleLog {
    fn call(&mut self, context: &mut Context, inputs: &mut CallInputs) -> Option<CallOutcome> {
        if inputs.bytecode_address == CONSOLE {
            match self.0.len() {
                ..MOST_LINES if inputs.input.len() <= MOST_BYTES => {
                    self.0.push(line(&inputs.input.bytes(context)))
                }
                ..MOST_LINES => self.0.push(format!("(a console.log of over {MOST_BYTES} bytes)")),
                MOST_LINES => self.0.push("(further lines are left out)".to_owned()),
                _ => {}
            }
        }
        None
    }
}

fn line(input: &[u8]) -> String {
    let decode = || {
        let (selector, arguments) = input.split_first_chunk::<4>()?;
        DynSolType::parse(SIGNATURES.get(selector)?).ok()?.abi_decode_params(arguments).ok()
    };
    let Some(DynSolValue::Tuple(values)) = decode() else {
        return format!("(a console.log that cannot be decoded: {})", hex::encode_prefixed(input));
    };
    let mut values = values.iter();
    let mut words = Vec::from_iter(values.next().map(|first| match first {
        DynSolValue::String(pattern) => format(pattern, &mut values),
        other => show(other),
    }));
    words.extend(values.map(show));
    // A contract chooses the text, which must not steer the terminal.
    let safe = |c: char| match c.is_control() && c != '\n' && c != '\t' {
        true => c.escape_debug().collect(),
        false => String::from(c),
    };
    words.join(" ").chars().map(safe).collect()
}

/// Puts a value in place of each `%s`, `%d`, `%i`, `%o` and `%x`, while there are some.
fn format<'a>(pattern: &str, values: &mut impl Iterator<Item = &'a DynSolValue>) -> String {
    let (mut text, mut rest) = (String::new(), pattern);
    while let Some((before, after)) = rest.split_once('%') {
        let kind = after.chars().next().unwrap_or_default();
        let filled = match (kind, "sdiox".contains(kind).then(|| values.next()).flatten()) {
            ('x', Some(DynSolValue::Uint(number, _))) => Some(format!("{number:#x}")),
            ('%', _) => Some("%".to_owned()),
            (_, value) => value.map(show),
        };
        rest = &after[usize::from(filled.is_some())..];
        text.extend([before, filled.as_deref().unwrap_or("%")]);
    }
    text + rest
}

fn show(value: &DynSolValue) -> String {
    match value {
        DynSolValue::String(text) => text.clone(),
        DynSolValue::Bool(flag) => flag.to_string(),
        DynSolValue::Uint(number, _) => number.to_string(),
        DynSolValue::Int(number, _) => number.to_string(),
        DynSolValue::Address(address) => address.to_string(),
        bytes => hex::encode_prefixed(bytes.abi_encode_packed()),
    }
}

#[cfg(test)]
mod tests {
    use alloy_primitives::{I256, U256, fixed_bytes};
    use alloy_sol_types::SolValue;

    use super::*;

    #[test]
    fn lines_are_formatted_and_stay_text() {
        let seven = U256::from(7);
        for (types, arguments, expected) in [
            ("", Vec::new(), ""),
            ("uint", seven.abi_encode(), "7"),
            ("bytes2", fixed_bytes!("beef").abi_encode(), "0xbeef"),
            ("string,int256", ("a", I256::MINUS_ONE).abi_encode_params(), "a -1"),
            ("string,uint256,bool", ("%x%% %é", seven, true).abi_encode_params(), "0x7% %é true"),
            ("string,string", ("%s %s\x1b[2J", "%s").abi_encode_params(), "%s %s\\u{1b}[2J"),
        ] {
            assert_eq!(
                line(&[&keccak256(format!("log({types})"))[..4], &arguments].concat()),
                expected
            );
        }
        assert!(line(&[1, 2]).contains("cannot be decoded"));
    }
}
