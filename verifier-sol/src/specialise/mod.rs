//! Renders the one Solidity source for a field, a schedule and a set of precompiles.

mod air;
mod basis;
mod circle;
mod field;
mod lanes;
mod linear;
mod memory;
mod operations;
mod proof;
mod render;
mod templates;
mod whir;
mod yul;

use extfield_precompiles::{Field, PrecompileSet};
use extfield_prover::Workload;
use extfield_solc::Sources;
use minijinja::context;

pub use self::air::{air_gas, air_program};
use self::memory::Map;
use self::render::render;
use crate::error::SourceError;

/// The field libraries alone, calling what `set` serves and doing the rest in software.
pub fn library_sources(field: Field, set: &PrecompileSet) -> Result<Sources, SourceError> {
    render(&[], field, set, Map::new(0), context! {})
}

/// The verifier of a workload, calling what `set` serves and doing the rest in software.
pub fn verifier_sources(workload: &Workload, set: &PrecompileSet) -> Result<Sources, SourceError> {
    macro_rules! systems {
            ($($protocol:literal => $folder:ident::$system:ident,)*) => {$(
                if let Some(system) = workload.system::<extfield_prover::$folder::$system>() {
                    return $folder::sources(workload.name(), system, set);
                }
            )*};
        }
    extfield_prover::proof_systems!(systems);
    unreachable!("every workload is of a system in the table")
}
