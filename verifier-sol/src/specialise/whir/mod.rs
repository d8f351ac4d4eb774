//! The constants of a WHIR schedule.

mod domain;
mod kernels;
mod selectors;
mod table;
mod tiles;

use alloy_primitives::hex;
use extfield_precompiles::{Field, PrecompileSet};
use extfield_protocol::ProofVersion;
use extfield_protocol::whir::Schedule;
use extfield_solc::Sources;
use minijinja::{Value, context};

use super::proof;
use super::render::render;
use crate::error::SourceError;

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
    let render = |parts: &[&str]| with_parts(name, schedule, set, parts, None, context! {});
    let sources = render(&["IWhirVerifier.sol", "IWhirManyVerifier.sol", FILE])?;
    Ok(sources.with_contract(FILE, "WhirVerifier"))
}

/// WHIR's libraries, and the `parts` of a protocol that ends with it. One of its functions may
/// borrow WHIR's table, for so many vectors.
pub fn with_parts(
    name: &str,
    schedule: &Schedule,
    set: &PrecompileSet,
    parts: &[&str],
    borrower: Option<(&'static str, usize)>,
    constants: Value,
) -> Result<Sources, SourceError> {
    let unknown = || SourceError::Unsupported("its field has no verifier".to_owned());
    let field = Field::from_id(schedule.field().id()).ok_or_else(unknown)?;
    check_limits(schedule)?;
    let version = ProofVersion::V2;
    let (mut memory, kernels) = kernels::plan(schedule, field, set, borrower);
    let constants = context! {
        digest => proof::digest(&mut memory, schedule.digest_bytes(), deepest(schedule)),
        format => context! {
            version => version.number(),
            derives_first_entry => schedule.derives_first_entry(),
            wide_nonces => schedule.has_wide_nonces(),
        },
        whir => context(name, schedule, kernels),
        ..constants
    };
    render(&[&["proof", "whir"], parts].concat(), field, set, memory, constants)
}

/// What the templates know of a schedule.
fn context(name: &str, schedule: &Schedule, kernels: Value) -> Value {
    let oracles = schedule.oracles();
    let degree = schedule.field().degree();
    let final_variables = schedule.final_variables();

    // The longest message is the final polynomial; a few digests or elements stand beside it.
    let transcript_capacity = ((4 * degree) << final_variables) + 8 * 32;

    let sumcheck = |_: usize| None::<[u8; 32]>;
    let named = [("FINAL", [0; 32])].into_iter();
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
    context! {
        name,
        variables => schedule.variables(),
        final_variables,
        final_sumcheck_work => schedule.final_sumcheck_pow_bits(),
        oracles => oracles.collect::<Value>(),
        separators => Value::from_iter(named.map(|(name, hash)| (name, hex::encode_prefixed(hash))).map(Value::from)),
        max_claims => schedule.max_claims(),
        parameter_digest => hex::encode_prefixed(schedule.parameter_digest()),
        transcript_capacity,
        domain => domain::context(schedule.field(), deepest(schedule)),
        ..kernels
    }
}

/// The depth of the deepest tree.
fn deepest(schedule: &Schedule) -> usize {
    schedule.oracles().iter().map(|oracle| oracle.depth).fold(1, usize::max)
}

fn check_limits(schedule: &Schedule) -> Result<(), SourceError> {
    let last_fold = schedule.oracles().last().map_or(0, |oracle| oracle.fold);
    assert!(
        !schedule.derives_first_entry() || last_fold <= tiles::TILE_VARIABLES,
        "`Rows.fold` takes a row without its first entry as one tile"
    );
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
