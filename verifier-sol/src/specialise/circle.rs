//! What the Circle STARK templates know of a workload.

use alloy_primitives::{U256, hex};
use extfield_precompiles::{Field, Operation, PrecompileSet};
use extfield_prover::ProofVersion;
use extfield_prover::circle::Stark;
use minijinja::context;

use super::{SourceError, digest, format, render, yul};
use crate::Sources;

/// The index bits that one table of points covers.
const WINDOW_BITS: usize = 6;

/// The most items in one call of a precompile.
const MAX_ITEMS: usize = 1024;

/// The verifier's sources. It serves all parameters that the prover does.
pub fn sources(name: &str, stark: &Stark, set: &PrecompileSet) -> Result<Sources, SourceError> {
    let (parameters, constants) = (stark.parameters(), stark.constants());
    let word = |bytes| yul::word(U256::from_be_bytes::<32>(bytes));
    let windows = windows(&constants.generators, stark.depth());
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
        inverts_coordinates => set.serves(Operation::InvBatch, 0, Field::Mersenne31)
            && parameters.queries * parameters.log_rows <= MAX_ITEMS,
        last_row_scale => constants.last_row_scale,
        window_count => windows.len(),
        windows => windows.concat().chunks(6).map(line).collect::<Vec<_>>(),
    };
    let constants = context! { digest => digest(parameters.digest_bytes, stark.depth()), format => format(ProofVersion::V1, false), circle };
    let parts = ["proof", "circle", "ICircleVerifier.sol", "CircleVerifier.sol"];
    let sources = render(&parts, Field::Qm31, set, constants)?;
    Ok(sources.with_contract("CircleVerifier.sol", "CircleVerifier"))
}

/// The tables of `Points.sol`. Bit k of a pair's index stands for the generator of order 2^(k + 1),
/// and the first table also holds the coset's shift. The circle's group law is the product in CM31.
fn windows(generators: &[[u32; 2]], depth: usize) -> Vec<Vec<Vec<u32>>> {
    let windows = generators[1..depth].chunks(WINDOW_BITS).enumerate().map(|(i, window)| {
        let mut table = vec![generators[if i == 0 { depth + 1 } else { 0 }].to_vec()];
        for generator in window {
            let moved: Vec<_> =
                table.iter().map(|point| Field::Cm31.mul(point, generator)).collect();
            table.extend(moved);
        }
        table
    });
    windows.collect()
}

fn line(points: &[Vec<u32>]) -> String {
    points.concat().into_iter().map(|coordinate| hex::encode(coordinate.to_be_bytes())).collect()
}
