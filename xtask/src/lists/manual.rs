//! The lists of the draft and the docs.

use extfield_measure::grouped;
use extfield_node::{Hardfork, Rules};
use extfield_precompiles::{Field, Modulus, Operation, PrecompileSet};

use super::names::{precompiles, top_power};
use crate::checkout::Blocks;
use crate::markdown::{table, word_table};

pub fn blocks() -> Blocks {
    let addresses = precompiles(&PrecompileSet::minimal())
        .map(|(address, _, name)| vec![format!("`{address:#06x}`"), format!("`{name}`")]);
    vec![
        ("addresses", word_table(&["Address", "Name"], addresses)),
        ("fields", fields(false)),
        ("named-fields", fields(true)),
        ("headerless-operations", headerless()),
        ("generic-operations", generic()),
        ("forks", forks()),
    ]
}

/// With `named`, also the names that this project's files and commands use.
fn fields(named: bool) -> String {
    let columns = if named { 5 } else { 4 };
    let rows = Field::PRIME.iter().map(|&field| {
        let prime = [format!("{field:?}"), format!("`{:#x}`", field.prime())];
        let prime = if field.degree() == 1 { prime } else { Default::default() };
        let rest = [format!("{:#06x}", field.id()), definition(field), field.to_string()];
        prime.into_iter().chain(rest.map(|cell| format!("`{cell}`"))).take(columns).collect()
    });
    word_table(&["Prime", "`p`", "Id", "Field", "Name"][..columns], rows)
}

fn definition(field: Field) -> String {
    match (field.modulus(), field.degree()) {
        (_, 1) => "F_p".into(),
        (Modulus::Tower, _) => "QM31 = CM31[u] / (u^2 - 2 - i)".into(),
        _ if field == Field::Cm31 => "CM31 = F_p[i] / (i^2 + 1)".into(),
        (_, k) => {
            let top = top_power(field).unwrap_or_default().into_iter().enumerate().rev();
            let terms = top.filter(|&(_, c)| c != 0).map(|(i, c)| {
                let sign = if c < 0 { '+' } else { '-' };
                match (c.abs(), i) {
                    (size, 0) => format!(" {sign} {size}"),
                    (1, _) => format!(" {sign} X^{i}"),
                    (size, _) => format!(" {sign} {size}X^{i}"),
                }
            });
            format!("F_p[X] / (X^{k}{})", terms.collect::<String>())
        }
    }
}

/// The address in the quintic field, the name, and the words of the operation's row.
fn operations(generic: bool) -> impl Iterator<Item = (u16, Vec<String>)> {
    Operation::ALL.iter().filter(move |one| one.is_generic() == generic).filter_map(|operation| {
        let words =
            [format!("`{operation}`")].into_iter().chain(operation.manual().map(Into::into));
        Some((operation.address(Field::KoalaBearExt5)?, words.collect()))
    })
}

fn headerless() -> String {
    let rows = operations(false)
        .map(|(address, words)| [&[format!("`{:02x}`", address & 0xff)], &words[..3]].concat());
    word_table(&["Low byte", "Name", "Input", "Output"], rows)
}

fn generic() -> String {
    let rows = operations(true).map(|(at, words)| [vec![format!("`{at:#06x}`")], words].concat());
    word_table(&["Address", "`EXTFIELD_`", "After the header", "Output", "Flags"], rows)
}

fn forks() -> String {
    let rows = Hardfork::ALL.iter().map(|&fork| {
        let rules = Rules::new(fork, PrecompileSet::none());
        let per_byte = |byte| rules.intrinsic_gas(&[byte]).floor - rules.intrinsic_gas(&[]).floor;
        let floor = match (per_byte(0), per_byte(1)) {
            (0, 0) => "none".to_owned(),
            (zero, other) => format!("{zero} / {other}"),
        };
        let limits = [rules.code_size_limit() as u64, rules.gas_limit()].map(grouped);
        [format!("`{fork}`")].into_iter().chain(limits).chain([floor]).collect()
    });
    let figures = ["Code bytes", "Block gas", "Calldata floor: gas for a zero byte / another"];
    table(&["Fork"], &figures, rows)
}
