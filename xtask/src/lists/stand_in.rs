//! The lists and the bytecode of the Solidity stand-ins.

use anyhow::Result;
use extfield_precompiles::{Basis, Field, Operation, PrecompileSet};
use extfield_solc::{Solc, Sources};

use super::names::{camel_case, precompiles, top_power};
use crate::checkout::{Blocks, Checkout};
use crate::items::join;

pub fn blocks() -> Blocks {
    let fields = Field::ALL.iter().enumerate().map(|(index, &field)| {
        let (id, prime, overflow) = (field.id(), field.prime(), overflow(field));
        format!("        if (id == {id:#06x}) return ({index}, {prime:#x}, {overflow}); // {field}")
    });
    let every: Vec<_> = precompiles(&PrecompileSet::free()).collect();
    let generic = || every.iter().filter(|(_, operation, _)| operation.is_generic());
    let calls = generic().map(|&(address, operation, _)| {
        format!("        if (precompile == {address:#06x}) return {}(input);", function(operation))
    });
    let flags = generic().filter(|row| row.1.flags() != [0]).map(|(address, operation, name)| {
        let [prime, binary] = [Field::KoalaBear, Field::Ghash].map(|field| {
            let valid = operation.flags().iter().filter(|&&flags| operation.takes(flags, field));
            valid.map(|flags| 1u64 << flags).sum::<u64>()
        });
        let masks = format!("(flags, binaryFlags) = ({prime:#x}, {binary:#x})");
        format!("        if (precompile == {address:#06x}) {masks}; // {name}")
    });
    let etches = every.iter().map(|(at, _, name)| format!("        _etch({at:#06x}); // {name}"));
    let counts = [("FIELD_COUNT", Field::ALL), ("PRIME_FIELD_COUNT", Field::PRIME)]
        .map(|(name, fields)| format!("uint256 constant {name} = {};", fields.len()));
    vec![
        ("stand-in-field-count", join(counts, "\n")),
        ("stand-in-fields", join(fields, "\n")),
        ("stand-in-calls", join(calls, "\n")),
        ("stand-in-flags", join(flags, "\n")),
        ("stand-in-addresses", join(etches, "\n")),
    ]
}

/// `_mulEach` for `MUL_EACH`.
fn function(operation: Operation) -> String {
    let name = camel_case(operation);
    format!("_{}{}", name[..1].to_lowercase(), &name[1..])
}

/// The element X^k, as a sum of its terms.
fn overflow(field: Field) -> String {
    match field.basis() {
        Some(Basis::Ghash) => return format!("{:#x}", Basis::Ghash.mul(1 << 127, 2)),
        Some(Basis::Mulfield) => return "0".into(),
        None => {}
    }
    let top = top_power(field).unwrap_or_default().into_iter().enumerate();
    let terms = top
        .filter(|&(_, c)| c != 0)
        .map(|(i, c)| format!("_place({:#x}, {i})", c.rem_euclid(field.prime().into())));
    terms.reduce(|sum, term| format!("{sum} | {term}")).unwrap_or("0".into())
}

pub fn compile(checkout: &mut Checkout) -> Result<()> {
    const FILE: &str = "StandIn.sol";
    let source = checkout.read("node/stand-in/StandIn.sol")?;
    let sources = Sources::default().with_file(FILE, source).with_contract(FILE, "StandIn");
    let artifact = Solc::new(None).compile(&sources)?;
    // The contract has no constructor and no immutables, so its initcode ends in its runtime code.
    let initcode = artifact.initcode();
    let runtime = &initcode[initcode.len() - artifact.runtime_bytes()..];
    checkout.write("node/stand-in/StandIn.hex", &(const_hex::encode(runtime) + "\n"))
}
