//! The contract that meters each operation in software and through a call.

use extfield_precompiles::{Field, PrecompileSet};

use crate::{SourceError, Sources};

/// The sources of `Costs` for a field.
pub fn costs_sources(field: Field) -> Result<Sources, SourceError> {
    const FILE: &str = "costs/Costs.sol";
    Ok(Sources::libraries(field, &PrecompileSet::none())?
        .with_file(FILE, include_str!("../../sol/costs/Costs.sol"))
        .with_contract(FILE, "Costs"))
}
