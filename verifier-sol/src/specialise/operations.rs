//! Which precompiles the kernels may call.

use extfield_precompiles::{Field, Operation, PrecompileSet};
use minijinja::{Value, context};

/// Each `HAS_` constant: its operation, the suffix of its name, and the flags that its kernel sends.
const USES: &[(Operation, &str, &[u32])] = &[
    (Operation::Mul, "", &[0]),
    (Operation::MulBase, "", &[0]),
    (Operation::MulBatch, "", &[0]),
    (Operation::Mac, "", &[0, 1]),
    (Operation::LinProd, "", &[0]),
    (Operation::LinProd, "_SCALARS", &[3]),
    (Operation::MatVec, "_FOLD", &[2, 3]),
    (Operation::PolyEval, "", &[0]),
    (Operation::PolyEval, "_PACKED", &[3]),
    (Operation::TensorProd, "", &[0]),
    (Operation::TensorProd, "_SCALARS", &[1]),
    (Operation::MulEach, "", &[0]),
    (Operation::InvBatch, "", &[0]),
];

/// The rows of `Operations.sol`. Prices do not enter, so one build serves every price.
pub fn context(field: Field, set: &PrecompileSet) -> Value {
    USES.chunk_by(|a, b| a.0 == b.0)
        .map(|uses| {
            let operation = uses[0].0;
            let forms = uses.iter().map(|(_, suffix, flags)| {
                let served = flags.iter().all(|&flags| set.serves(operation, flags, field));
                context! { suffix => *suffix, served }
            });
            context! {
                name => operation.name(),
                address => format!("{:#06x}", operation.address(field).unwrap_or_default()),
                forms => forms.collect::<Value>(),
            }
        })
        .collect()
}
