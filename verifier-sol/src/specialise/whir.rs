//! The constants of a WHIR schedule.

use std::collections::BTreeSet;

use alloy_primitives::hex;
use extfield_precompiles::{Field, PrecompileSet};
use extfield_prover::ProofVersion;
use extfield_prover::whir::Schedule;
use minijinja::{Value, context};

use super::{SourceError, digest, format, render};
use crate::Sources;

/// A tile of the software row kernel has at most 2^4 columns.
const TILE_VARIABLES: usize = 4;
/// Index bits for each table of query points.
const WINDOW_BITS: usize = 6;
/// A round must fit one call of each precompile, so that every build serves the same schedules.
const MAX_QUERIES: usize = 1000;
const MAX_ENTRIES: usize = 1 << 16;

/// The verifier's sources, for the schedule's proof format.
pub fn sources(
    name: &str,
    schedule: &Schedule,
    set: &PrecompileSet,
) -> Result<Sources, SourceError> {
    const FILE: &str = "WhirVerifier.sol";
    let unknown = || SourceError::Unsupported("its field has no verifier".to_owned());
    let field = Field::from_id(schedule.field().id()).ok_or_else(unknown)?;
    let constants = context! {
        digest => digest(schedule.digest_bytes(), deepest(schedule)),
        format => format(schedule.proof_version(), schedule.derives_first_entry()),
        whir => context(name, schedule)?,
    };
    let shared = ["proof", "whir", "IWhirVerifier.sol"];
    let sources = if schedule.proof_version() == ProofVersion::V1 {
        let top = include_str!("../../sol/format1/WhirVerifier.sol");
        render(&shared, field, set, constants)?.with_file(FILE, top)
    } else {
        render(&[&shared[..], &["IWhirManyVerifier.sol", FILE]].concat(), field, set, constants)?
    };
    Ok(sources.with_contract(FILE, "WhirVerifier"))
}

/// What the templates know of a schedule.
fn context(name: &str, schedule: &Schedule) -> Result<Value, SourceError> {
    check_limits(schedule)?;
    let oracles = schedule.oracles();
    let degree = schedule.field().degree();
    let final_variables = schedule.final_variables();

    let tile = |fold: usize, degree| (1 << fold.min(TILE_VARIABLES), degree);
    let mut tile_shapes: BTreeSet<(usize, usize)> =
        oracles.iter().map(|oracle| tile(oracle.fold, oracle.entry_degree)).collect();
    let tile_limbs: BTreeSet<usize> =
        tile_shapes.iter().map(|(columns, degree)| columns * degree).collect();
    // Only MAC takes the final polynomial as a row.
    tile_shapes.insert(tile(final_variables, degree));
    let selector_variables = oracles.get(1).map_or(1, |oracle| oracle.variables);

    // The largest table, or the query weights' entries or two LIN_PROD inputs, or a MAC input.
    let vectors = tile_limbs.iter().copied().fold(1 << final_variables, usize::max);
    let workspace = (vectors.div_ceil(8) * 64 * degree)
        .max(96 * (selector_variables + 1))
        .max(8 + (64 << TILE_VARIABLES));
    // The longest message is the final polynomial; a few digests or elements stand beside it.
    let transcript_capacity = ((4 * degree) << final_variables) + 8 * 32;

    let separators = (schedule.proof_version() == ProofVersion::V1).then(|| schedule.separators());
    let sumcheck = |t: usize| separators.as_ref().and_then(|all| all.sumchecks.get(t).copied());
    let named = separators.iter().flat_map(|all| {
        [
            ("COMMITMENT", all.commitment),
            ("OOD", all.ood),
            ("VALUE", all.value),
            ("PROTOCOL", all.protocol),
            ("BATCHING", all.batching),
        ]
    });
    let named = named.chain([("FINAL", sumcheck(oracles.len()).unwrap_or_default())]);
    let windows = windows(schedule);
    let oracles = oracles.iter().enumerate().map(|(t, oracle)| {
        context! {
            variables => oracle.variables,
            fold => oracle.fold,
            depth => oracle.depth,
            entry_degree => oracle.entry_degree,
            ood_samples => oracle.ood_samples,
            queries => oracle.queries,
            query_work => oracle.query_pow_bits,
            sumcheck_work => oracle.sumcheck_pow_bits,
            separator => sumcheck(t).map(hex::encode_prefixed),
        }
    });
    Ok(context! {
        name,
        variables => schedule.variables(),
        final_variables,
        final_sumcheck_work => schedule.final_sumcheck_pow_bits(),
        oracles => oracles.collect::<Value>(),
        separators => Value::from_iter(named.map(|(name, hash)| (name, hex::encode_prefixed(hash))).map(Value::from)),
        max_claims => schedule.max_claims(),
        parameter_digest => hex::encode_prefixed(schedule.parameter_digest()),
        transcript_capacity,
        workspace => workspace.next_multiple_of(32),
        tile_variables => TILE_VARIABLES,
        tile_shapes => Value::from_iter(tile_shapes.into_iter().map(Value::from)),
        tile_limbs => Value::from_iter(tile_limbs),
        selector_variables,
        window_count => windows.len() / (4 << WINDOW_BITS),
        windows => Value::from_iter(windows.chunks(32).map(hex::encode)),
    })
}

/// The depth of the deepest tree.
fn deepest(schedule: &Schedule) -> usize {
    schedule.oracles().iter().map(|oracle| oracle.depth).fold(1, usize::max)
}

fn check_limits(schedule: &Schedule) -> Result<(), SourceError> {
    for (index, oracle) in schedule.oracles().iter().enumerate() {
        let (queries, entries) = (oracle.queries, oracle.queries << oracle.fold);
        if queries == 0 || queries > MAX_QUERIES || entries > MAX_ENTRIES {
            return Err(SourceError::Unsupported(format!(
                "oracle {index} opens {queries} rows with {entries} entries, and the verifier takes 1 to \
                 {MAX_QUERIES} rows with at most {MAX_ENTRIES}; change its rate or its fold, or the grinding budget"
            )));
        }
    }
    Ok(())
}

/// For each window of index bits, the point of every index that has only those bits.
fn windows(schedule: &Schedule) -> Vec<u8> {
    let (field, depth) = (schedule.field(), deepest(schedule));
    let prime = u64::from(field.prime());
    let point = |index: usize| {
        let bits = (0..depth).filter(|bit| index >> bit & 1 == 1);
        bits.fold(1, |x, bit| x * u64::from(field.generator(bit + 1)) % prime) as u32
    };
    (0..depth)
        .step_by(WINDOW_BITS)
        .flat_map(|shift| (0..1 << WINDOW_BITS).map(move |digit| digit << shift))
        .flat_map(|index| point(index).to_be_bytes())
        .collect()
}
