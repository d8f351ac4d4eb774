//! The execution-specs checklist for a new precompile.

use alloy_primitives::{Address, TxKind};
use extfield_precompiles::vectors::{self, random_input, worst_shape};
use extfield_precompiles::{PrecompileSet, Shape};
use revm::bytecode::opcode::{CALL, CALLCODE, DELEGATECALL, STATICCALL};
use revm::precompile::u64_to_address;

use super::probe::{CONTRACT, Probe};

/// An account that delegates to the precompile (EIP-7702).
const DELEGATOR: Address = Address::repeat_byte(0xde);
/// More than any call costs at the built-in prices.
const CALL_GAS: u32 = 8_000_000;
/// A longer input is sent only this far, and the rest of it is zeros.
const MAX_SENT_BYTES: usize = 40_000;

/// Transactions that differ only in their data.
pub struct Case {
    pub name: String,
    pub codes: Vec<(Address, Vec<u8>)>,
    pub to: TxKind,
    pub inputs: Vec<Vec<u8>>,
}

fn case(name: &str, code: Vec<u8>, inputs: Vec<Vec<u8>>) -> Case {
    Case { name: name.to_owned(), codes: vec![(CONTRACT, code)], to: CONTRACT.into(), inputs }
}

/// `address` must be one of the set's.
pub fn of(set: &PrecompileSet, address: u16) -> Vec<Case> {
    let target = u64_to_address(address.into());
    let probe = Probe { opcode: CALL, target, value: 0, gas: CALL_GAS, size: None };
    // Flag 1 gives the shortest rows.
    let served = set.entries().filter(|entry| entry.0.address(entry.2) == Some(address));
    let entry = served.max_by_key(|entry| (entry.1 == 1, !entry.2.is_binary()));
    let (operation, flags, field, _) = entry.expect("the address is the set's");
    let shape = |n, m| Shape::new(operation, field, flags, n, m).ok();
    let usual = [(2, 2), (2, 0), (1, 0)].into_iter().find_map(|(n, m)| shape(n, m));
    let usual = usual.expect("one item is always valid");
    let (input, cost) = (random_input(&usual, 0), set.gas(&usual).expect("it is served"));
    let cost = cost.min(CALL_GAS.into()) as u32;
    let spoiled = [&input[..], &[0]].concat();

    let once = |name, probe: Probe| case(name, probe.code(), vec![input.clone()]);
    let both = || vec![input.clone(), spoiled.clone()];
    let mut delegation = once("delegation", Probe { target: DELEGATOR, ..probe });
    delegation.codes.push((DELEGATOR, [&[0xef, 0x01, 0x00], target.as_slice()].concat()));
    let initcodes = || both().iter().map(|input| probe.initcode(input)).collect();
    let mut cases = vec![
        once("call", probe),
        once("callcode", Probe { opcode: CALLCODE, ..probe }),
        once("delegatecall", Probe { opcode: DELEGATECALL, ..probe }),
        once("staticcall", Probe { opcode: STATICCALL, ..probe }),
        once("value", Probe { value: 1, ..probe }),
        case("value-and-failure", Probe { value: 1, ..probe }.code(), vec![spoiled.clone()]),
        once("exact-gas", Probe { gas: cost, ..probe }),
        once("one-gas-short", Probe { gas: cost.saturating_sub(1), ..probe }),
        case("whole-transaction", Probe { gas: cost, ..probe }.repeated(), vec![input.clone()]),
        case("warmth", probe.warmth(), vec![Vec::new()]),
        Case { to: target.into(), ..case("transaction", Vec::new(), both()) },
        Case { to: TxKind::Create, ..case("initcode-of-a-transaction", Vec::new(), initcodes()) },
        case("initcode-of-create", Probe::creator(), initcodes()),
        delegation,
    ];

    let alone = PrecompileSet::none().with(operation, set);
    let files = vectors::generate(&alone).into_iter();
    let ours = files.filter(|(name, _)| vectors::address_of(name) == Some(address));
    let inputs = ours.flat_map(|(_, vectors)| vectors).filter_map(|vector| vector.input());
    let (valid, invalid): (Vec<_>, _) =
        inputs.partition(|input| set.run(address, input, u64::MAX).is_ok());
    cases.push(case("valid-inputs", probe.code(), valid));
    cases.push(case("invalid-inputs", probe.code(), invalid));

    let served = operation.flags().iter().filter(|&&flags| set.serves(operation, flags, field));
    let worst = served.filter_map(|&flags| worst_shape(operation, field, flags));
    for worst in worst.filter(|_| operation.is_generic()) {
        cases.extend(limits(&worst, worst.flags() == flags, probe));
    }
    cases
}

/// Calls at each limit, and calls that break no other rule than that limit.
fn limits(worst: &Shape, with_rows: bool, probe: Probe) -> Vec<Case> {
    let (n, flags, mut cases) = (worst.n(), worst.flags(), Vec::new());
    let shape = |n, m| Shape::new(worst.operation(), worst.field(), flags, n, m).ok();
    let bytes = |n, m| shape(n, m).map_or(0, |shape| shape.input_size());
    let mut add = |name: String, mut input: Vec<u8>, zeros: usize| {
        let size = Some((input.len() + zeros) as u32);
        input.truncate(MAX_SENT_BYTES);
        cases.push(case(&name, Probe { size, ..probe }.code(), vec![input]));
    };
    let mut longest = random_input(&shape(n, 0).expect("it is within the worst"), 1);
    add(format!("n-at-limit-flags-{flags}"), longest.clone(), 0);
    longest[2..4].copy_from_slice(&(n as u16 + 1).to_be_bytes());
    longest.extend_from_within(bytes(n - 1, 0)..);
    add(format!("n-above-limit-flags-{flags}"), longest, 0);
    for (limit, n, m) in [("m", 1, 1024), ("cells", n, worst.m())] {
        if let Some(full) = shape(n, m).filter(|_| with_rows && worst.operation().has_rows()) {
            let (input, row) = (random_input(&full, 2), bytes(n, 1) - bytes(n, 0));
            add(format!("{limit}-at-limit"), input.clone(), 0);
            add(format!("{limit}-above-limit"), input, row);
        }
    }
    cases
}
