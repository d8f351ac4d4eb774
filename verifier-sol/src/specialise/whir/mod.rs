//! The constants of a WHIR schedule.

mod calls;
mod domain;
mod kernels;
mod selectors;
mod table;
mod tiles;

use alloy_primitives::hex;
use extfield_precompiles::{Field, PrecompileSet};
use extfield_protocol::whir::{Oracle, Schedule};
use extfield_solc::Sources;
use minijinja::{Value, context};

use self::selectors::Kernel;
use super::calls::Calls;
use super::proof;
use super::render::render;
use crate::error::SourceError;

/// A round must fit one call of each precompile, so that every build serves the same schedules.
const MAX_QUERIES: usize = 1000;
const MAX_ENTRIES: usize = 1 << 16;

/// The version of the transcript and of the proof's bytes.
const FORMAT_VERSION: u8 = 2;

/// What a contract that ends with WHIR adds to it.
pub struct Caller<'a> {
    /// Its files and folders, and what their templates know.
    pub parts: &'a [&'a str],
    pub constants: Value,
    /// One of its functions may borrow WHIR's table, for so many vectors.
    pub borrower: Option<(&'static str, usize)>,
    /// Adds the precompiles that it calls itself.
    pub add_calls: &'a dyn Fn(&mut Calls),
}

/// The verifier's sources.
pub fn sources(
    name: &str,
    schedule: &Schedule,
    set: &PrecompileSet,
) -> Result<Sources, SourceError> {
    const FILE: &str = "WhirVerifier.sol";
    let parts = &["IWhirVerifier.sol", "IWhirManyVerifier.sol", FILE];
    let caller = Caller { parts, constants: context! {}, borrower: None, add_calls: &|_| () };
    Ok(with_caller(name, schedule, set, caller)?.with_contract(FILE, "WhirVerifier"))
}

/// WHIR's libraries, and the contract that calls them.
pub fn with_caller(
    name: &str,
    schedule: &Schedule,
    set: &PrecompileSet,
    caller: Caller,
) -> Result<Sources, SourceError> {
    let unknown = || SourceError::Unsupported("its field has no verifier".to_owned());
    let field = Field::from_id(schedule.field().id()).ok_or_else(unknown)?;
    check_limits(schedule)?;
    let mut made = Calls::new(field, set);
    calls::add(&mut made, schedule, Kernel::choose(field, set));
    (caller.add_calls)(&mut made);
    let (mut memory, kernels) = kernels::plan(schedule, field, set, caller.borrower);
    let constants = context! {
        digest => proof::digest(&mut memory, schedule.digest_bytes(), deepest(schedule)),
        format => context! {
            version => FORMAT_VERSION,
            derives_first_entry => schedule.derives_first_entry(),
            wide_nonces => schedule.has_wide_nonces(),
        },
        whir => context(name, schedule, kernels),
        requirements => made.context(),
        ..caller.constants
    };
    let parts = [&["proof", "whir", "Requirements.sol.j2"], caller.parts].concat();
    render(&parts, field, set, memory, constants)
}

/// What the templates know of a schedule.
fn context(name: &str, schedule: &Schedule, kernels: Value) -> Value {
    let oracles = schedule.oracles();
    let degree = schedule.field().degree();
    let final_variables = schedule.final_variables();

    // The longest message is the final polynomial; a few digests or elements stand beside it.
    let transcript_capacity = ((4 * degree) << final_variables) + 8 * 32;

    let oracles = oracles.iter().map(|oracle| {
        context! {
            variables => oracle.variables,
            fold => oracle.fold,
            depth => oracle.depth,
            entry_degree => oracle.entry_degree,
            ood_samples => oracle.ood_samples,
            queries => oracle.queries,
            query_work => oracle.query_pow_bits,
            sumcheck_work => oracle.sumcheck_pow_bits,
        }
    });
    context! {
        name,
        variables => schedule.variables(),
        final_variables,
        final_sumcheck_work => schedule.final_sumcheck_pow_bits(),
        oracles => oracles.collect::<Value>(),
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
    check_queries(schedule.oracles())
}

/// Refuses a round that does not fit one call of each precompile.
pub fn check_queries(oracles: &[Oracle]) -> Result<(), SourceError> {
    for (index, oracle) in oracles.iter().enumerate() {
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
