//! The lists of the reference implementation.

use extfield_precompiles::{Field, PrecompileSet};

use super::names::{precompiles, top_power};
use crate::checkout::Blocks;
use crate::items::{group_by, join};
use crate::record::Group;

pub fn blocks() -> Blocks {
    let fields = Field::PRIME.iter().map(|&field| {
        let top = top_power(field).unwrap_or_default();
        format!("    {:#06X}: ({:#X}, {top:?}),  # {field}", field.id(), field.prime())
    });
    let addresses = precompiles(&PrecompileSet::minimal()).map(|(address, operation, _)| {
        let (flags, function) = (tuple(operation.flags()), operation.name().to_lowercase());
        format!("    {address:#06X}: (\"{operation}\", {flags}, {function}),")
    });
    vec![("python-fields", join(fields, "\n")), ("python-addresses", join(addresses, "\n"))]
}

fn tuple(items: &[u32]) -> String {
    format!("({}{})", join(items, ", "), if items.len() == 1 { "," } else { "" })
}

pub fn prices(groups: &[&Group]) -> (&'static str, String) {
    let mut lines = Vec::new();
    for call in group_by(groups, |group| (&group.operation, &group.flags)) {
        lines.push(format!("    (\"{}\", {}): {{", call[0].operation, tuple(&call[0].flags)));
        lines
            .extend(call.iter().map(|g| format!("        {}: ({}),", g.degree, join(g.gas, ", "))));
        lines.push("    },".to_owned());
    }
    ("python-prices", join(lines, "\n"))
}
