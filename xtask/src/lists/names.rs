//! How the lists spell precompiles and fields.

use extfield_precompiles::{Field, Modulus, Operation, PrecompileSet};

use crate::markdown::title;

/// Each address of a set, with its operation and its name.
pub fn precompiles(set: &PrecompileSet) -> impl Iterator<Item = (u16, Operation, String)> + use<> {
    set.addresses().into_iter().filter_map(|address| {
        let (operation, field) = Operation::at(address)?;
        Some((address, operation, operation.precompile_name(field.unwrap_or(Field::KoalaBear))))
    })
}

/// `MulBatch` for `MUL_BATCH`.
pub fn camel_case(operation: Operation) -> String {
    operation.name().to_lowercase().split('_').map(title).collect()
}

/// X^k in the basis, with the coefficients nearest to zero. A tower has none.
pub fn top_power(field: Field) -> Option<Vec<i64>> {
    let prime = i64::from(field.prime());
    match field.modulus() {
        _ if field.degree() == 1 => Some(Vec::new()),
        Modulus::Binomial(w) => Some(vec![(i64::from(w) + prime / 2) % prime - prime / 2]),
        Modulus::Trinomial => Some(vec![1, 0, -1]),
        Modulus::Tower => None,
    }
}
