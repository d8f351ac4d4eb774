//! Which precompiles the kernels may call.

use extfield_precompiles::{Field, Operation, PrecompileSet};
use minijinja::{Value, context};

/// The operations of the field libraries, with the flags that their kernels send.
const LIBRARY_CALLS: &[(Operation, &[u32])] = &[
    (Operation::Mul, &[0]),
    (Operation::MulBase, &[0]),
    (Operation::MulBatch, &[0]),
    (Operation::Mac, &[0, 1]),
    (Operation::LinProd, &[0]),
    (Operation::MatVec, &[0, 1]),
    (Operation::PolyEval, &[0]),
    (Operation::TensorProd, &[0]),
    (Operation::MulEach, &[0]),
    (Operation::InvBatch, &[0]),
];

pub fn serves(field: Field, set: &PrecompileSet, operation: Operation, flags: &[u32]) -> bool {
    flags.iter().all(|&flags| set.serves(operation, flags, field))
}

/// The rows of `Operations.sol`. Prices do not enter, so one build serves every price.
pub fn context(field: Field, set: &PrecompileSet) -> Value {
    let rows = LIBRARY_CALLS.iter().map(|&(operation, flags)| {
        context! {
            name => operation.name(),
            address => format!("{:#06x}", operation.address(field).unwrap_or_default()),
            served => serves(field, set, operation, flags),
        }
    });
    rows.collect()
}

/// The function `serves("MAC", [0, 1])`, by which a template leaves out the kernels that it does not
/// need. A constant would not do: solc keeps the code of a loop that nothing reaches.
pub fn lookup(field: Field, set: &PrecompileSet) -> Value {
    let set = set.clone();
    Value::from_function(move |name: &str, flags: Vec<u32>| {
        name.parse().is_ok_and(|operation| serves(field, &set, operation, &flags))
    })
}
