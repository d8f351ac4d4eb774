//! The lists of the Go client.

use extfield_precompiles::{Field, Modulus, Operation, PrecompileSet};

use super::names::{camel_case, precompiles, top_power};
use crate::checkout::Blocks;
use crate::items::join;
use crate::record::Group;

pub fn blocks() -> Blocks {
    let specified: Vec<Operation> = PrecompileSet::minimal().operations().collect();
    let addresses = precompiles(&PrecompileSet::free()).map(|(address, operation, _)| {
        let (name, in_draft) = (camel_case(operation), specified.contains(&operation));
        format!("\t{{{address:#06x}, &op{name}, {in_draft}}},")
    });
    let fields = Field::PRIME.iter().map(|&field| {
        let (product, w) = product(field);
        format!("\t{{\"{field}\", {:#06x}, {:#x}, {product}, {w}}},", field.id(), field.prime())
    });
    let named = Field::PRIME.iter().map(|&field| {
        let top =
            top_power(field).map_or("nil".into(), |top| format!("[]int64{{{}}}", join(top, ", ")));
        format!("\t{{\"{field}\", {:#06x}, {top}}},", field.id())
    });
    // gf128.go names each basis as its field.
    let binary = Field::BINARY.iter().map(|f| format!("\t{{\"{f}\", {:#06x}, {f}}},", f.id()));
    vec![
        ("go-binary-fields", join(binary, "\n")),
        ("go-addresses", join(addresses, "\n")),
        ("go-fields", join(fields, "\n")),
        ("go-named-fields", join(named, "\n")),
    ]
}

/// The `modulus` of product.go that serves a field, and its constant.
fn product(field: Field) -> (String, u32) {
    match (field.modulus(), field.degree()) {
        (_, 1) => ("linear".into(), 0),
        (Modulus::Binomial(w), 2) if w == field.prime() - 1 => ("cm31".into(), 0),
        (Modulus::Binomial(w), k) => (format!("binomial{k}"), w),
        (Modulus::Trinomial, k) => (format!("trinomial{k}"), 0),
        (Modulus::Tower, _) => ("qm31".into(), 0),
    }
}

pub fn prices(groups: &[&Group]) -> (&'static str, String) {
    let rows = groups.iter().map(|Group { operation, flags, degree, gas, .. }| {
        let (flags, eighths) = (join(flags, ", "), join(gas.map(|term| 8.0 * term), ", "));
        format!("\t{{\"{operation}\", []uint32{{{flags}}}, {degree}, price{{{eighths}}}}},")
    });
    ("go-prices", join(rows, "\n"))
}
