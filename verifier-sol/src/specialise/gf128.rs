//! The field libraries of GF(2^128): fixed sources, and one file of constants.

use extfield_precompiles::Operation::{InvBatch, LinProd, MatVec, MulEach, PolyEval, TensorProd};
use extfield_precompiles::{Field, PrecompileSet};
use extfield_solc::Sources;

use crate::error::SourceError;

const FILES: [(&str, &str); 5] = [
    ("field/Ext.sol", include_str!("../../sol/gf128/Ext.sol")),
    ("field/ExtPoly.sol", include_str!("../../sol/gf128/ExtPoly.sol")),
    ("field/ExtVector.sol", include_str!("../../sol/gf128/ExtVector.sol")),
    ("field/Precompile.sol", include_str!("../../sol/gf128/Precompile.sol")),
    ("field/Software.sol", include_str!("../../sol/gf128/Software.sol")),
];

pub fn sources(field: Field, set: &PrecompileSet) -> Result<Sources, SourceError> {
    if set.has_mulfield() {
        return Err(SourceError::Opcode);
    }
    let mut constants = format!(
        "// SPDX-License-Identifier: MIT OR Apache-2.0\npragma solidity ^0.8.28;\n\n\
         // Generated for the field `{field}`.\n\
         uint256 constant FIELD_ID = {:#06x};\nbool constant IS_GHASH = {};\n\n\
         // The precompiles' addresses, and whether the libraries call them.\n",
        field.id(),
        field == Field::Ghash,
    );
    for operation in [LinProd, MatVec, PolyEval, TensorProd, MulEach, InvBatch] {
        let address = operation.address(field).expect("these serve every field");
        constants += &format!(
            "uint256 constant {operation} = {address:#06x};\nbool constant HAS_{operation} = {};\n",
            set.serves(operation, 0, field)
        );
    }
    let sources = Sources::default().with_file("field/Field.sol", constants);
    Ok(FILES.iter().fold(sources, |sources, &(path, text)| sources.with_file(path, text)))
}
