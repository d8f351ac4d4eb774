//! What the Circle STARK templates know of a workload.

mod calls;
mod columns;
mod lanes;
mod layers;
mod memory;
mod points;

use alloy_primitives::U256;
use extfield_precompiles::{Field, Operation, PrecompileSet};
use extfield_protocol::circle::Stark;
use extfield_solc::Sources;
use minijinja::{Value, context};

use self::layers::Layers;
use self::memory::{Memory, Software};
use super::render::render;
use super::{proof, yul};
use crate::error::SourceError;

/// The most items in one call of a precompile.
const MAX_ITEMS: usize = 1024;

/// The verifier's sources. It serves all parameters that the prover does.
pub fn sources(name: &str, stark: &Stark, set: &PrecompileSet) -> Result<Sources, SourceError> {
    let (parameters, constants) = (stark.parameters(), stark.constants());
    let word = |bytes| yul::word(U256::from_be_bytes::<32>(bytes));
    let software = |flags| !set.serves(Operation::MatVec, flags, Field::Qm31);
    let mut memory = Memory::new(parameters, Software { columns: software(1), folds: software(0) });
    let digest = proof::digest(&mut memory.map, parameters.digest_bytes, stark.depth());
    let layers = Layers {
        count: parameters.log_rows,
        digest_bytes: parameters.digest_bytes,
        region: &memory.layer_digests,
    };
    let inverts_coordinates = set.serves(Operation::InvBatch, 0, Field::Mersenne31)
        && parameters.queries * parameters.log_rows <= MAX_ITEMS;
    let circle = context! {
        name,
        log_rows => parameters.log_rows,
        columns => parameters.columns,
        depth => stark.depth(),
        queries => parameters.queries,
        ood_pow_bits => parameters.ood_pow_bits,
        batch_pow_bits => parameters.batch_pow_bits,
        commit_pow_bits => parameters.commit_pow_bits,
        query_pow_bits => parameters.query_pow_bits,
        stark_separator => word(constants.stark_separator),
        opening_separator => word(constants.opening_separator),
        first_row => constants.first_row,
        row_step => constants.row_step,
        step_point => constants.generators[parameters.log_rows].to_vec(),
        chunk_offset => constants.generators[3][0],
        inverts_coordinates,
        last_row_scale => constants.last_row_scale,
        points => points::context(&constants.generators, stark.depth(), parameters.log_rows),
        lanes => lanes::context(),
        rows => columns::context(parameters.columns, memory.column_weights.as_ref()),
        fold_matrix => memory.fold_matrix.map(|rows| (0..4).map(|j| rows.word(j)).collect::<Value>()),
        layers => layers.context(),
    };
    let format = context! { version => 1, derives_first_entry => false, wide_nonces => false };
    let requirements = calls::all(set, inverts_coordinates).context();
    let constants = context! { digest, format, circle, requirements };
    let parts =
        ["proof", "circle", "Requirements.sol.j2", "ICircleVerifier.sol", "CircleVerifier.sol"];
    let sources = render(&parts, Field::Qm31, set, memory.map, constants)?;
    Ok(sources.with_contract("CircleVerifier.sol", "CircleVerifier"))
}

#[cfg(test)]
mod tests {
    use extfield_protocol::circle::Parameters;

    use super::*;

    /// Rendering fails if two regions overlap, or if an unrolled access leaves its region.
    #[test]
    fn no_regions_overlap_at_the_extreme_shapes() {
        for (log_rows, columns) in [(2, 8), (2, 256), (21, 256), (23, 8)] {
            for digest_bytes in [16, 21, 22, 32] {
                let mut parameters = Parameters::new(log_rows, columns, 1, 200);
                parameters.digest_bytes = digest_bytes;
                let stark = Stark::new(parameters).unwrap();
                for set in [PrecompileSet::none(), PrecompileSet::all()] {
                    sources("extreme", &stark, &set).unwrap();
                }
            }
        }
    }
}
