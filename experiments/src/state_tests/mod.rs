//! State tests in the execution-specs format, for any client that implements the precompiles.
//!
//! The precompiles begin with Osaka here, so each test's Prague result is the one before the fork.

mod cases;
mod fill;
mod probe;

use extfield_precompiles::{Field, Operation, PrecompileSet};
use serde_json::{Map, Value};

use crate::{Error, parallel};

/// A file for each of the set's precompiles: its name, its number of fixtures and its text.
pub fn files(set: &PrecompileSet) -> Result<Vec<(String, usize, String)>, Error> {
    let file = |&address: &u16| {
        let (operation, field) = Operation::at(address).expect("a set has only operations");
        let name = operation.precompile_name(field.unwrap_or(Field::KoalaBear)).to_lowercase();
        let fixtures = cases::of(set, address)
            .into_iter()
            .map(|case| Ok((format!("{name}/{}", case.name), fill::fixture(&case, set)?)));
        let fixtures: Map<_, _> = fixtures.collect::<Result<_, Error>>()?;
        Ok((format!("{name}.json"), fixtures.len(), format!("{:#}\n", Value::from(fixtures))))
    };
    parallel::try_map(&set.addresses(), file)
}

#[cfg(test)]
mod tests {
    use alloy_primitives::{U256, keccak256};

    use super::probe::{CONTRACT, Slot};
    use super::*;

    /// The results come from an EVM, so what they must be is stated here.
    #[test]
    fn the_filled_tests_say_what_the_draft_does() {
        let set = PrecompileSet::minimal();
        for address in set.addresses() {
            let cases = cases::of(&set, address);
            let slots = |name: &str, fork: &str, slot: Slot| -> Vec<U256> {
                let case = cases.iter().find(|case| case.name == name).expect(name);
                let fixture = fill::fixture(case, &set).unwrap();
                let read = |post: &Value| {
                    let account = &post["state"][format!("{CONTRACT:#x}")];
                    let value = account["storage"][format!("{:#04x}", slot as u8)].as_str();
                    value.unwrap_or("0").parse().unwrap()
                };
                fixture["post"][fork].as_array().unwrap().iter().map(read).collect()
            };
            let one = |name, fork, slot| slots(name, fork, slot)[0];
            let output = set.run(address, &cases[0].inputs[0], u64::MAX).unwrap();
            for name in ["call", "callcode", "delegatecall", "staticcall", "value", "exact-gas"] {
                assert_eq!(
                    one(name, "Osaka", Slot::Hash),
                    U256::from_be_bytes(keccak256(&output.bytes).0)
                );
                assert_eq!(one(name, "Prague", Slot::Size), U256::ZERO);
            }
            let success = |name| slots(name, "Osaka", Slot::Success);
            for name in ["one-gas-short", "invalid-inputs", "value-and-failure"] {
                assert!(success(name).iter().all(U256::is_zero), "{name}");
            }
            for name in ["valid-inputs", "delegation", "whole-transaction"] {
                assert!(!success(name).iter().any(U256::is_zero), "{name}");
            }
            for name in cases.iter().map(|case| &*case.name).filter(|name| name.contains("limit")) {
                assert_eq!(success(name), [U256::from(name.contains("at-limit"))], "{name}");
            }
            assert_eq!(one("delegation", "Osaka", Slot::Size), U256::ZERO);
            let warmth = one("warmth", "Prague", Slot::Gas) - one("warmth", "Osaka", Slot::Gas);
            assert_eq!(warmth, U256::from(2500));
        }
    }
}
